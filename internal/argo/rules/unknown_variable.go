package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/kinds"
	"github.com/varmigrate/varmigrate/internal/nearest"
)

var argoUnknownVariable = &check.Rule{
	Name:     "argo-unknown-variable",
	Severity: check.Error,
	Fixes:    check.Repairs,
	Summary:  "A name in one of Argo's tags or expressions that is not in scope there",
	Doc: check.Doc(`
Argo's validator does not check expr, so a mistake shows only at run time:

- a misspelt input reaches the pod as text;
- a misspelt step or a missing dependency hangs the workflow;
- a misspelt workflow parameter is quietly nil.

The rule checks both kinds of tag, and each [field that holds expr](argo.md#fields-that-hold-expr), against the names that Argo
gives it. It follows ´templateRef´ through the repository.

A key under ´??´ or ´?.´ is not reported, nor an output of a template that is not in the repository. A workflow parameter
that resembles no other is a note, since ´argo submit -p´ can supply it.

Two slips have one possible meaning, and a fix: ´steps.first-try´ becomes ´steps['first-try']´, and ´null´ becomes ´nil´.`),
	Example: `-- workflow.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Workflow
spec:
  entrypoint: greet
  templates:
    - name: greet
      inputs:
        parameters: [{name: message, value: hello}]
      container:
        image: alpine
        args: [echo, "{{=inputs.parameters.mesage}}"]
`,
	Harm: check.Doc(
		`Argo accepts the workflow, and it succeeds. The pod prints ´{{=inputs.parameters.mesage}}´, and not ´hello´.`,
	),
	Run: check.On(func(p *check.Pass, w *workflowSite) {
		for _, tag := range w.tags {
			if tag.root == nil {
				checkSimpleTag(p, w, tag.Tag)
			}
		}
		for _, e := range w.expressions {
			checkHyphenated(p, w, e)
			checkDottedKeys(p, w, e)
			for _, read := range e.reads {
				checkRead(p, w, e, read)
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
		p.Report(unknownName(w, argo.Environment{Scope: w.Scope}, tag.Span, name))
	}
}

// foreignConstants gives expr's word for those of other languages.
var foreignConstants = map[string]string{"null": "nil", "None": "nil", "True": "true", "False": "false"}

func checkRead(p *check.Pass, w *workflowSite, e *expression, read argo.Read) {
	root, _, _ := strings.Cut(read.Name, ".")
	switch constant := foreignConstants[read.Name]; {
	case constant != "":
		d := check.Diagnostic{
			Place:   w.At(read.Span),
			Message: fmt.Sprintf("expr has no %s, so Argo cannot compile this", read.Name),
			Advice:  "write " + constant,
		}
		// Beside a variable, which is a string, True may as well stand for 'True'.
		if read.Name == "null" {
			d.Fix = w.Edit(check.Replace(read, constant))
		}
		p.Report(d)
	case e.env.Encloses(read.Name):
	// A guard allows for a missing key. The first part of a name must be there for the expression to compile.
	case !read.Guarded || !e.env.Reaches(root) || e.env.HasFixedNames():
		p.Report(unknownName(w, e.env, read.Span, read.Name))
	}
}

// checkDottedKeys finds a label or annotation that is read by its whole key, which Argo has split at each dot.
func checkDottedKeys(p *check.Pass, w *workflowSite, e *expression) {
	for _, index := range ast.All[*ast.Index](e.root) {
		owner, _ := argo.DottedName(index.X)
		key, written := index.Key.(*ast.String)
		if (owner != "workflow.labels" && owner != "workflow.annotations") || !written ||
			!strings.Contains(key.Value, ".") || !e.env.Reaches(owner) {
			continue
		}
		p.Report(check.Diagnostic{
			Place:   w.At(index.Span),
			Message: "Argo splits a key at its dots for an expression, so this is always nil",
			Advice:  fmt.Sprintf("use the simple tag {{%s.%s}}", owner, key.Value),
		})
	}
}

func unknownName(w *workflowSite, env argo.Environment, at ast.Span, name string) check.Diagnostic {
	d := check.Diagnostic{
		Place:   w.At(at),
		Message: name + " is not in scope here, so Argo fails, waits for it, or leaves the tag as text",
	}
	d.Subject = name
	root, key, _ := strings.Cut(name, ".")
	reached := env.Use == argo.InTag || env.Reaches(name)
	switch {
	case !reached:
		d.Message = fmt.Sprintf("%s sees only %s, so Argo fails on %s", env, strings.Join(env.Roots(), ", "), name)
	case env.Use != argo.InTag:
		d.Message = fmt.Sprintf("%s is not in scope in %s, so it is nil or Argo fails", name, env)
	}
	near, alike := nearestName(env, name)
	text := textAbove(env, name)
	switch producer := w.Scope.Unfinished(name); {
	case !reached && w.Field != argo.Unfilled && w.Scope.Knows(name) && strings.Contains(name, "."):
		d.Advice = fmt.Sprintf("paste it in with a tag, as '{{%s}}'", name)
	case reached && producer != nil && root == "tasks":
		d.Message = fmt.Sprintf(
			"this task does not depend on %s, so Argo rejects the workflow or waits for ever for %s",
			producer.Value,
			name,
		)
		d.Advice = "add " + producer.Value + " to its depends or dependencies"
		d.Related = []check.Related{check.AtNode(w.File, producer).Labeled(producer.Value + " is declared here")}
	case reached && producer != nil:
		d.Message = fmt.Sprintf(
			"the step %s has not finished by now, so Argo rejects the workflow or waits for ever for %s",
			producer.Value,
			name,
		)
		d.Advice = "move this step to a later group"
		d.Related = []check.Related{check.AtNode(w.File, producer).Labeled(producer.Value + " is declared here")}
	case text != "":
		d.Message = fmt.Sprintf("%s is a string, which has no fields, so Argo cannot read %s", text, name)
		d.Advice = "parse it in an expression, with fromJSON(" + text + ")"
	case reached && root == "metadata" && env.Use != argo.InTag && !argo.IsEventHeader(key):
		d.Message = "Argo passes on only the headers that start with x-, in lower case, so " + name + " is nil"
	case alike:
		d.Message = d.Message + "; did you mean " + near + "?"
		d.Advice = "correct the name"
	case !reached && env.Use == argo.EventMetadata, name == root && isPhase(name):
		d.Advice = "if it is meant as text, put it in quotes inside the expression"
	case !reached || !w.Scope.Knows("workflow.name"):
	case strings.HasPrefix(name, "workflow.parameters."):
		d.Message = "the workflow does not declare " + name + ", so it must be given with argo submit -p"
		d.Advice = "declare it under arguments"
		d.Minor = true
	case strings.HasPrefix(name, "workflow.labels.") || strings.HasPrefix(name, "workflow.annotations."):
		d.Message = "the manifest does not set " + name + ", so it must be added when the workflow is submitted"
		d.Minor = true
	case strings.Contains(name, ".outputs.parameters.") || strings.Contains(name, ".outputs.artifacts."):
		d.Advice = "declare it under the outputs of the template that makes it"
	}
	return d
}

func isPhase(word string) bool { return slices.Contains(argo.Phases("status"), word) }

func nearestName(env argo.Environment, name string) (string, bool) {
	if near, alike := env.Nearest(name); alike {
		return near, true
	}
	for _, longer := range []string{"inputs.parameters." + name, "workflow.parameters." + name} {
		if v, known := env.Scope.Lookup(longer); known && v.Declared && env.Reaches(longer) {
			return longer, true
		}
	}
	if root, _, _ := strings.Cut(name, "."); !env.Reaches(root) && !isPhase(name) {
		return nearest.Name(root, env.Roots())
	}
	return "", false
}

// textAbove returns the string variable that a name reads a field of, if any.
func textAbove(env argo.Environment, name string) string {
	for end := strings.LastIndex(name, "."); end > 0; end = strings.LastIndex(name[:end], ".") {
		if !strings.HasSuffix(name, ".path") && env.Kind(name[:end]) == kinds.Text {
			return name[:end]
		}
	}
	return ""
}
