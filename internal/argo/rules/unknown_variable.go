package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/nearest"
)

var argoUnknownVariable = &check.Rule{
	Name:     "argo-unknown-variable",
	Severity: check.Error,
	Summary:  "A name in one of Argo's tags that is not in scope there",
	Doc: check.Doc(`
Argo's validator does not check expr tags: a misspelt input reaches the pod as text, a misspelt step or a missing dependency hangs the
workflow, and a misspelt workflow parameter is quietly nil. The rule checks simple tags too, and follows ´templateRef´ through the
repository. A name under ´??´ or ´?.´ is not reported, nor an output of a template that is not in the repository. A workflow parameter
that resembles no other is a note, since ´argo submit -p´ can supply it.`),
	Example: `-- workflow.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Workflow
spec:
  templates:
    - name: greet
      inputs:
        parameters: [{name: message}]
      container:
        image: alpine
        args: ["{{=inputs.parameters.mesage}}"]
`,
	Run: check.On(func(p *check.Pass, w *workflowSite) {
		for _, tag := range w.tags {
			if tag.root != nil {
				checkExpressionTag(p, w, tag.root)
			} else {
				checkSimpleTag(p, w, tag.Tag)
			}
		}
	}),
}

func checkSimpleTag(p *check.Pass, w *workflowSite, tag *ast.Tag) {
	name, findable := argo.VariableName(tag)
	if strings.HasPrefix(name, "=") && argo.LooksOwn(&ast.Tag{Body: name[1:]}) {
		p.Report(check.Diagnostic{
			Place:   w.At(tag.Span),
			Message: "the = does not touch the {{, so Argo leaves this tag as text",
			Advice:  "write {{=",
		})
		return
	}
	if !findable || w.Scope.Knows(name) {
		return
	}
	if _, alike := w.Scope.Nearest(name); argo.LooksOwn(tag) || alike && strings.Contains(name, ".") {
		reportUnknown(p, w, tag.Span, name)
	}
}

var (
	argoRoots = []string{
		"workflow", "inputs", "outputs", "steps", "tasks", "item", "pod", "node", "retries", "lastRetry",
		"cronworkflow", "status", "duration", "exitCode", "resourcesDuration",
	}
	hyphenedRest = lazy.Regexp(`^(-[\w-]+)((\.\w[\w-]*)*)`)
)

func checkExpressionTag(p *check.Pass, w *workflowSite, root ast.Node) {
	done := 0
	for _, read := range argo.Reads(root) {
		if read.Start < done {
			continue
		}
		rest := hyphenedRest().FindStringSubmatch(w.Value[read.End:])
		if rest != nil && !w.Scope.Knows(read.Name) && w.Scope.Encloses(read.Name+rest[0]) {
			done = read.End + len(rest[0])
			p.Report(check.Diagnostic{
				Place:   w.At(ast.Span{Start: read.Start, End: done}),
				Message: "expr reads the - as a subtraction, so Argo never fills this tag in",
				Advice:  fmt.Sprintf("write ['%s']", read.Name[strings.LastIndex(read.Name, ".")+1:]+rest[1]),
			})
		} else if !read.Guarded && !w.Scope.Encloses(read.Name) {
			reportUnknown(p, w, read.Span, read.Name)
		}
	}
}

func reportUnknown(p *check.Pass, w *workflowSite, at ast.Span, name string) {
	d := check.Diagnostic{
		Place:   w.At(at),
		Message: name + " is not in scope here, so Argo fails, waits for it, or leaves the tag as text",
	}
	d.Subject = name
	root, _, _ := strings.Cut(name, ".")
	near, alike := w.Scope.Nearest(name)
	for _, longer := range []string{"inputs.parameters." + name, "workflow.parameters." + name} {
		if v, known := w.Scope.Lookup(longer); !alike && known && v.Declared {
			near = longer
			alike = true
		}
	}
	if !alike && !slices.Contains(argoRoots, root) {
		near, alike = nearest.Name(root, argoRoots)
	}
	switch producer := w.Scope.Unfinished(name); {
	case producer != nil && root == "tasks":
		d.Message = fmt.Sprintf(
			"this task does not depend on %s, so Argo rejects the workflow or waits for ever for %s",
			producer.Value,
			name,
		)
		d.Advice = "add " + producer.Value + " to its depends or dependencies"
		d.Related = []check.Related{check.AtNode(w.File, producer).Labeled(producer.Value + " is declared here")}
	case producer != nil:
		d.Message = fmt.Sprintf(
			"the step %s has not finished by now, so Argo rejects the workflow or waits for ever for %s",
			producer.Value,
			name,
		)
		d.Advice = "move this step to a later group"
		d.Related = []check.Related{check.AtNode(w.File, producer).Labeled(producer.Value + " is declared here")}
	case alike:
		d.Message = d.Message + "; did you mean " + near + "?"
		d.Advice = "correct the name"
	case strings.HasPrefix(name, "workflow.parameters.") && w.Scope.Knows("workflow.name"):
		d.Message = "the workflow does not declare " + name + ", so it must be given with argo submit -p"
		d.Advice = "declare it under arguments"
		d.Minor = true
	case (strings.HasPrefix(name, "workflow.labels.") || strings.HasPrefix(name, "workflow.annotations.")) &&
		w.Scope.Knows("workflow.name"):
		d.Message = "the manifest does not set " + name + ", so it must be added when the workflow is submitted"
		d.Minor = true
	}
	p.Report(d)
}
