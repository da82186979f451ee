package rules

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

// reportNullResult is for an expression that may be all of a value, and None. Before 2.19 that was printed, as nothing.
func reportNullResult(p *check.Pass, site *ansibleSite, n ast.Node, subject, advice string, edits ...source.Edit) {
	d := check.Diagnostic{
		Place:   site.At(n.Range()),
		Message: subject + " gave empty text, and gives None from ansible-core 2.19",
		Advice:  advice,
	}
	if len(edits) > 0 {
		d.Fix = site.Edit(edits...)
	}
	reportNone(p, site, site.usesOfValue(), d)
}

// lookupsOfText give text whenever they do not fail.
var lookupsOfText = []string{"file", "pipe", "unvault", "password", "ini"}

func checkCallForNone(p *check.Pass, site *ansibleSite, call *ast.Call) {
	if method, isMethod := call.Func.(*ast.Member); isMethod && method.Name == "get" && len(call.Args) == 1 {
		fallback := insertion(call.Args[0].Range().End, ", "+site.Quoted(""))
		reportNullResult(p, site, call, "a missing key", "give get the default ''", fallback)
		return
	}
	name, args := tree.Called(call)
	if name != "lookup" {
		return
	}
	onError, _ := tree.Text(types.Option(args, "errors"))
	if onError != "ignore" && onError != "warn" || types.Option(args, "wantlist") != nil {
		return
	}
	var edits []source.Edit
	if slices.ContainsFunc(lookupsOfText, func(plugin string) bool { return isText(args[0], plugin) }) {
		edits = site.orEmptyText(call)
	}
	reportNullResult(p, site, call, "a lookup that fails", "add default('', true)", edits...)
}

// checkNullKey passes over a null that users are meant to replace, and one from a template, which is reported there.
func checkNullKey(p *check.Pass, site *ansibleSite, n ast.Node) {
	if site.project.ReadAt(site.Site, n) != nil { // a name with its scope
		return
	}
	t := site.project.kinds.TypeOf(site.Site, n)
	if t.Seen().May(types.Null) && !t.Has(types.Overridable|types.Rendered) {
		reportNullResult(p, site, n, "a null here", "write '' in place of the null, or add default('', true)")
	}
}

func (site *ansibleSite) orEmptyText(n ast.Node) []source.Edit {
	return site.piped(n, "default("+site.Quoted("")+", true)")
}
