package rules

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/keyvalue"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// booleanOf gives the boolean that a text became before 2.19, or "". set_fact knew more words than templates did.
func booleanOf(text string, inSetFact bool) string {
	switch {
	case len(text) > len("false"):
	case text == "True" || text == "False":
		return strings.ToLower(text)
	case inSetFact && (strings.EqualFold(text, "true") || strings.EqualFold(text, "yes")):
		return strconv.FormatBool(true)
	case inSetFact && (strings.EqualFold(text, "false") || strings.EqualFold(text, "no")):
		return strconv.FormatBool(false)
	}
	return ""
}

// reportLostBoolean reports text that was a boolean, if anything takes it for one without the bool filter.
func reportLostBoolean(p *check.Pass, site *ansibleSite, uses valueUses, place check.Place, fix *check.Fix) {
	if !uses.has(testsTruth | dumps) {
		return
	}
	if uses.has(comparesText | needsText | parses) {
		fix = nil
	}
	p.Report(check.Diagnostic{
		Place:   place,
		Message: "this text became a boolean" + staysTextTail + ", which counts as true whatever it spells",
		Advice:  "give a real boolean",
		Related: uses.related(site, testsTruth|dumps, "it is used as a boolean here"),
		Fix:     fix,
	})
}

// checkSpeltBooleans finds a template that gives the name of a boolean.
func checkSpeltBooleans(p *check.Pass, site *ansibleSite) {
	// A last newline is put back after a template is read as data, but before set_fact looks for its words.
	inSetFact := site.setsFact() && !strings.HasSuffix(site.Value, "\n") && site.isWholeArgument()
	var edits []source.Edit
	site.eachResult(func(n ast.Node) {
		if text, isText := n.(*ast.String); isText && booleanOf(text.Value, inSetFact) != "" {
			edits = append(edits, check.Replace(text, booleanOf(text.Value, inSetFact)))
		}
	})
	if strings.HasPrefix(site.Value, "{%") {
		for _, outcome := range outcomesOf(site.piecesOf(site.Template.Parts)) {
			if len(outcome) == 1 && booleanOf(outcome[0].text, inSetFact) != "" {
				edits = append(edits, check.Replace(outcome[0], "{{ "+booleanOf(outcome[0].text, inSetFact)+" }}"))
			}
		}
	}
	if len(edits) > 0 && !site.wasNative() {
		reportLostBoolean(p, site, site.usesOfValue(), site.whole(), site.Edit(edits...))
	}
}

func (site *ansibleSite) isWholeArgument() bool {
	isSite := func(v *varfile.Var) bool { return v.Value == site.Site.Scalar }
	return slices.ContainsFunc(site.Task.Args.All(), isSite) ||
		slices.ContainsFunc(site.Task.Assignments(), func(a ansible.Assignment) bool { return isSite(a.Var) })
}

// checkWordsInSetFact finds a constant such as "no", in quotes or in key=value arguments.
func checkWordsInSetFact(p *check.Pass, project *ansibleProject, task *ansible.Task) {
	if task.Module != "set_fact" && !task.IsSet() || task.ModuleValue == nil {
		return
	}
	report := func(name string, place check.Place, fix *check.Fix) {
		if !project.Config(task.File.Dir()).NativeJinja {
			reportLostBoolean(p, nil, project.usesOfName(name), place, fix)
		}
	}
	readOnly := project.verbatim[task.File] != 0
	if line := task.ModuleValue; line.Kind == yaml.ScalarNode {
		snippet := check.Snippet{File: task.File, Scalar: line, Value: line.Value}
		snippet.ReadOnly = readOnly || line.Anchor != "" || hasBackslash(line.Value)
		args, _ := keyvalue.Split(line.Value, false) // what does not split has no arguments
		for _, arg := range args {
			if word := booleanOf(arg.Value, true); word != "" && arg.Value == arg.ValueSpan.In(line.Value) {
				fix := snippet.Edit(check.Replace(arg.ValueSpan, "{{ "+word+" }}"))
				report(arg.Key, snippet.At(arg.ValueSpan), fix)
			}
		}
		return
	}
	for _, assignment := range task.Assignments() {
		value := source.Resolve(assignment.Value)
		word := booleanOf(value.Value, true)
		if word == "" || value.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) == 0 {
			continue
		}
		var fix *check.Fix
		isOwn := slices.Contains(task.ModuleValue.Content, value)
		if !readOnly && isOwn && value.Anchor == "" && isEditable(task.ModuleValue) {
			fix = &check.Fix{Restructure: func(e *source.Editor) { e.Replace(value, word) }}
		}
		report(assignment.Name, check.AtNode(task.File, value), fix)
	}
}
