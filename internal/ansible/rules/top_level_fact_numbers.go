package rules

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
)

// mindsLoneNumber reports whether a name is all of a value, is a number, and may be needed as one. Before 2.19 any
// other expression in its place gives text.
func (site *ansibleSite) mindsLoneNumber(n ast.Node) bool {
	tag, whole := scoped.WholeTag(site.Template)
	if !whole || tag.X != n || site.Form != ansible.Value || site.wasNative() ||
		!site.project.kinds.TypeOf(site.Site, n).Seen().May(types.Number) {
		return false
	}
	if v, keys := site.definition(); v != nil {
		return len(keys) > 0 || slices.ContainsFunc(site.project.AllReads(v.Name), site.project.mayNeedNumber)
	}
	return !site.isConvertedByAnsible()
}

// mayNeedNumber reports whether a read does more than print a value, convert it, or give it to a module.
func (p *ansibleProject) mayNeedNumber(read *xref.Read) bool {
	site := p.siteOf[read.Site]
	if site == nil || site.HasExpr() || read.Route != xref.Direct {
		return true
	}
	if parent := site.parentOf(read.Node); parent != nil {
		name, _, _ := types.Applied(parent)
		return !slices.Contains([]string{"int", "float", "string"}, name)
	}
	if site.isResult(read.Node) {
		return !site.isConvertedByAnsible()
	}
	isPrinted := func(tag *ast.Output) bool { return tag.X == read.Node }
	return site.Template == nil || !slices.ContainsFunc(ast.All[*ast.Output](site.Template), isPrinted)
}

// isConvertedByAnsible reports whether a site is all of a keyword or of a module's option, which have types of their own.
func (site *ansibleSite) isConvertedByAnsible() bool {
	task := site.Task
	if task == nil || site.Variable != "" || task.IsSet() ||
		slices.Contains([]string{"set_fact", "add_host", "set_stats"}, task.Module) {
		return false
	}
	return task.Keyword(site.Keyword) == site.Site.Scalar ||
		site.isArgument() && (task.ModuleValue == site.Site.Scalar || site.isWholeArgument())
}
