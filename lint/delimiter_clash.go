package lint

import (
	"fmt"

	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/source"
)

var delimiterClash = Rule{
	Name: "delimiter-clash", Severity: Error, Summary: "One of Argo's tags without an escape in a Helm chart's templates",
	Doc: doc(`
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
	run: func(p *pass) {
		for _, f := range p.helm.templates {
			for _, clash := range helm.Clashes(f.Text) {
				tag := clash.In(f.Text)
				p.report(diagnostic{
					place:   between(f, clash.Start, clash.End, tag),
					message: fmt.Sprintf("Helm takes %s for an action of its own, so the chart does not render", shortened(tag)),
					advice:  "write " + shortened(helm.Escape(tag)),
					fix:     text{file: f}.edit(source.Edit{Start: clash.Start, End: clash.End, Text: helm.Escape(tag)}),
				})
			}
		}
	},
}
