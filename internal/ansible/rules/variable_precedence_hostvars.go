package rules

import (
	"fmt"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// hostvarsKey returns the name that a node reads through hostvars, if any.
func (site *ansibleSite) hostvarsKey(n ast.Node) (name string, ok bool) {
	if owner, key, ok := tree.Keyed(n); ok && site.isHostvarsOfHost(owner) {
		return key, true
	}
	keys := extractedKeys(site, n)
	if list, ok := keys.(*ast.List); ok && len(list.Items) > 0 {
		keys = list.Items[0]
	}
	if path := attributeOfHosts(site, n); path != nil {
		name, _, _ = strings.Cut(path.Value, ".")
		return name, true
	}
	return tree.Text(keys)
}

// wordsBesideHostvars gives every word of the expressions that mention hostvars. A name that is not among them is not
// read that way.
func wordsBesideHostvars(index *xref.Index) map[string]bool {
	words := map[string]bool{}
	for _, read := range index.Reads["hostvars"] {
		ast.Walk(read.Root, func(n ast.Node) bool {
			if member, ok := n.(*ast.Member); ok {
				words[member.Name] = true
			} else if text, ok := tree.Text(n); ok {
				words[strings.Split(text, ".")[0]] = true
			}
			return true
		})
	}
	return words
}

func checkHostvarsReads(p *check.Pass, project *ansibleProject) {
	project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
		name, ok := site.hostvarsKey(n)
		levels := site.project.Levels[name]
		if !ok || levels == 0 || levels&^(playLevels|xref.Of(vars.RoleDefaults)) != 0 || vars.MayBeBuiltIn(name) {
			return
		}
		guarded := isGuarded(&xref.Read{Reference: &scoped.Reference{Node: n, Root: e.Root}})
		// A guard shows that the author expects some hosts to have a value of their own.
		if guarded && levels.Has(vars.RoleDefaults) {
			return
		}
		d := check.Diagnostic{
			Place:  site.At(n.Range()),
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
	}, "hostvars")
}
