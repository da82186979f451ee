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
)

var scriptInjection = &check.Rule{
	Name:     "script-injection",
	Severity: check.Warning,
	Summary:  "A parameter or output that Argo pastes into a script or a shell command",
	Doc: check.Doc(`
A value with a quote mark breaks the script, and one with ´$(...)´ runs as code. Pass it in ´env´, where it stays data.
Each variable is reported once a script. One that cannot hold code is not: a parameter with an ´enum´, a status, an exit code, the items
of a list of words, or a value under ´asInt´, ´asFloat´ or ´sprig.b64enc´. There is no fix, since the script's quoting must change too.`),
	Example: `-- workflow.yaml --
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
spec:
  templates:
    - name: greet
      inputs:
        parameters: [{name: user-name}]
      container:
        image: alpine
        command: [sh, -c, "echo hello {{inputs.parameters.user-name}}"]
`,
	Run: check.On(func(p *check.Pass, w *workflowSite) {
		program := w.Interpreter()
		var seen []string
		for i := 0; program != "" && i < len(w.tags); i++ {
			tag := w.tags[i]
			at := slices.IndexFunc(
				tag.pasted(),
				func(name string) bool { return mayHoldCode(w.Scope, name) && !slices.Contains(seen, name) },
			)
			if at < 0 {
				continue
			}
			name := tag.pasted()[at]
			variable := strings.ToUpper(notInEnvName().ReplaceAllString(name[strings.LastIndex(name, ".")+1:], "_"))
			if slices.Contains([]string{"PATH", "HOME", "USER", "SHELL", "ENV", "IFS", "PWD", "HOSTNAME"}, variable) ||
				variable[0] <= '9' {
				variable = "ARG_" + variable
			}
			read := "read " + variable + " from the environment"
			if argo.IsShell(program) {
				read = `write "$` + variable + `"`
			}
			d := check.Diagnostic{
				Place: w.At(tag.Span),
				Message: fmt.Sprintf(
					"%s is pasted into code for %s, so its value can break the script or run as a part of it",
					name,
					program,
				),
				Advice: fmt.Sprintf(
					"add `env: [{name: %s, value: %q}]` and %s",
					variable,
					check.Shorten(tag.In(w.Value)),
					read,
				),
			}
			d.Subject = name
			seen = append(seen, name)
			p.Report(d)
		}
	}),
}

var (
	notInEnvName = lazy.Regexp(`[^A-Za-z0-9]+`)
	fromOutside  = lazy.Regexp(
		`^((inputs|workflow)\.parameters|workflow\.(outputs\.parameters|labels|annotations|failures)|` +
			`(steps|tasks)\.[^.]+\.outputs\.(result|parameters)|item)(\.|$)`,
	)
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
