package lsp

import (
	"strings"
	"testing"
)

const withFacts = `- hosts: all
  tasks:
    - debug: {msg: "é😀 {{ ansible_os_family }}"}
    - debug: {msg: "{{ ansible_hostname }} {{ ansible_kernel }}"}
`

func (c *client) actions(name, part string, only ...string) []codeAction {
	c.t.Helper()
	return call[[]codeAction](c, "textDocument/codeAction", object{
		"textDocument": object{"uri": c.uri(name)},
		"range":        c.rangeOf(name, part),
		"context":      object{"diagnostics": []object{}, "only": only},
	})
}

func TestFixes(t *testing.T) {
	fixOne := strings.NewReplacer("ansible_os_family", "ansible_facts['os_family']").Replace
	fixOthers := strings.NewReplacer(
		"ansible_hostname", "ansible_facts['hostname']",
		"ansible_kernel", "ansible_facts['kernel']",
	).Replace
	for _, e := range encodings {
		for _, text := range []string{withFacts, "\ufeff" + strings.ReplaceAll(withFacts, "\n", "\r\n")} {
			c := newClient(t, project)
			c.initialize(capabilities(e), c.dir)
			c.openWith("site.yml", text)
			same(t, len(c.actions("site.yml", "hosts")), 0)
			same(t, len(c.actions("site.yml", "ansible_os_family", "refactor")), 0)
			same(t, len(c.actions("site.yml", "ansible_kernel", "quickfix")), 2)

			offered := c.actions("site.yml", "debug")
			if len(offered) != 2 {
				t.Fatalf("got %+v", offered)
			}
			same(t, offered[0].Kind, "quickfix")
			same(t, offered[0].Diagnostics[0].Range, c.rangeOf("site.yml", "ansible_os_family"))
			same(t, c.edited(offered[0].Edit)["site.yml"], fixOne(text))

			same(t, offered[1].Edit, nil)
			resolved := call[codeAction](c, "codeAction/resolve", offered[1])
			same(t, c.edited(resolved.Edit)["site.yml"], fixOthers(fixOne(text)))
			onSave := c.actions("site.yml", "hosts", "source.fixAll")
			same(t, c.edited(onSave[0].Edit)["site.yml"], fixOthers(fixOne(text)))
		}
	}
}

func TestFixesForAClientWithoutVersionsOrResolve(t *testing.T) {
	c := newClient(t, project)
	c.initialize(object{"textDocument": object{"codeAction": object{"codeActionLiteralSupport": object{}}}}, c.dir)
	c.openWith("site.yml", withFacts)
	all := c.actions("site.yml", "debug")[1]
	same(t, len(all.Edit.DocumentChanges), 0)
	c.retype("site.yml", c.edited(all.Edit)["site.yml"])
	c.findings("site.yml")
}
