package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/nearest"
)

var argoUnknownVariable = Rule{
	Name: "argo-unknown-variable", Severity: Error, Summary: "A name in one of Argo's tags that is not in scope there",
	Doc: doc(`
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
	run: func(p *pass) {
		for _, w := range p.workflows {
			for _, tag := range w.tags {
				if tag.root != nil {
					checkExpressionTag(p, w, tag.root)
				} else {
					checkSimpleTag(p, w, tag.Tag)
				}
			}
		}
	},
}

func checkSimpleTag(p *pass, w *workflowSite, tag *ast.Tag) {
	name, findable := argo.VariableName(tag)
	if strings.HasPrefix(name, "=") && argo.LooksOwn(&ast.Tag{Body: name[1:]}) {
		p.report(
			diagnostic{
				place:   w.at(tag.Span),
				message: "the = does not touch the {{, so Argo leaves this tag as text",
				advice:  "write {{=",
			},
		)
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
	argoRoots = strings.Fields(
		"workflow inputs outputs steps tasks item pod node retries lastRetry cronworkflow status duration exitCode resourcesDuration",
	)
	hyphenedRest = lazy.Regexp(`^(-[\w-]+)((\.\w[\w-]*)*)`)
)

func checkExpressionTag(p *pass, w *workflowSite, root ast.Node) {
	done := 0
	for _, read := range argo.Reads(root) {
		if read.Start < done {
			continue
		}
		if rest := hyphenedRest().FindStringSubmatch(
			w.value[read.End:],
		); rest != nil && !w.Scope.Knows(read.Name) &&
			w.Scope.Encloses(read.Name+rest[0]) {
			done = read.End + len(rest[0])
			p.report(diagnostic{
				place: w.at(
					ast.Span{Start: read.Start, End: done},
				),
				message: "expr reads the - as a subtraction, so Argo never fills this tag in",
				advice:  fmt.Sprintf("write ['%s']", read.Name[strings.LastIndex(read.Name, ".")+1:]+rest[1]),
			})
		} else if !read.Guarded &&
			!w.Scope.Encloses(read.Name) {
			reportUnknown(p, w, read.Span, read.Name)
		}
	}
}

func reportUnknown(p *pass, w *workflowSite, at ast.Span, name string) {
	d := diagnostic{
		place:   w.at(at),
		message: name + " is not in scope here, so Argo fails, waits for it, or leaves the tag as text",
	}
	d.subject = name
	root, _, _ := strings.Cut(name, ".")
	near, alike := w.Scope.Nearest(name)
	for _, longer := range []string{"inputs.parameters." + name, "workflow.parameters." + name} {
		if v, known := w.Scope.Lookup(longer); !alike && known && v.Declared {
			near, alike = longer, true
		}
	}
	if !alike && !slices.Contains(argoRoots, root) {
		near, alike = nearest.Name(root, argoRoots)
	}
	switch producer := w.Scope.Unfinished(name); {
	case producer != nil && root == "tasks":
		d.message = fmt.Sprintf(
			"this task does not depend on %s, so Argo rejects the workflow or waits for ever for %s",
			producer.Value,
			name,
		)
		d.advice = "add " + producer.Value + " to its depends or dependencies"
		d.related = []related{{atNode(w.file, producer), producer.Value + " is declared here"}}
	case producer != nil:
		d.message = fmt.Sprintf(
			"the step %s has not finished by now, so Argo rejects the workflow or waits for ever for %s",
			producer.Value,
			name,
		)
		d.advice = "move this step to a later group"
		d.related = []related{{atNode(w.file, producer), producer.Value + " is declared here"}}
	case alike:
		d.message = d.message + "; did you mean " + near + "?"
		d.advice = "correct the name"
	case strings.HasPrefix(name, "workflow.parameters.") && w.Scope.Knows("workflow.name"):
		d.message = "the workflow does not declare " + name + ", so it must be given with argo submit -p"
		d.advice = "declare it under arguments"
		d.minor = true
	case (strings.HasPrefix(name, "workflow.labels.") || strings.HasPrefix(name, "workflow.annotations.")) && w.Scope.Knows("workflow.name"):
		d.message = "the manifest does not set " + name + ", so it must be added when the workflow is submitted"
		d.minor = true
	}
	p.report(d)
}
