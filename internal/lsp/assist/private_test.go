package assist_test

import (
	"os/exec"
	"testing"
)

func TestHoverMasksWhatGitIgnores(t *testing.T) {
	p := open(t, `
-- .gitignore --
/host_vars/
/local.yml
-- hosts.ini --
[web]
h1
h2
-- host_vars/h1.yml --
colour: mauve
shades: {mauve_key: 1}
broken: "{{ {}['mauve'] }}"
late: "mauve {{ ansible_hostname }}"
-- local.yml --
tone: mauve
-- group_vars/all.yml --
colour: red
loud: "{{ colour | upper }}"
keyed: "{{ {db_password: 1} }}"
db_password: mauve_and_more
sealed: !vault |
  $ANSIBLE_VAULT;1.1;AES256
  6162
-- site.yml --
- hosts: all
  vars:
    tone: grey
    own: "{{= lookup('vars_file', 'local.yml') }}"
  tasks:
    - debug:
        msg: "{{ colour }} {{ loud }} {{ shades }} {{ broken }} {{ late }} {{ sealed }} {{ keyed }}"
    - debug:
        msg: "{{= Play.own.tone }} {{ own }}"
    - debug:
        msg: "{{ colour | lower }} {{ built }}"
      vars: {colour: blue, built: "{{ item }}"}
      loop: ["{{ db_password }}"]
    - debug: {msg: "{{ open }}"}
      vars: {open: "{{ item }}"}
      loop: ["{{ 'green' }}"]
`)
	if out, err := exec.CommandContext(t.Context(), "git", "init", "-q").CombinedOutput(); err != nil {
		t.Skipf("there is no git: %v %s", err, out)
	}
	for _, name := range []string{"colour", "loud", "shades", "late", "keyed", "own", "built", "colour |"} {
		p.wantHover("site.yml", "{{ ‸"+name, "(masked)", "!mauve", "!MAUVE")
	}
	p.wantHover("site.yml", "{{ ‸open", `"green"`)
	p.wantHover("site.yml", "own.‸tone", "(masked)", "!mauve")
	p.wantHover("site.yml", "{{ ‸loud", "`h2`: `\"RED\"`")
	p.wantHover("site.yml", "{{ ‸broken", "the reason is private", "!mauve")
	p.wantHover("site.yml", "{{ ‸sealed", "not certain", "!6162")
}
