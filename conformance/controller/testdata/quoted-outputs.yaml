# Values in quotes, as jq prints them without -r. govaluate reads them as the text inside.
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  name: quoted-outputs
spec:
  entrypoint: main
  arguments:
    parameters:
      - {name: side, value: '"heads"'}
  templates:
    - name: main
      steps:
        - - {name: double, template: say, arguments: {parameters: [{name: text, value: '"heads"'}]}}
          - {name: single, template: say, arguments: {parameters: [{name: text, value: "'heads'"}]}}
          - {name: bare, template: say, arguments: {parameters: [{name: text, value: heads}]}}
          - {name: number, template: say, arguments: {parameters: [{name: text, value: '"1"'}]}}
          - {name: flag, template: say, arguments: {parameters: [{name: text, value: '"true"'}]}}
          - {name: empty, template: say, arguments: {parameters: [{name: text, value: '""'}]}}
        - - {name: yes-double, template: say, when: "{{steps.double.outputs.result}} == heads"}
          - {name: yes-single, template: say, when: "{{steps.single.outputs.result}} == 'heads'"}
          - {name: yes-bare, template: say, when: "{{steps.bare.outputs.result}} == heads"}
          - {name: yes-parameter, template: say, when: "{{workflow.parameters.side}} == heads"}
          - {name: yes-list, template: say, when: "{{steps.double.outputs.result}} in (heads, edge)"}
          - {name: yes-pattern, template: say, when: "{{steps.double.outputs.result}} =~ '^heads$'"}
          - name: yes-two-values
            template: say
            when: "{{steps.double.outputs.result}} == {{steps.bare.outputs.result}}"
          - {name: yes-digits-as-text, template: say, when: "{{steps.number.outputs.result}} == '1'"}
          - {name: no-other-word, template: say, when: "{{steps.double.outputs.result}} == tails"}
          - {name: no-unequal, template: say, when: "{{steps.double.outputs.result}} != heads"}
          - {name: no-number, template: say, when: "{{steps.number.outputs.result}} == 1"}
          - {name: no-boolean, template: say, when: "{{steps.flag.outputs.result}} == true"}
          - {name: no-empty, template: say, when: "{{steps.empty.outputs.result}} != ''"}
          - name: each
            template: say
            withItems: ['"heads"', heads, '"tails"']
            when: "{{item}} == heads"
    - name: say
      inputs:
        parameters:
          - {name: text, default: ran}
      container:
        image: busybox
        command: [echo]
        args: ["{{inputs.parameters.text}}"]
