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

var textThatWasData = &check.Rule{
	Name:     "text-that-was-data",
	Severity: check.Warning,
	Fixes:    check.Restores,
	Summary:  "Text that Ansible read as a list, mapping or boolean before 2.19, and now leaves as text",
	Doc: check.Doc(`
The value is followed through variables, and reported if something loops over it, takes a key of it, dumps it or tests its truth.
Text that is only printed or parsed is not.

| Value | Fix |
|---|---|
| ´[{% for … %}'{{ n }}',{% endfor %}]´, ´{"a": {{ n }}}´ | ´{% filter from_yaml %}´ around it, which needs 2.13 |
| ´{% else %}[]´, ´default('[]')´ | ´{{ [] }}´, ´default([])´ |
| ´{{ names }}´ with a blank after it | ´{{ names -}}´ |
| ´lookup('template', 'a.json.j2')´ | ´\| from_yaml´, which passes on the data that an older release has made |
| ´lookup('file', 'a.json')´ | ´\| from_json´ |
| ´names \| replace(a, b)´, ´\| lower´ | ´map('replace', a, b) \| list´ for a list of strings, or else ´\| from_yaml´ |
| ´{% if … %}True{% else %}False{% endif %}´; ´"yes"´ or ´"false"´ in ´set_fact´ | A real boolean |
| A command's output | None, as its format cannot be seen |

There is no fix where YAML may read the text otherwise than Python did, as with ´None´, a backslash, a bare word or ´8:22´, or where
something parses it. A list that users can set goes through ´map´ only if its readers would fail on a string.`),
	Example: `-- site.yml --
- hosts: all
  vars:
    names: [a, b]
    domains: "[{% for n in names %}'{{ n }}.example.org',{% endfor %}]"
  tasks:
    - debug: {msg: "{{ domains | length }} domains"}
`,
	Harm: check.Doc(`It prints ´2 domains´ before 2.19, and ´34 domains´ from then on: the number of characters.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		for _, site := range project.wantedSites {
			if site.isValue() {
				checkPrintedData(p, site)
				site.eachResult(func(n ast.Node) { checkTextResult(p, site, n) })
				checkSpeltBooleans(p, site)
			}
		}
		project.eachNode(func(site *ansibleSite, _ check.Expression, n ast.Node) {
			if call, isCall := n.(*ast.Call); isCall {
				checkLookupOfData(p, site, call)
			}
		}, "lookup")
		project.eachWantedTask(func(task *ansible.Task) { checkWordsInSetFact(p, project, task) })
	}),
}

const (
	takesData     = needsData | measures | dumps
	staysTextTail = " before ansible-core 2.19, and now stays text"
)

// reportLostData reports text that surely was data, if anything minds.
func reportLostData(p *check.Pass, site *ansibleSite, uses valueUses, d check.Diagnostic) {
	if !uses.has(takesData) && (!uses.has(passesToModule) || uses.has(parses|needsText)) {
		return
	}
	// Where the value is text to some readers, those that work on both may mean it so too.
	if uses.has(parses|needsText|comparesText|adapts) && !uses.has(needsData) {
		return
	}
	if uses.has(parses | needsText | comparesText) {
		d.Fix = nil
	}
	d.Related = uses.related(site, takesData|passesToModule, "it is used as data here")
	p.Report(d)
}

// checkPrintedData finds a list or mapping that a template writes out as text.
func checkPrintedData(p *check.Pass, site *ansibleSite) {
	text := site.Value
	if strings.HasPrefix(text, "{{") && (len(site.Template.Parts) == 1 || !site.mayPrintOnePiece()) ||
		!hasAnyPrefix(text, "[", "{", "#jinja2") {
		return
	}
	for _, outcome := range outcomesOf(site.piecesOf(site.Template.Parts)) {
		if len(outcome) == 2 && outcome[0].tag != nil && outcome[1].isBlank() {
			checkBlankAfterData(p, site, outcome[0].tag)
			continue
		}
		written, isData := site.writtenData(outcome)
		if !isData {
			continue
		}
		uses := site.usesOfValue()
		// Brackets around a lone tag are as often an IPv6 address or a section. Modules parse a mapping themselves.
		if !written.hasItems && !uses.has(needsData) || written.isMapping && !uses.has(takesData) {
			continue
		}
		reportLostData(p, site, uses, check.Diagnostic{
			Place:   site.At(written.Span),
			Message: "this text became " + written.name() + staysTextTail,
			Advice:  "build the value in one expression, or parse the text with from_yaml",
			Fix:     site.Edit(written.asData(site)...),
		})
	}
}

func checkBlankAfterData(p *check.Pass, site *ansibleSite, tag *ast.Output) {
	kind := site.kindOf(tag.X)
	if !kind.May(types.List | types.Mapping | types.Unknown) {
		return
	}
	uses := site.usesOfValue()
	isData := kind.Only(types.List | types.Mapping)
	if !isData && !uses.has(needsData) {
		return
	}
	d := check.Diagnostic{
		Place:   site.At(tag.Span),
		Message: "from ansible-core 2.19 the blank after this tag makes text of its list or mapping",
		Advice:  "remove the blank, or end the tag with -}}",
	}
	if tag.Right == 0 && !kind.May(types.AnyText) {
		d.Fix = site.Edit(insertion(tag.End-len("}}"), "-"))
	}
	reportLostData(p, site, uses, d)
}

func insertion(at int, text string) source.Edit { return source.Edit{Start: at, End: at, Text: text} }

// checkTextResult looks at an expression that may be all of a value, which is when its text was read as data.
func checkTextResult(p *check.Pass, site *ansibleSite, n ast.Node) {
	switch n := asJinja(n).(type) {
	case *ast.String:
		if !hasAnyPrefix(n.Value, "[", "{") || !site.isConstantData(n.Value) {
			return
		}
		d := check.Diagnostic{
			Place:   site.At(n.Span),
			Message: "this string became a list or mapping" + staysTextTail,
			Advice:  "drop the quotes",
		}
		if !strings.Contains(n.In(site.Value), `\`) {
			d.Fix = site.Edit(check.Replace(n, n.Value))
		}
		reportLostData(p, site, site.usesOfValue(), d)
	case *ast.Filter:
		if isTextFilter(n) {
			checkTextFilter(p, site, n)
		} else if filterName(n) == "b64decode" {
			checkForeignText(p, site, n)
		}
	case *ast.Member:
		if n.Name == "stdout" {
			checkForeignText(p, site, n)
		}
	case *ast.Call:
		if plugin, _ := lookupOf(n); slices.Contains([]string{"file", "pipe", "env", "url"}, plugin) {
			checkForeignText(p, site, n)
		}
	}
}

func isTextFilter(n *ast.Filter) bool {
	switch filterName(n) {
	case "replace", "regex_replace", "lower", "upper", "trim":
		return n.X != nil
	}
	return false
}

// checkTextFilter finds a list or mapping that goes through filters of text.
func checkTextFilter(p *check.Pass, site *ansibleSite, last *ast.Filter) {
	filters := []*ast.Filter{last}
	for {
		inner, isFilter := asJinja(filters[0].X).(*ast.Filter)
		if !isFilter || !isTextFilter(inner) {
			break
		}
		filters = slices.Insert(filters, 0, inner)
	}
	subject := filters[0].X
	uses := site.usesOfValue()
	if !uses.has(takesData | passesToModule) {
		return
	}
	kind := site.kindOf(subject)
	if !kind.May(types.List | types.Mapping | types.Unknown) {
		return
	}
	isData := kind.Only(types.List | types.Mapping)
	if !isData && (!uses.has(needsData) || !site.isOnlyDefinition()) {
		return
	}
	d := check.Diagnostic{
		Place: site.At(last.Span),
		Message: filterName(filters[0]) + " makes text of `" + site.Brief(subject) + "`, which became data again" +
			staysTextTail,
		Advice: "apply the filter to each element, with map",
	}
	switch {
	case slices.ContainsFunc(filters, func(f *ast.Filter) bool { return !site.keepsPunctuation(f) }):
	case !uses.has(needsData) && isSettable(site, subject):
		// Its readers take a lone string too, of which map would make a list of characters.
	case site.isListOfText(subject):
		d.Fix = site.Edit(site.mapped(filters)...)
	case !kind.May(types.AnyText) && site.printsAsYAML(subject) && !site.mayHoldBoolean(subject):
		d.Fix = site.Edit(site.piped(last, "from_yaml")...)
	}
	reportLostData(p, site, uses, d)
}

// mayHoldBoolean reports whether a value may print True or False, which a filter of text can turn into another word.
func (site *ansibleSite) mayHoldBoolean(n ast.Node) bool {
	spellsBoolean := func(text string) bool { return booleanOf(text, true) != "" }
	return site.project.kinds.SourcesOf(site.Site, n).HasText(spellsBoolean)
}

// keepsPunctuation reports whether a filter, given a printed list, changes nothing but the text of its strings.
func (site *ansibleSite) keepsPunctuation(filter *ast.Filter) bool {
	name := filterName(filter)
	if name == "lower" || name == "upper" || name == "trim" {
		return name != "trim"
	}
	special := `[]{}'",\ `
	if name == "regex_replace" {
		special += "^$.*+?|()"
	}
	return len(filter.Args) == 2 && !slices.ContainsFunc(filter.Args, func(arg ast.Node) bool {
		_, isNamed := arg.(*ast.Keyword)
		sources := site.project.kinds.SourcesOf(site.Site, arg)
		return isNamed || isText(filter.Args[0], "") ||
			sources.HasText(func(text string) bool { return strings.ContainsAny(text, special) })
	})
}

// isListOfText reports whether a value is a list of strings, as far as the project writes it. What users put in its
// place is taken to be of the same type.
func (site *ansibleSite) isListOfText(n ast.Node) bool {
	list := site.project.kinds.TypeOf(site.Site, n)
	kind := list.Kind()
	element := list.Element().Kind()
	if list.Has(types.Overridable) {
		kind &^= types.Unknown
		element &^= types.Unknown
	}
	return kind.Only(types.List) && element.Only(types.AnyText)
}

// mapped gives the edits that apply a run of filters to each element.
func (site *ansibleSite) mapped(filters []*ast.Filter) []source.Edit {
	var steps []string
	for _, filter := range filters {
		args := []string{site.Quoted(filter.Name)}
		for _, arg := range filter.Args {
			args = append(args, arg.Range().In(site.Value))
		}
		steps = append(steps, " | map("+strings.Join(args, ", ")+")")
	}
	return []source.Edit{{
		Start: filters[0].X.Range().End,
		End:   filters[len(filters)-1].End,
		Text:  strings.Join(steps, "") + " | list",
	}}
}

// isOnlyDefinition reports whether what the readers of a site's variable need is sure to be needed of this site.
func (site *ansibleSite) isOnlyDefinition() bool {
	v, _ := site.definition()
	return v == nil || len(site.project.Definitions[v.Name]) == 1
}

// checkForeignText finds text from a file or a command that is used as only data can be.
func checkForeignText(p *check.Pass, site *ansibleSite, n ast.Node) {
	uses := site.usesOfValue()
	if !uses.has(needsData) || uses.has(parses|testsType) || !site.isOnlyDefinition() {
		return
	}
	d := check.Diagnostic{
		Place:   site.At(n.Range()),
		Message: "`" + site.Brief(n) + "` is text, which became a list or mapping" + staysTextTail,
		Advice:  "parse it with from_json",
	}
	if plugin, terms := lookupOf(n); plugin != "" {
		if len(terms) != 1 {
			return // wantlist and its like give a list
		}
		if _, isWritten := tree.Text(terms[0]); plugin == "file" && isWritten && site.namesJSON(terms[0]) {
			d.Fix = site.Edit(site.piped(n, "from_json")...)
		}
	}
	reportLostData(p, site, uses, d)
}
