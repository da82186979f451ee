package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/argo/engine"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/kinds"
	"github.com/varmigrate/varmigrate/internal/nearest"
)

var argoInvalidExpression = &check.Rule{
	Name:     "argo-invalid-expression",
	Severity: check.Error,
	Fixes:    check.Repairs,
	Summary:  "An expression that Argo accepts, and then cannot compile or use",
	Doc: check.Doc(`
Each expr tag and [field that holds expr](argo.md#fields-that-hold-expr) is compiled with the types and functions that Argo gives it.

| Reported | Example |
|---|---|
| A function that expr, Argo or sprig lacks, or that the field is not given | ´toUpper(x)´; ´asInt´ in ´successCondition´ |
| A function that the [release](argo.md#releases) lacks; a note if only some of the targeted ones do | ´uniq´ in 3.6.5 |
| Operands or arguments of the wrong type or number | ´sprig.trunc(workflow.name, 8)´ |
| A JSON path without its root | ´jsonpath(x, '.a')´ |
| A result that the field cannot use | A hook that gives a string |
| A word that a tag pastes into a field without quotes | ´{{workflow.status}} == 'Failed'´ |
| A pod's stdout that Argo does not keep, since it finds no read of it. The fix writes single quotes | ´steps["a"].outputs.result´ |
| A hook that reads more of its own step than the status; a note where that only gives nil | ´steps.a.outputs.result´ |
| An expression that Argo never evaluates | That of a workflow's ´exit´ hook |`),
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
        args: [echo, "{{=toUpper(workflow.name)}}"]
`,
	Harm: check.Doc(`Argo accepts the workflow and never fills the tag in, so the pod does not get ´NIGHTLY´.`),
	Run: check.On(func(p *check.Pass, w *workflowSite) {
		checkEvaluated(p, w)
		for _, e := range w.expressions {
			if checkFunctions(p, w, e) {
				checkTypes(p, w, e)
			}
			checkJSONPaths(p, w, e)
			checkPastedWords(p, w, e)
			for _, read := range e.reads {
				checkResult(p, w, e, read)
			}
		}
	}),
}

func checkEvaluated(p *check.Pass, w *workflowSite) {
	d := check.Diagnostic{Place: w.At(ast.Span{End: len(w.Value)})}
	switch {
	case strings.TrimSpace(w.Value) == "":
		return
	case w.Use == argo.WorkflowExitHook && strings.TrimSpace(w.Value) != "true":
		d.Message = "Argo ignores the expression of a workflow's exit hook, and always runs the hook"
		d.Advice = "give the hook another name, or put a when on the steps of its template"
	case (w.Use == argo.StopCondition || w.Field == argo.CronCondition) && w.releases.LackCronExpressions():
		d.Message = "a CronWorkflow has this field only from Argo 3.6"
	default:
		return
	}
	p.Report(d)
}

// otherSpellings gives expr's name for functions that are known from Go, JavaScript and Python.
var otherSpellings = map[string]string{
	"toUpper": "upper", "toUpperCase": "upper", "toLower": "lower", "toLowerCase": "lower",
	"toString": "string", "str": "string", "asString": "string", "toInt": "int", "parseInt": "int",
	"toFloat": "float", "length": "len", "size": "len", "strip": "trim", "fromJson": "fromJSON",
}

// checkFunctions reports whether every function that the expression calls is there.
func checkFunctions(p *check.Pass, w *workflowSite, e *expression) (known bool) {
	var own []string
	for _, let := range ast.All[*ast.Let](e.root) {
		own = append(own, let.Name)
	}
	known = true
	for _, call := range ast.All[*ast.Call](e.root) {
		name, dotted := argo.DottedName(call.Func)
		root, _, isMethod := strings.Cut(name, ".")
		if e.isPasted(call.Func) || slices.Contains(own, root) {
			known = false // nothing is wrong, but the checker cannot be told what it is
			continue
		}
		if !dotted || isMethod && root != "sprig" {
			continue
		}
		if d := functionFault(w, e.env, name); d.Message != "" {
			d.Place = w.At(call.Func.Range())
			known = known && d.Minor
			p.Report(d)
		}
	}
	return known
}

func functionFault(w *workflowSite, env argo.Environment, name string) (d check.Diagnostic) {
	short, inSprig := strings.CutPrefix(name, "sprig.")
	some, all, since := w.releases.Lack(name)
	added := inSprig && slices.Contains(argo.SprigFunctions, short) || slices.Contains(argo.Functions, name)
	switch {
	case added && env.HasArgoFunctions():
		return d
	case added:
		d.Message = fmt.Sprintf("%s has only expr's own functions, so Argo fails on %s", env, name)
	case some && since != "":
		d.Message = fmt.Sprintf("%s needs Argo %s or later", name, since)
		d.Minor = !all
		return d
	case slices.Contains(engine.Builtins(), name) && !all:
		return d
	default:
		d.Message = fmt.Sprintf("Argo has no function %s, so it fails on this expression", name)
	}
	if near := nearestFunction(env, name); near != "" {
		d.Advice = "write " + near
	}
	return d
}

func nearestFunction(env argo.Environment, name string) string {
	short, inSprig := strings.CutPrefix(name, "sprig.")
	known := slices.DeleteFunc(slices.Clone(engine.Builtins()), func(other string) bool { return other == name })
	if env.HasArgoFunctions() {
		known = append(known, argo.Functions...)
	}
	nearInSprig, alike := nearest.Name(short, argo.SprigFunctions)
	plain := strings.ToLower(strings.TrimPrefix(name, "as"))
	switch {
	case otherSpellings[short] != "":
		return otherSpellings[short]
	case slices.Contains(known, plain):
		return plain
	case env.HasArgoFunctions() && alike && (inSprig || nearInSprig == name):
		return "sprig." + nearInSprig
	case inSprig:
		return ""
	}
	near, _ := nearest.Name(name, known)
	return near
}

func checkTypes(p *check.Pass, w *workflowSite, e *expression) {
	if e.root == nil || len(misusedOperands(w, e)) > 0 {
		return // another rule says more of it
	}
	compiled := e.compiled()
	needed := e.env.Result()
	d := check.Diagnostic{Place: w.At(e.root.Range())}
	switch {
	case compiled.Rejected != "":
		d.Message = "Argo cannot compile this: " + compiled.Rejected
	case compiled.Mismatch != "" && !comparesInVain(compiled):
		d.Message = "Argo compiles this, but the types do not fit when it runs: " + compiled.Mismatch
	case compiled.Result == 0 || compiled.Result == kinds.Unknown:
		return
	case needed == kinds.Mapping:
		d.Message = fmt.Sprintf("this gives %s, and %s fails on anything but an artifact", compiled.Result, e.env)
	case needed != 0 && compiled.Result != needed:
		d.Message = fmt.Sprintf("this gives %s, and %s fails on anything but %s", compiled.Result, e.env, needed)
	case w.Field.IsCondition() && w.isLoneTag() && compiled.Result.Only(kinds.Number):
		d.Message = "this gives a number, and a when fails on anything but a boolean"
	default:
		return
	}
	p.Report(d)
}

// comparesInVain reports whether the mismatch is in a test for equality, which gives an answer and does not fail.
func comparesInVain(c engine.Compilation) bool {
	operator, _, _ := strings.Cut(strings.TrimPrefix(c.Mismatch, "invalid operation: "), " ")
	return operator == "==" || operator == "!="
}

// checkJSONPaths finds a path in the style of jq or kubectl, which Argo's jsonpath rejects.
func checkJSONPaths(p *check.Pass, w *workflowSite, e *expression) {
	for _, call := range ast.All[*ast.Call](e.root) {
		if name, _ := argo.DottedName(call.Func); name != "jsonpath" || len(call.Args) == 0 {
			continue
		}
		last := call.Args[len(call.Args)-1]
		path, written := last.(*ast.String)
		if written && !e.isPasted(last) && strings.IndexAny(path.Value, "$@") != 0 {
			p.Report(check.Diagnostic{
				Place:   w.At(path.Span),
				Message: "jsonpath fails on a path that does not start with $",
				Advice:  "write it as '$.key'",
			})
		}
	}
}

// checkPastedWords finds a tag that stands as an operand in a field, and whose value expr will take for a name.
func checkPastedWords(p *check.Pass, w *workflowSite, e *expression) {
	for _, operand := range ast.All[*ast.Name](e.root) {
		i := slices.IndexFunc(e.pasted, func(tag *ast.Tag) bool { return tag.Span == operand.Span })
		if i < 0 {
			continue
		}
		name, _ := argo.VariableName(e.pasted[i])
		values := slices.Concat(w.written(e.pasted[i]), argo.Phases(name))
		word := slices.IndexFunc(values, func(value string) bool {
			return argo.IsWord(value) && value != "nil" && !e.env.Reaches(value) &&
				!slices.Contains(engine.Builtins(), value)
		})
		if word >= 0 {
			d := mayBe(w, e.pasted[i], values[word], "which expr takes for a name and fails on")
			d.Advice = "put the tag in quotes"
			p.Report(d)
		}
	}
}

// checkResult finds a result of a step that is in scope, and that Argo still does not have for the expression.
func checkResult(p *check.Pass, w *workflowSite, e *expression, read argo.Read) {
	d := check.Diagnostic{Place: w.At(read.Span)}
	rest, own := e.env.OwnResult(read.Name)
	switch {
	case !e.env.Encloses(read.Name):
		return
	case own && e.env.HooksEachItem() && !read.Guarded:
		d.Message = "in a hook of a step with a loop, Argo has nothing under the step's own name, and fails on " + read.Name
		d.Advice = "loop over a template that holds the step and its hook"
	case own && rest != "status" && !read.Guarded && len(misusedOperands(w, e)) == 0:
		d.Message = "a hook's expression sees only the status of its own step, so Argo fails on " + read.Name
		if d.Minor = !strings.Contains(rest, "."); d.Minor {
			d.Message = "a hook's expression sees only the status of its own step, so " + read.Name + " is nil"
		}
		d.Advice = "test it in the when of a later step"
	case !own && w.Scope.LosesStdout(read.Name):
		parts := strings.Split(read.Name, ".")
		found := fmt.Sprintf("%s['%s'].outputs.result", parts[0], parts[1])
		d.Message = fmt.Sprintf(
			"Argo does not find this spelling, so it drops the stdout of %s and has no result",
			parts[1],
		)
		d.Advice = "write " + found
		d.Fix = w.editWithQuotes(e, check.Replace(read, found))
	default:
		return
	}
	p.Report(d)
}
