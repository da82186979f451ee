package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

var nothingWhereTextWas = &check.Rule{
	Name:     "nothing-where-text-was",
	Severity: check.Warning,
	Fixes:    check.Restores,
	Summary:  "A template or macro that prints nothing or gives None, which was empty text before 2.19",
	Doc: check.Doc(`
| Value | From ansible-core 2.19 | Fix |
|---|---|---|
| ´{{ 'x' if c }}´ as all of a value | Fails | ´else ''´ |
| ´('x' if c) \| default('d')´ | ´default´ does not apply | ´else 'd'´ |
| ´{% if c %}x{% endif %}´, a ´for´ over nothing | None | ´{% else %}{{ '' }}´, or ´{{ '' }}´ before it |
| A macro that prints nothing | None | ´{{ '' }}´ at its end |
| ´regex_search´ with no match, a lookup that ignores errors | None | ´\| default('', true)´ |
| ´x if c else none´, ´default(none)´, ´d.get('k')´ | None | ´''´ in its place |
| A key whose value is null | None | None, as the key may hold other values |

The last three rows are for an expression that is all of a value. A name alone kept its null before 2.19 too.

None is reported only where it matters: ´length´, ´+´ and ´indent´ fail on it, it does not equal ´''´, and ´~´, ´trim´, ´join´ and
´environment´ spell it ´None´. A tag prints nothing for it, and from 2.19.1 a module takes it for empty text.`),
	Example: `-- site.yml --
- hosts: all
  vars:
    debug_build: false
    suffix: "{% if debug_build %}-debug{% endif %}"
  tasks:
    - debug: {msg: "{{ 'app' ~ suffix }}"}
`,
	Harm: check.Doc(`It prints ´app´ before 2.19, and ´appNone´ from then on.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		for _, site := range project.wantedSites {
			if site.isValue() {
				site.eachResult(func(n ast.Node) { checkEmptyResult(p, site, n) })
				checkSilentTemplate(p, site)
			}
			if site.Form == ansible.WholeFile && site.hasMacro() && site.isStockTemplate() {
				checkMacros(p, site)
			}
			if site.Mentions("if ") || site.Mentions("nothing(") {
				checkDefaultsOfInlineIfs(p, site)
			}
		}
	}),
}

const mindsNone = needsText | measures | dumps | spells | spellsElement | comparesText

func checkEmptyResult(p *check.Pass, site *ansibleSite, n ast.Node) {
	switch n := asJinja(n).(type) {
	case *ast.Conditional:
		if n.Else != nil {
			return
		}
		uses := site.usesOfValue()
		d := check.Diagnostic{
			Place:   site.At(n.Span),
			Message: "an if without else gave empty text, and from ansible-core 2.19 gives a value that cannot be stored",
			Advice:  "add else ''",
			// A variable that is only printed within other text still works.
			Minor:   !uses.has(stores | dumps | comparesText | needsText),
			Related: uses.related(site, stores|dumps|comparesText|needsText, "it is used here"),
		}
		if !site.wasNative() { // there the value was undefined, and default applied
			d.Fix = site.Edit(insertion(n.End, " else "+site.Quoted("")))
		}
		p.Report(d)
	case *ast.Filter:
		if filterName(n) == "regex_search" {
			checkFailedSearch(p, site, n)
		}
	case *ast.Nil:
		reportNullResult(p, site, n, "none as all of a value", "write ''", check.Replace(n, site.Quoted("")))
	case *ast.Call:
		checkCallForNone(p, site, n)
	case *ast.Member, *ast.Index:
		checkNullKey(p, site, n)
	}
}

// checkFailedSearch reports a search whose readers ask whether it is empty. To any other, it is meant to match.
func checkFailedSearch(p *check.Pass, site *ansibleSite, search *ast.Filter) {
	uses := slices.DeleteFunc(site.usesOfValue(), func(use valueUse) bool {
		return use.need&(comparesText|testsType|testsTruth) == 0 && !use.isLength()
	})
	reportNone(p, site, uses, check.Diagnostic{
		Place:   site.At(search.Span),
		Message: "without a match this value was empty text, and is None from ansible-core 2.19",
		Advice:  "add default('', true)",
		Fix:     site.Edit(site.orEmptyText(search)...),
	})
}

// reportNone reports a value that may be None if something minds, and nothing is seen to expect it.
func reportNone(p *check.Pass, site *ansibleSite, uses valueUses, d check.Diagnostic) {
	uses = slices.DeleteFunc(uses, func(use valueUse) bool {
		return use.need == comparesText && !use.site.comparesWithEmptyText(use.node)
	})
	if !uses.has(mindsNone) || uses.has(testsType) || site.wasNative() {
		return
	}
	// A test of its truth may keep None from the other uses, unless one of those is the guard itself.
	if guards := uses.guardsByLength(); len(guards) > 0 {
		uses = guards
	}
	d.Minor = d.Minor || uses.has(testsTruth)
	d.Related = uses.related(site, mindsNone, "it is used as text here")
	p.Report(d)
}

// guardsByLength lists the conditions such as x | length > 0, of tasks that do not test the value's truth too.
func (uses valueUses) guardsByLength() (guards valueUses) {
	testing := map[*ansible.Task]bool{}
	for _, use := range uses {
		testing[use.site.Task] = testing[use.site.Task] || use.need&testsTruth != 0
	}
	for _, use := range uses {
		if use.isLength() && use.site.Keyword == "when" && !testing[use.site.Task] {
			guards = append(guards, use)
		}
	}
	return guards
}

func (use valueUse) isLength() bool {
	if use.need != measures || use.node == nil {
		return false
	}
	filter, isFiltered := asJinja(use.site.parentOf(use.node)).(*ast.Filter)
	return isFiltered && (filterName(filter) == "length" || filterName(filter) == "count")
}

func checkSilentTemplate(p *check.Pass, site *ansibleSite) {
	if !hasAnyPrefix(site.Value, "{%", "{#", "#jinja2") {
		return
	}
	pieces := site.piecesOf(site.Template.Parts)
	if len(pieces) == 0 || !mayPrintNothing(pieces) {
		return
	}
	uses := site.usesOfValue()
	if !uses.has(mindsNone) {
		return
	}
	d := check.Diagnostic{
		Place:   site.whole(),
		Message: "when this template prints nothing it gave empty text, and gives None from ansible-core 2.19",
		Advice:  "print {{ '' }} in that case",
		Minor:   !isMeantToBeEmpty(pieces),
	}
	if edits, ok := site.alwaysPrinting(pieces, nil); ok {
		d.Fix = site.Edit(edits...)
	}
	reportNone(p, site, uses, d)
}

// isMeantToBeEmpty reports whether printing nothing is one of the cases that some pieces are written for. A loop may
// always have items, and a chain of elif may cover all that occurs.
func isMeantToBeEmpty(pieces []piece) bool {
	for _, p := range pieces {
		switch {
		case !p.isIf():
			return false
		case len(p.branches) > 1 && !slices.ContainsFunc(p.branches, isMeantToBeEmpty):
			return false
		}
	}
	return true
}

// alwaysPrinting gives the edits by which some pieces print empty text where they printed nothing. next is the
// statement that follows them, if any.
func (site *ansibleSite) alwaysPrinting(pieces []piece, next *ast.Statement) (edits []source.Edit, ok bool) {
	empty := site.Quoted("") + " }}"
	switch {
	case !mayPrintNothing(pieces):
		return nil, true
	case len(pieces) != 1 || !pieces[0].isIf():
		if next == nil {
			next = pieces[0].block.Clauses[0].Tag
		}
		edit, ok := site.before(next, "{{", empty)
		return []source.Edit{edit}, ok && !site.mayGiveData(pieces)
	}
	block := pieces[0].block
	for i, branch := range pieces[0].branches {
		end := block.End
		if i+1 < len(block.Clauses) {
			end = block.Clauses[i+1].Tag
		}
		inner, ok := site.alwaysPrinting(branch, end)
		if !ok {
			return nil, false
		}
		edits = append(edits, inner...)
	}
	if pieces[0].hasElse() {
		return edits, true
	}
	edit, ok := site.before(block.End, "{%", "else %}{{ "+empty)
	if last := len(edits) - 1; last >= 0 && edits[last].Start == edit.Start {
		edits[last].Text += edit.Text
		return edits, ok
	}
	return append(edits, edit), ok
}

// before gives the edit that puts a tag before a statement, and trims the same blanks as that does.
func (site *ansibleSite) before(next *ast.Statement, opening, rest string) (edit source.Edit, ok bool) {
	if next.Left == '-' {
		opening += "-"
	}
	return insertion(next.Start, opening+" "+rest), next.Left == '-' || !site.isStrippedIndent(next.Start)
}

// mayGiveData reports whether a tag alone may give a value that a second tag would change. That makes text of a list,
// mapping or boolean, and before 2.19 made data of the text from to_json or string.
func (site *ansibleSite) mayGiveData(pieces []piece) (found bool) {
	eachPiece(pieces, func(p piece) {
		for _, branch := range p.branches {
			if len(branch) != 1 || branch[0].tag == nil {
				continue
			}
			printed := branch[0].tag.X
			last, _, _ := types.Applied(ast.Unparen(printed))
			found = found || last == "string" || strings.HasPrefix(last, "to_") ||
				site.kindOf(printed).May(types.List|types.Mapping|types.Boolean|types.Unknown)
		}
	})
	return found
}

func (site *ansibleSite) hasMacro() bool {
	return site.Template != nil && slices.ContainsFunc(site.Template.Parts, func(part ast.Node) bool {
		block, isBlock := part.(*ast.Block)
		return isBlock && block.Clauses[0].Tag.Keyword == "macro"
	})
}

func checkMacros(p *check.Pass, site *ansibleSite) {
	for _, part := range site.Template.Parts {
		macro, isBlock := part.(*ast.Block)
		if !isBlock || macro.Clauses[0].Tag.Keyword != "macro" {
			continue
		}
		start := macro.Clauses[0].Tag
		pieces := site.piecesOf(macro.Clauses[0].Body)
		if len(pieces) == 0 || !mayPrintNothing(pieces) {
			continue
		}
		d := check.Diagnostic{
			Place:   site.At(start.Span),
			Message: "when " + start.Name + " prints nothing it gave empty text, and gives None from ansible-core 2.19",
			Advice:  "end the macro with {{ '' }}",
			Minor:   !isMeantToBeEmpty(pieces),
		}
		if edit, ok := site.before(macro.End, "{{", "'' }}"); ok && !site.mayGiveData(pieces) {
			d.Fix = site.Edit(edit)
		}
		reportNone(p, site, site.usesOfMacro(start.Name), d)
	}
}

// usesOfMacro lists what is done with the results of one of a site's macros, there and in the files that import any.
func (site *ansibleSite) usesOfMacro(name string) (uses valueUses) {
	for _, found := range site.project.calls()[name] {
		if found.site == site || found.imports {
			uses = append(uses, found.site.usesOf(found.call)...)
		}
	}
	return uses
}

type callInSite struct {
	call *ast.Call
	site *ansibleSite
	// imports is set if the site may import macros.
	imports bool
}

// indexCalls gives the calls that may be of a macro, by its name.
func (p *ansibleProject) indexCalls() map[string][]callInSite {
	calls := map[string][]callInSite{}
	for _, site := range p.sites {
		imports := site.Mentions("import")
		if !imports && (!site.HasStatement() || !strings.Contains(site.Value, "macro")) {
			continue
		}
		for e := range site.expressions {
			for _, call := range ast.All[*ast.Call](e.Root) {
				called, _ := tree.Called(call)
				if member, isMember := call.Func.(*ast.Member); isMember {
					called = member.Name
				}
				calls[called] = append(calls[called], callInSite{call, site, imports})
			}
		}
	}
	return calls
}

func checkDefaultsOfInlineIfs(p *check.Pass, site *ansibleSite) {
	for e := range site.expressions {
		if code := e.Root.Range().In(site.Value); !strings.Contains(code, "if ") && !strings.Contains(code, "nothing(") {
			continue
		}
		tree.Walk(e.Root, func(n ast.Node) bool {
			if filter, isFilter := asJinja(n).(*ast.Filter); isFilter && isDefault(filter) {
				checkDefaultOfInlineIf(p, site, filter)
			}
			return true
		})
	}
}

func checkDefaultOfInlineIf(p *check.Pass, site *ansibleSite, filter *ast.Filter) {
	choice, isChoice := asJinja(ast.Unparen(filter.X)).(*ast.Conditional)
	if !isChoice || choice.Else != nil || len(filter.Args) != 1 {
		return
	}
	fallback := filter.Args[0]
	if isText(fallback, "") && !site.isResult(filter) {
		return
	}
	d := check.Diagnostic{
		Place:   site.At(filter.Span),
		Message: "from ansible-core 2.19 default does not stand in for the missing else of an inline if",
		Advice:  "give the if an else",
	}
	if tree.IsPlain(fallback) || tree.IsLiteral(fallback) {
		edits := []source.Edit{insertion(choice.End, " else "+fallback.Range().In(site.Value))}
		if _, isConstant := choice.Then.(*ast.String); isConstant {
			edits = append(edits, source.Edit{Start: filter.X.Range().End, End: filter.End})
		}
		d.Fix = site.Edit(edits...)
	}
	p.Report(d)
}
