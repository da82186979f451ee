package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// wanted is the part of a project whose findings are asked for: all of it, or the files that an editor has open.
// A check goes over this part alone if it reports only in the file that it looks at, and learns nothing from the others.
type wanted struct {
	isWanted    func(*varfile.File) bool
	wantedFiles []*varfile.File
	wantedSites []*ansibleSite
	// compoundSites holds those of them that have more than names in their tags.
	compoundSites []*ansibleSite
	// wantedPairs holds those of the tags of each wanted site.
	wantedPairs []bytePairs
}

func (p *ansibleProject) findWanted() {
	p.wantedFiles = slices.DeleteFunc(slices.Clone(p.files), func(f *varfile.File) bool { return !p.isWanted(f) })
	p.wantedSites = slices.DeleteFunc(slices.Clone(p.sites), func(site *ansibleSite) bool {
		return !p.isWanted(site.Site.File)
	})
	p.wantedPairs = make([]bytePairs, len(p.wantedSites))
	for i, site := range p.wantedSites {
		p.wantedPairs[i] = pairsIn(site.Code())
		if !site.OnlyNames() {
			p.compoundSites = append(p.compoundSites, site)
		}
	}
}

// eachWantedTask is eachTask for the wanted files.
func (p *ansibleProject) eachWantedTask(visit func(*ansible.Task)) {
	for _, f := range p.wantedFiles {
		for _, task := range p.TasksIn(f) {
			visit(task)
		}
	}
}

// isReadInWanted reports whether a wanted file has a direct read of a name.
func (p *ansibleProject) isReadInWanted(name string) bool {
	return slices.ContainsFunc(p.Reads[name], func(read *xref.Read) bool { return p.isWanted(read.Site.File) })
}

// mayBeDefinedInWanted reports whether a wanted file may define a name. Some definitions, such as those under
// module_defaults, are found only by a run.
func (p *ansibleProject) mayBeDefinedInWanted(name string) bool {
	isWanted := func(v *varfile.Var) bool { return p.isWanted(v.File) }
	mayAddToRun := func(f *varfile.File) bool {
		return p.Kind(f) != ansible.TemplateFile && hasModuleDefaults(f) && strings.Contains(f.Text, name)
	}
	return slices.ContainsFunc(p.Definitions[name], isWanted) || slices.ContainsFunc(p.wantedFiles, mayAddToRun)
}

var hasModuleDefaults = varfile.Derive(
	func(f *varfile.File) bool { return strings.Contains(f.Text, "module_defaults") },
)
