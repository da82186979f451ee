package assist_test

import "testing"

const workflow = `
-- flow.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: flow}
spec:
  entrypoint: main
  arguments:
    parameters: [{name: size, value: "1"}, {name: dry-run, value: "no"}]
  templates:
    - name: main
      steps:
        - - name: a
            template: run
            when: "{{workflow.parameters.size}} == 1 || 2 > 1 && true"
            hooks:
              done: {template: run, expression: "1 > 2 || true && false"}
    - name: run
      inputs:
        parameters: [{name: word, value: x}]
      container:
        image: "{{inputs.parameters.word}}"
        command: ["{{= 1 + 2 * 3 }}"]
`

func TestGroupingInAnsible(t *testing.T) {
	p := open(t, shop)
	p.wantHover(tasks, "1 ‸or", "In Jinja", "(not (http_port > 1)) or (((http_url | length) == 2) and true)")
	p.wantHover(tasks, "echoed ‸is", "needs no more brackets")
	p.wantHover(template, "1 ‸+ 2", "1 + (2 | abs)")
}

func TestGroupingInArgo(t *testing.T) {
	p := open(t, workflow)
	p.wantHover("flow.yaml", "1 ‸||", "govaluate", "({{workflow.parameters.size}} == 1) || ((2 > 1) && true)", "pastes")
	p.wantHover("flow.yaml", "2 ‸|| true", "In expr", "(1 > 2) || (true && false)")
	p.wantHover("flow.yaml", "1 ‸+", "In expr", "1 + (2 * 3)")
	p.wantHover("flow.yaml", "{{‸inputs", "simple tag", "`inputs.parameters.word`")
	p.wantHover("flow.yaml", "‸entrypoint")
}

func TestGroupingInAChart(t *testing.T) {
	p := open(t, `
-- Chart.yaml --
name: flows
-- templates/flow.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: {{ .Release.Name }}
spec:
  templates:
    - name: main
      steps:
        - - name: a
            template: main
            when: "{{ .Values.size }} == 1 || 2 > 1"
`)
	p.wantHover("templates/flow.yaml", "1 ‸||", "({{ .Values.size }} == 1) || (2 > 1)")
}

func TestGroupingOfRules(t *testing.T) {
	p := open(t, `
-- .varmigrate.yaml --
expressions:
  - files: rules.yaml
    path: rules[*].if
    dialect: govaluate
-- rules.yaml --
rules:
  - if: a & 1 == 1 || -b ** 2 > 3
    note: a + b * c
  - if: 'a > 1 ? b + 1 : c'
`)
	p.wantHover("rules.yaml", "‸a &", "In govaluate", "((a & 1) == 1) || (((-b) ** 2) > 3)")
	p.wantHover("rules.yaml", "1 ‸?", "(a > 1) ? (b + 1) : c")
	p.wantHover("rules.yaml", "a ‸+ b")
}
