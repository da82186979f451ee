package rules

import (
	"fmt"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/source"
)

var delimiterClash = &check.Rule{
	Name:     "delimiter-clash",
	Severity: check.Error,
	Fixes:    check.Repairs,
	Summary:  "One of Argo's tags without an escape in a Helm chart's templates",
	Doc: check.Doc(`
Helm takes every ´{{ }}´ in a chart's templates for an action of its own, also in a YAML comment, and fails on one of Argo's. The fix
puts the tag in a Go string, which Helm prints as it is. ´rewrite --delims´ then does away with the escapes; see [Helm](helm.md).`),
	Example: `-- Chart.yaml --
name: jobs
-- templates/workflow.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Workflow
spec:
  templates:
    - name: main
      container: {image: "{{ .Values.image }}", args: ["{{workflow.name}}"]}
`,
	Harm: check.Doc(`
´helm install´ stops because it knows no function ´workflow´, so nothing of the chart is installed.`),
	Run: check.On(func(p *check.Pass, template chartTemplate) {
		f := template.file
		for _, clash := range helm.Clashes(f.Text) {
			tag := clash.In(f.Text)
			p.Report(check.Diagnostic{
				Place: check.Between(f, clash.Start, clash.End, tag),
				Message: fmt.Sprintf(
					"Helm takes %s for an action of its own, so the chart does not render",
					check.Shorten(tag),
				),
				Advice: "write " + check.Shorten(helm.Escape(tag)),
				Fix:    check.Snippet{File: f}.Edit(source.Edit{Start: clash.Start, End: clash.End, Text: helm.Escape(tag)}),
			})
		}
	}),
}
