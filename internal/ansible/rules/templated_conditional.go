package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

var templatedConditional = &check.Rule{
	Name:     "templated-conditional",
	Severity: check.Warning,
	Summary:  "Braces in a condition or in `debug`'s `var`, which ansible-core 2.19 and later reject or deprecate",
	Doc: check.Doc(`
| Condition | In 2.20 | Fix |
|---|---|---|
| ´"{{ E }}"´, with E a boolean | Deprecated, until 2.23 | Drop the braces. A variable gains ´\| bool´ |
| ´"{{ v }}"´, with v a string | Accepted: v holds an expression | Not reported. A note if the type of v is not known |
| ´"{{ n }} == 3"´ | Fails | ´(n \| int) == 3´, if n is a number or boolean. It is ´float´ if n may be a fraction, or is for users to set. A string was read as code |
| ´s == '{{ t }}'´ | Deprecated, until 2.23 | ´s == (t \| string)´, if t is a string that the project writes with no quote or backslash. For any other value the releases disagree |
| ´debug´'s ´var: hostvars['{{ h }}']´, or any tag beside other text | Fails | ´hostvars[h]´, where each tag is all of a key in quotes |

The filters keep what the braces did: they read text as the value that it spells. ´-e x=false´ gives text, and before 2.19 so does any
template that gives a number.`),
	Example: `-- site.yml --
- hosts: all
  vars: {replicas: 3}
  tasks:
    - debug: {msg: clustered}
      when: "{{ replicas }} > 1"
`,
	Harm: check.Doc(`The task runs before 2.19. From then on it fails with a syntax error.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		for _, site := range project.wantedSites {
			switch {
			case site.Task != nil && site.Task.Module == "debug" && !site.IsConditional() && !site.HasExpr():
				checkBuiltDebugVar(p, site)
			case !site.IsConditional() || !ansible.Templated(site.Value) || site.HasExpr() || site.Err != nil:
			case site.Expression != nil:
				for _, literal := range ast.All[*ast.String](site.Expression) {
					checkTagsInString(p, site, literal)
				}
			default:
				checkBraces(p, site)
			}
		}
	}),
}

func checkTagsInString(p *check.Pass, site *ansibleSite, literal *ast.String) {
	parts, found := embeddedParts(site, literal)
	if !found {
		return
	}
	d := check.Diagnostic{
		Place:   site.At(literal.Span),
		Message: "a tag inside a string of a condition is plain text from ansible-core 2.23",
		Advice:  "join the parts with ~, without braces",
	}
	switch {
	case len(parts) > 1:
		if joined, ok := joinParts(parts); ok && staysTextInQuotes(parts) {
			d.Fix = site.Edit(check.Replace(literal, "("+joined+")"))
		}
	case len(parts) == 1 && parts[0].kind.Only(types.AnyText) && staysTextInQuotes(parts):
		d.Advice = "read the variable without quotes or braces"
		d.Fix = site.Edit(check.Replace(literal, "("+parts[0].operand+" | string)"))
	case len(parts) == 1 && !parts[0].kind.Only(types.AnyText):
		d.Advice = "write `" + parts[0].operand + " | string` for the result of 2.14, or `" +
			parts[0].operand + "` for that of 2.20"
	}
	p.Report(d)
}

// staysTextInQuotes reports whether the parts read back as themselves once they are pasted between quotes, as they are
// before 2.19.
func staysTextInQuotes(parts []part) bool {
	hasSyntax := func(text string) bool { return strings.ContainsAny(text, "\\'\"") }
	return !slices.ContainsFunc(parts, func(p part) bool {
		if p.tag == nil || p.kind.Only(types.Number|types.Boolean) {
			return false
		}
		// Before 2.19 a condition fails on what a task or lookup gave, so there is no result to keep.
		if p.sources.Unsafe || p.sources.HasCall("lookup", "query", "q") {
			return false
		}
		return p.sources.Open || p.sources.HasText(hasSyntax) || p.kind.May(types.List|types.Mapping) ||
			p.sources.HasCall("regex_escape", "quote", "to_json", "to_nice_json", "to_yaml", "b64decode")
	})
}

func checkBraces(p *check.Pass, site *ansibleSite) {
	outputs := ast.All[*ast.Output](site.Template)
	trimmed := strings.TrimSpace(site.Value)
	start := strings.Index(site.Value, trimmed)
	d := check.Diagnostic{
		Place:  site.At(ast.Span{Start: start, End: start + len(trimmed)}),
		Advice: "drop the braces",
	}
	// Backslashes mean one thing inside braces and another outside.
	plain := !strings.ContainsAny(site.Value, `\`) && !strings.Contains(site.Value, "{%") &&
		!strings.Contains(site.Value, "{#") &&
		strings.Count(site.Value, "{{") == len(outputs)
	switch {
	case strings.HasPrefix(trimmed, "{%") && strings.HasSuffix(trimmed, "%}"):
		d.Message = "a condition that is a template is deprecated unless it gives a string, " +
			"which is then evaluated again"
		d.Advice = "write one expression"
		d.Minor = true
	case len(outputs) == 1 && outputs[0].In(site.Value) == trimmed:
		kind := site.kindOf(outputs[0].X)
		d.Message = "braces around a condition are deprecated, and fail from ansible-core 2.23"
		if kind.Only(types.AnyText) {
			return
		}
		d.Minor = kind.May(types.AnyText | types.Unknown)
		if d.Minor {
			d.Message = d.Message + ", unless the value is a string that holds an expression"
			d.Advice = "drop the braces if it is a boolean"
		} else if plain && kind == types.Boolean {
			d.Fix = site.Edit(withoutWholeBraces(site, outputs[0])...)
		}
	default:
		d.Message = "ansible-core 2.19 and later fail on a condition that mixes tags with other text"
		if plain && !slices.ContainsFunc(outputs, func(tag *ast.Output) bool { return !isOperand(site, tag) }) {
			d.Fix = dropBraces(site, outputs).With(check.Restores)
		}
	}
	p.Report(d)
}

func withoutWholeBraces(site *ansibleSite, tag *ast.Output) []source.Edit {
	switch _, isFilter := tag.X.(*ast.Filter); {
	case !site.project.kinds.MayBeText(site.Site, tag.X):
		return withoutBraces(tag, "", "")
	case isFilter || tree.IsPlain(tag.X):
		return withoutBraces(tag, "", " | bool")
	}
	return withoutBraces(tag, "(", ") | bool")
}

// isSettable reports whether a node reads a name that an inventory or -e is meant to override.
func isSettable(site *ansibleSite, n ast.Node) bool {
	read := site.project.ReadAt(site.Site, ast.Unparen(n))
	return read != nil && site.project.Levels[read.Name].Has(vars.RoleDefaults, vars.HostLine)
}

func withoutBraces(tag *ast.Output, before, after string) []source.Edit {
	inner := tag.X.Range()
	return []source.Edit{
		{Start: tag.Start, End: inner.Start, Text: before},
		{Start: inner.End, End: tag.End, Text: after},
	}
}

// isOperand reports whether a tag's value reads back as itself when it is pasted into the condition as a word of its
// own.
func isOperand(site *ansibleSite, tag *ast.Output) bool {
	before := " " + site.Value[:tag.Start]
	after := site.Value[tag.End:] + " "
	isWord := strings.ContainsAny(before[len(before)-1:], " (") && strings.ContainsAny(after[:1], " )")
	isUnquoted := strings.Count(before, "'")%2 == 0 && strings.Count(before, `"`)%2 == 0
	keepsBlanks := tag.Left == 0 && tag.Right == 0
	return site.kindOf(tag.X).Only(types.Number|types.Boolean) && keepsBlanks && isWord && isUnquoted
}

func dropBraces(site *ansibleSite, outputs []*ast.Output) *check.Fix {
	var edits []source.Edit
	for _, tag := range outputs {
		cast, ok := castFor(site, tag)
		switch {
		case !ok:
			return nil
		case cast != "" && tree.IsPlain(tag.X):
			edits = append(edits, withoutBraces(tag, "(", " | "+cast+")")...)
		case cast != "":
			edits = append(edits, withoutBraces(tag, "((", ") | "+cast+")")...)
		case tree.IsPlain(tag.X) && tree.SubjectOf(tag.X) == tag.X:
			edits = append(edits, withoutBraces(tag, "", "")...)
		default:
			edits = append(edits, withoutBraces(tag, "(", ")")...)
		}
	}
	text, _ := source.Apply(site.Value, edits) // tags do not overlap
	condition, err := site.project.Expression(text)
	if err != nil || !onlyComputesWithFloats(condition) {
		return nil
	}
	return site.Edit(edits...)
}

var leadingCast = lazy.Regexp(`^\s*\|\s*(int|float)\b`)

// castFor names the filter that reads a tag's value as pasting it did, or gives "" if it needs none.
func castFor(site *ansibleSite, tag *ast.Output) (cast string, ok bool) {
	inferrer := site.project.kinds
	switch kind := site.kindOf(tag.X); {
	case !inferrer.MayBeText(site.Site, tag.X), kind == types.Number && leadingCast().MatchString(site.Value[tag.End:]):
		return "", true
	case kind == types.Boolean:
		return "bool", true
	case inferrer.IsInteger(site.Site, tag.X) && !isSettable(site, tag.X):
		return "int", true
	default:
		return "float", kind == types.Number
	}
}

// onlyComputesWithFloats reports whether 3.0 serves as well as 3 wherever a condition has a float in brackets.
func onlyComputesWithFloats(condition ast.Node) bool {
	isSequence := func(n ast.Node) bool { return tree.IsLiteral(n) && !tree.IsNumber(n) }
	parents := tree.Parents(condition)
	for _, filter := range ast.All[*ast.Filter](condition) {
		if _, bracketed := parents[filter].(*ast.Paren); filter.Name != "float" || !bracketed {
			continue
		}
		for n := parents[filter]; n != nil; n = parents[n] {
			switch n := n.(type) {
			case *ast.Paren, *ast.Unary, *ast.Chain:
			case *ast.Binary:
				if n.Op == ast.Concat || tree.IsArithmetic(n.Op) && (isSequence(n.Left) || isSequence(n.Right)) {
					return false
				}
			default:
				return false
			}
		}
	}
	return true
}
