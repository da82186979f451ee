package projects

import "fmt"

// OutVariable names the folder that a project of [GenerateWriting] writes into. A run overrides it.
const OutVariable = "out"

const writingPlay = `- hosts: h1
  gather_facts: false
  serial: 1
  roles:
    - role: writer
      vars: {port: %d}
    - role: reporter
`

const writingTasks = `- name: render
  template:
    src: app.conf.j2
    dest: "{{ out }}/app.conf"
    mode: "0640"
  notify: reload
- name: place
  copy:
    src: motd
    dest: "{{ out }}/motd"
    mode: preserve
  when: with_motd
- name: tell
  debug:
    msg: {probe: told, value: "{{ user | shout }} {{ lookup('file', 'token.txt') }} {{ item }}"}
  loop: [v901, v902]
  tags: [always]
- name: may fail
  fail:
  ignore_errors: true
`

const writingTemplate = `{# Managed by Ansible #}
user {{ user }} v903
{% if secure %}
listen {{ port }} v904
{% else %}
listen plain v905
{% endif %}
{% if lookup('env', 'HOME') %}
home v906
{% endif %}
{% for peer in peers %}
{% include 'peer.j2' %}
{% endfor %}
`

const writingFilter = `class FilterModule:
    def filters(self):
        return {"shout": lambda text: text.upper() + "v907"}
`

// GenerateWriting returns the project of a seed with one more play, which renders a template, copies a file, notifies
// a handler and calls a filter plugin.
func GenerateWriting(seed uint64) Project {
	g := newGenerator(seed)
	g.project()
	g.Files[Playbook] += fmt.Sprintf(writingPlay, 1000+g.random.IntN(9000))
	g.write("roles/writer/defaults/main.yml", lines{
		OutVariable + ": out",
		"user: " + g.unique("v"),
		"secure: " + g.pick("true", "false"),
		"with_motd: " + g.pick("true", "true", "false"),
		"peers: [" + g.unique("v") + ", " + g.unique("v") + "]",
	})
	g.Files["roles/writer/tasks/main.yml"] = writingTasks
	g.Files["roles/writer/handlers/main.yml"] = "- name: reload\n  debug:\n    msg: {probe: reloaded, value: v908}\n"
	g.Files["roles/writer/templates/app.conf.j2"] = writingTemplate
	g.Files["roles/writer/templates/peer.j2"] = "peer {{ peer }} v909\n"
	g.Files["roles/writer/files/motd"] = "Welcome v910\n"
	g.Files["roles/writer/files/token.txt"] = "v911\n"
	g.Files["roles/reporter/tasks/main.yml"] = "- name: report\n  debug:\n    msg: {probe: reported, value: v912}\n"
	g.Files["filter_plugins/loud.py"] = writingFilter
	return g.Project
}
