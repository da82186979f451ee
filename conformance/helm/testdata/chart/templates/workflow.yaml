{{- /* Every kind of escape. A }} in a comment ends nothing. */ -}}
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: {{ .Release.Name }}-build
  labels:
    {{- include "escapes.labels" . | nindent 4 }}
spec:
  entrypoint: main
  arguments:
    parameters:
      - {name: git-ref, value: main}
      - {name: env, value: test}
      - {name: test-url, value: here}
  templates:
    - name: main
      outputs:
        parameters:
          - name: side
            valueFrom:
              parameter: "{{ `{{steps.flip-coin.outputs.result}}` }}"
      steps:
        - - name: flip-coin
            template: flip
        - - name: quoted
            template: say
            when: "{{"{{steps.flip-coin.outputs.result}}"}} == heads"
            arguments:
              parameters:
                - name: the-text
                  value: '{{ "{{workflow.parameters.git-ref}}" }}'
          - name: several
            template: say
            when: >-
              {{ `{{steps.flip-coin.outputs.result}}` }} == tails &&
              '{{ `{{workflow.parameters.git-ref}}` }}' =~ '^v'
            arguments:
              parameters:
                - name: the-text
                  value: 'it''s {{ "{{" }} workflow.parameters.git-ref {{ "}}" }} on {{ .Values.image }}'
          - name: piped
            template: say
            when: {{ "{{workflow.parameters.env}} != prod" | quote }}
            arguments:
              parameters:
                - name: the-text
                  value: {{ "{{workflow.parameters.git-ref}}" | squote }}
          - name: plain
            template: say
            when: prod == {{ "{{" }}workflow.parameters.env{{ "}}" }}
            arguments:
              parameters:
                - name: the-text
                  value: {{ printf "100%% of {{workflow.parameters.git-ref}} on %s" .Values.image | quote }}
          {{- range .Values.regions }}
          - name: region-{{ . }}
            template: say
            withItems: [a, b]
            arguments:
              parameters:
                - name: the-text
                  value: "{{ . }}/{{ printf "{{%s}}" "item" }}"
          {{- end }}
        {{- if .Values.notify }}
        - - name: notify
            template: say
            when: '{{ printf "{{workflow.parameters.env}} in (a, b)" }}'
            arguments:
              parameters:
                - name: the-text
                  value: "{{ `{{workflow.parameters.{{workflow.parameters.env}}-url}}` }}"
        {{- end }}
    - name: flip
      script:
        image: {{ .Values.image }}
        command: [sh]
        source: |
          {{- `echo "{{pod.name}}"
echo '{{workflow.parameters.git-ref}}'` | nindent 10 }}
          docker ps --format '{{ "{{.Status}} {{workflow.uid}}" }}'
        resources:
          {{- toYaml .Values.resources | nindent 10 }}
    - name: say
      inputs:
        parameters: [{name: the-text}]
      container:
        image: {{ .Values.image | quote }}
        args:
          - say {{ "{{inputs.parameters.the-text}}" }}
          - "{{ "\x7b{workflow.name}} \u00e9" }}"
          - "{{ "{{= sprig.trimPrefix(')', inputs.parameters['the-text']) }}" }}"
          - "a   {{- " {{workflow.name}} " -}}   {{- .Values.image }}"
          - "{{ if .Values.notify }}{{ "{{workflow.name}}" }}{{ else }}{{ "{{workflow.uid}}" }}{{ end }}"
