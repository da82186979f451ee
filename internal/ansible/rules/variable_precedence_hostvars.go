package rules

import (
	"fmt"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
)

// namesReadInHostvars gives the names that are read through hostvars. Where one is computed, as in
// hostvars[h]['a' if b else 'c'], each string of the expression may be it.
func namesReadInHostvars(index *xref.Index) map[string]bool {
	names := map[string]bool{}
	for _, mention := range index.Reads["hostvars"] {
		for _, read := range index.ReadsIn(mention.Site) {
			if read.Route == xref.Hostvars && !read.IsComputed() {
				names[read.Name] = true
			} else if read.Route == xref.Hostvars {
				for _, literal := range ast.All[*ast.String](read.Root) {
					names[strings.Split(literal.Value, ".")[0]] = true
				}
				for _, member := range ast.All[*ast.Member](read.Root) {
					names[member.Name] = true
				}
			}
		}
	}
	return names
}

func checkHostvarsReads(p *check.Pass, project *ansibleProject) {
	for _, site := range project.wantedSites {
		reads := project.ReadsIn(site.Site)
		for i := range reads {
			if reads[i].Route == xref.Hostvars {
				checkHostvarsRead(p, site, &reads[i])
			}
		}
	}
}

func checkHostvarsRead(p *check.Pass, site *ansibleSite, read *xref.Read) {
	name := read.Name
	levels := site.project.Levels[name]
	if levels == 0 || levels&^(playLevels|xref.Of(vars.RoleDefaults)) != 0 || vars.MayBeBuiltIn(name) {
		return
	}
	_, byGet := read.Node.(*ast.Call)
	guarded := byGet || isGuarded(read)
	// A guard shows that the author expects some hosts to have a value of their own.
	if guarded && levels.Has(vars.RoleDefaults) {
		return
	}
	d := check.Diagnostic{
		Place:  site.At(read.Node.Range()),
		Minor:  guarded || levels.Has(vars.RoleDefaults),
		Advice: "read " + name + " directly, or define it in the inventory or with set_fact",
		Message: fmt.Sprintf(
			"hostvars has no %s unless an inventory gives it: it does not show the variables of plays and roles",
			name,
		),
	}
	for _, v := range site.project.Definitions[name] {
		d.Related = append(d.Related, check.AtVar(v).Labeled("hostvars does not show this"))
	}
	p.Report(d)
}
