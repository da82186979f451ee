package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// wanted is the part of a project whose findings are asked for: all of it, or the files that an editor has open.
// A check goes over this part alone if it reports only in the file that it looks at, and learns nothing from the others.
type wanted struct {
	isWanted    func(*varfile.File) bool
	wantedFiles []*varfile.File
	wantedSites []*ansibleSite
}

func (p *ansibleProject) findWanted(s *check.Session) {
	p.isWanted = s.Wanted
	p.wantedFiles = slices.DeleteFunc(slices.Clone(p.files), func(f *varfile.File) bool { return !s.Wanted(f) })
	p.wantedSites = slices.DeleteFunc(slices.Clone(p.sites), func(site *ansibleSite) bool {
		return !s.Wanted(site.Site.File)
	})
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
