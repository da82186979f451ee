package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var scriptInjection = &check.Rule{
	Name:     "script-injection",
	Severity: check.Warning,
	Fixes:    check.Repairs,
	Summary:  "A parameter or output that Argo pastes into a script or a shell command",
	Doc: check.Doc(`
A value with a quote mark breaks the script, and one with ´$(...)´ runs as code. Pass it in ´env´, where it stays data.
Each variable is reported once a script. One that cannot hold code is not: a parameter with an ´enum´, a status, an exit code, the items
of a list of words, or a value under ´asInt´, ´asFloat´ or ´sprig.b64enc´.

The fix moves the tag to ´env´ where the grammar of ´sh´ and ´bash´ shows that a variable gives the same words. Elsewhere the finding says
why there is none. [Argo](argo.md#moving-a-tag-out-of-a-script) lists both.`),
	Example: `-- workflow.yaml --
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
spec:
  templates:
    - name: greet
      inputs:
        parameters: [{name: user}]
      script:
        image: alpine
        command: [sh]
        source: |
          echo "hello {{inputs.parameters.user}}"
`,
	Harm: check.Doc(`
Whoever submits the user ´$(cat /var/run/secrets/kubernetes.io/serviceaccount/token)´ finds the pod's token in its log.`),
	Run: func(p *check.Pass, subjects []any) {
		files := map[*varfile.File]*scriptFile{}
		for _, in := range p.Workspace.Inputs {
			if in.Manifest != nil {
				files[in.File] = newScriptFile(p.Workspace, in)
			}
		}
		check.On(func(p *check.Pass, w *workflowSite) { checkScript(p, w, files[w.File]) })(p, subjects)
	},
}

// checkScript reports each variable at the first tag that pastes it. file is nil in a Helm chart.
func checkScript(p *check.Pass, w *workflowSite, file *scriptFile) {
	program := w.Interpreter()
	if program == "" {
		return
	}
	var fixer *scriptFixer
	seen := map[string]bool{}
	for _, tag := range w.tags {
		names := tag.pasted()
		at := slices.IndexFunc(names, func(name string) bool { return !seen[name] && mayHoldCode(w.Scope, name) })
		if at < 0 {
			continue
		}
		name := names[at]
		seen[name] = true
		if fixer == nil {
			fixer = newScriptFixer(w, file)
		}
		fix, obstacle := fixer.fix(name)
		d := check.Diagnostic{
			Place: w.At(tag.Span),
			Message: fmt.Sprintf(
				"%s is pasted into code for %s, so its value can break the script or run as a part of it",
				name,
				program,
			),
			Advice: fixer.advise(tag, name, obstacle),
			Fix:    fix,
		}
		d.Subject = name
		p.Report(d)
	}
}

var fromOutside = lazy.Regexp(
	`^((inputs|workflow)\.parameters|workflow\.(outputs\.parameters|labels|annotations|failures)|` +
		`(steps|tasks)\.[^.]+\.outputs\.(result|parameters)|item)(\.|$)`,
)

func mayHoldCode(scope argo.Scope, name string) bool {
	v, known := scope.Lookup(name)
	// A label's value has only letters, digits and - _ .
	return known && fromOutside().MatchString(name) && v.Domain == argo.AnyText && !v.Enumerated &&
		!strings.HasPrefix(name, "workflow.labels.")
}

// sanitizers are the functions whose result cannot hold code.
var sanitizers = []string{
	"asInt", "asFloat", "int", "float", "len", "toBase64",
	"sprig.b64enc", "sprig.sha256sum", "sprig.int", "sprig.atoi", "sprig.float64",
}

// pasted lists the variables whose text may end up in what a tag gives.
func (tag workflowTag) pasted() (names []string) {
	if tag.root == nil {
		name, _ := argo.VariableName(tag.Tag)
		return []string{name}
	}
	var visit func(n ast.Node) bool
	visit = func(n ast.Node) bool {
		if name, ok := argo.DottedName(n); ok {
			names = append(names, name)
			return false
		}
		function, _ := tree.Called(n)
		switch n := n.(type) {
		case *ast.Binary:
			return !tree.IsComparison(n.Op) && !tree.IsLogical(n.Op)
		case *ast.Conditional:
			if n.Then != nil {
				ast.Walk(n.Then, visit)
				ast.Walk(n.Else, visit)
				return false
			}
		case *ast.Call:
			function, _ = argo.DottedName(n.Func)
		}
		return !slices.Contains(sanitizers, function)
	}
	ast.Walk(tag.root, visit)
	return names
}
