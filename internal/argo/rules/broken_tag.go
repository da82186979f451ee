package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

var argoBrokenTag = &check.Rule{
	Name:     "argo-broken-tag",
	Severity: check.Error,
	Fixes:    check.Repairs,
	Summary:  "A tag of Argo's that is never closed, or that Argo cannot read where it stands",
	Doc: check.Doc(`
Argo reads a template as one text, so a tag without ´}}´ runs on to the end of the next. Another tool's ´{{´ is reported only if it
swallows an expr tag. Where a variable in scope has only one closing brace, the fix adds the other.

The rule also finds:

- a simple tag with a line break or a third brace in it;
- an expr tag where Argo looks a name up: in ´from´, ´valueFrom.parameter´ or a realtime gauge;
- in a CronWorkflow's ´when´, a tag with ´"´ or a line break, or a simple tag for a value that is no text;
- in the ´when´ of a pod's metric, a tag with ´<´, ´>´, ´&´ or ´"´.`),
	Example: `-- workflow.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: nightly}
spec:
  entrypoint: main
  templates:
    - name: main
      container:
        image: alpine
        args: [echo, "{{=workflow.name} has started"]
`,
	Harm: check.Doc(
		`Argo's validator passes over expr tags. The tag is never filled in, so the pod does not print ´nightly has started´.`,
	),
	Run: check.On(func(p *check.Pass, w *workflowSite) {
		for _, at := range w.unclosed {
			reportUnclosed(p, w, at)
		}
		for _, tag := range w.tags {
			if message, advice := unreadable(w, tag); message != "" {
				p.Report(check.Diagnostic{Place: w.At(tag.Span), Message: message, Advice: advice})
			}
		}
	}),
}

// findUnclosed gives each {{ that lacks its }} and does harm, with the text up to the next {{.
func findUnclosed(text string) (found []ast.Span) {
	var open []ast.Span
	for _, at := range braces().FindAllStringIndex(text, -1) {
		if text[at[0]] == '}' {
			open = open[:max(len(open)-1, 0)]
			continue
		}
		body, _, _ := strings.Cut(text[at[1]:], "{{")
		open = append(open, ast.Span{Start: at[0], End: at[1] + len(body)})
	}
	for _, span := range open {
		body := span.In(text)[len("{{"):]
		name, _, _ := strings.Cut(body, "}")
		// A }} in its own stretch has closed it for Argo, whatever was counted.
		if !strings.Contains(body, "}}") &&
			(argo.LooksOwn(&ast.Tag{Body: name}) || strings.HasPrefix(text[span.End:], "{{=")) {
			found = append(found, span)
		}
	}
	return found
}

var braces = lazy.Regexp(`\{\{|\}\}`)

func (w *workflowSite) isUnclosed(tag *ast.Tag) bool {
	return slices.ContainsFunc(w.unclosed, func(at ast.Span) bool { return at.Start == tag.Start })
}

func reportUnclosed(p *check.Pass, w *workflowSite, at ast.Span) {
	line, _, _ := strings.Cut(at.In(w.Value), "\n")
	body, _, halfClosed := strings.Cut(line[len("{{"):], "}")
	tag := &ast.Tag{Span: ast.Span{Start: at.Start, End: at.Start + len("{{"+body)}, Body: body}
	d := check.Diagnostic{
		Place:   w.At(tag.Span),
		Message: "this tag is never closed, so Argo rejects the workflow or leaves the tag as text",
		Advice:  "end it with }}",
	}
	name, named := argo.VariableName(tag)
	switch {
	case !argo.LooksOwn(tag):
		d.Message = "this {{ is never closed, so Argo takes the expr tag after it for its end, and does not fill that in"
		d.Advice = "write { {, or close it"
	// In `{{name} }` the second brace is there, and one more would be too many.
	case halfClosed && named && w.Scope.Knows(name) &&
		!strings.HasPrefix(strings.TrimSpace(w.Value[tag.End+len("}"):]), "}"):
		d.Fix = w.Edit(check.Replace(ast.Span{Start: tag.End, End: tag.End}, "}"))
	}
	p.Report(d)
}

// unreadable says why Argo cannot fill in a tag that is closed, if it cannot.
func unreadable(w *workflowSite, tag workflowTag) (message, advice string) {
	name, named := argo.VariableName(tag.Tag)
	v, known := w.Scope.Lookup(name)
	if tag.root == nil {
		switch {
		case !named && strings.HasPrefix(name, "{") && w.Scope.Knows(strings.TrimSpace(name[1:])):
			return "Argo takes the third { for a part of the name, and leaves this tag as text", "put a space before the tag"
		case !named && known && strings.ContainsAny(tag.Body, "\n\t"):
			return "Argo takes a line break or tab for a part of the name, and leaves this tag as text", "write it on one line"
		case named && known && v.Inexpressible && w.Field == argo.CronCondition:
			return "Argo fails on a simple tag for " + name + ", whose value is no text",
				"write the condition as one {{= }} tag"
		default:
			return "", ""
		}
	}
	lookedUp := named && w.isLoneTag() && (v.Stage == argo.Results || strings.Contains(name, ".artifacts."))
	switch {
	case w.Field == argo.ArtifactSource && lookedUp && strings.Contains(name, ".artifacts."):
		return "Argo looks an artifact up by name, and fails on an expr tag here", "write {{" + name + "}}"
	case w.Field == argo.OutputReference && lookedUp:
		return "Argo looks valueFrom.parameter up by name, so an expr tag fails or gives the default",
			"use the key expression, without braces"
	case w.Field == argo.RealtimeGauge && strings.HasSuffix(name, "duration") && w.isLoneTag() && w.standIn == nil:
		return "Argo looks a realtime gauge's value up by name, and fails on an expr tag here", "write {{" + name + "}}"
	case w.Field == argo.CronCondition && strings.ContainsAny(tag.Body, "\"\n") && !strings.Contains(tag.Body, `\"`):
		return `Argo cannot read " or a line break in a tag of a CronWorkflow's when, and never starts the workflow`,
			"write it on one line, with single quotes"
	case w.Field == argo.MetricCondition && w.Scope.MayRunPod() && strings.ContainsAny(tag.Body, `<>&"`) &&
		awaitsMetric(w, tag.root):
		return `in a pod's metrics, a tag that holds < > & or " fails the workflow`,
			"use single quotes and `and`, and keep < and > outside the tag"
	default:
		return "", ""
	}
}

// awaitsMetric reports whether an expression is still unfilled when the pod is made.
func awaitsMetric(w *workflowSite, root ast.Node) bool {
	return slices.ContainsFunc(argo.Reads(root), func(read argo.Read) bool {
		v, known := w.Scope.Lookup(read.Name)
		return known && v.Stage == argo.Metric
	})
}
