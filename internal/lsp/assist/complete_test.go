package assist_test

import "testing"

func TestCompletionInTagsAndConditions(t *testing.T) {
	p := open(t, shop)
	for _, typed := range []string{
		`- debug: {msg: "{{ http_s‸`,
		"- debug:\n    msg: \"{{ http_s‸\n",
		"- debug:\n    msg: \"{{ http_s‸ }}\"\n",
		"- debug:\n    msg: 'it''s {{ ''}}'' ~ http_s‸",
		"- debug:\r\n    msg: {{ http_s‸\r\n",
		"- shell: |\n    # when: {{ a | default(\n      http_s‸",
		"- command: echo {% if a and http_s‸",
		"- ping:\n  when: http_s‸",
		"- ping:\n  when: \"'a' in http_s‸",
		"- ping:\n  when:\n  - a\n  - not (b || http_s‸",
		"- ping:\n  when: [a, http_s‸",
		"- ping:\n  when: >-\n    a or\n    http_s‸",
		"- block:\n    - ansible.builtin.assert:\n        that:\n          - http_s‸",
		"- debug:\n    var: http_s‸",
	} {
		p.wantNames(tasks, typed, "http_scheme")
	}
	p.wantNames(template, "{% for x in http_s‸", "http_scheme")
	p.wantNames(template, "{% for zone in a %}{% for zip in b %}{% endfor %}{{ z‸", "zone")
	p.wantNames(template, "{{ ansible_facts.os_f‸", "os_family")
	p.wantNames("inventory/hosts.ini", `other="{{ http_s‸`, "http_scheme")
}

func TestCompletionNowhereElse(t *testing.T) {
	p := open(t, shop)
	for _, typed := range []string{
		"- name: http_s‸",
		"- http_s‸",
		"- ping:\n  when: a\n  http_s‸",
		"- name: \"{{ a }} http_s‸",
		"# {{ http_s‸",
		"- name: a # {{ http_s‸",
		"- name: !unsafe \"{{ http_s‸",
		"- name: \"{{ a | http_s‸",
		"- name: \"{{ a.http_s‸",
		"- name: \"{{ a().http_s‸",
		"- name: \"{{ 'a http_s‸",
		"- ping:\n  when: a is not http_s‸",
		"- ping:\n  when: a http_s‸",
		"- ping:\n  vars:\n    when: http_s‸",
	} {
		p.wantNames(tasks, typed, "")
	}
	for _, typed := range []string{
		"http_s‸", "{# {{ http_s‸", "{% raw %}{{ http_s‸", "{% for http_s‸", "{% http_s‸",
	} {
		p.wantNames(template, typed, "")
	}
	p.wantNames(defaults, "when: http_s‸", "")
}

func TestCompletionPutsTheNearestFirst(t *testing.T) {
	open(t, shop).wantNames(tasks, `  name: "{{ htt‸`, "http_own http_port http_url http_scheme")
}

func TestCompletionInArgo(t *testing.T) {
	p := open(t, workflow)
	p.wantNames("flow.yaml", `        workingDir: "{{inputs.parameters.‸`, "inputs.parameters.word")
	p.wantNames("flow.yaml", `        args: ["{{workflow.parameters.d‸`, "workflow.parameters.dry-run")
	p.wantNames("flow.yaml", `        args: ["{{= 1 + workflow.parameters.s‸ }}"]`, "workflow.parameters.size")
	p.wantNames("flow.yaml", `        args: ["{{= workflow.parameters.d‸ }}"]`, "")
	p.wantNames("flow.yaml", `        workingDir: inputs.‸`, "")
}
