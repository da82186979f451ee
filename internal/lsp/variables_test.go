package lsp

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

const template = "roles/app/templates/app.conf.j2"

// places gives each location as its file, line and text.
func (c *client) places(method string, params object) string {
	c.t.Helper()
	var places []string
	for _, at := range call[[]location](c, method, params) {
		name := c.name(at.URI)
		places = append(places, fmt.Sprintf("%s:%d:%s", name, at.Range.Start.Line+1, c.within(name, at.Range)))
	}
	slices.Sort(places)
	return strings.Join(places, " ")
}

func (c *client) renaming(name, part, newName string) object {
	c.t.Helper()
	params := c.at(name, part)
	params["newName"] = newName
	return params
}

func TestHover(t *testing.T) {
	for _, e := range encodings {
		c := newClient(t, project)
		c.initialize(capabilities(e), c.dir)
		c.open(template)
		c.openWith("group_vars/web.yml", "listen_port: 9191\n")
		found := call[hoverResult](c, "textDocument/hover", c.at(template, "listen_port"))
		same(t, found.Contents.Kind, "markdown")
		contains(t, found.Contents.Value, "9191", "web", "80")
		same(t, found.Range, c.rangeOf(template, "listen_port"))
		same(t, call[any](c, "textDocument/hover", c.at(template, "😀")), nil)
	}
}

func TestCompletionOnAHalfTypedLine(t *testing.T) {
	c := start(t, project)
	c.open("site.yml")
	c.findings("site.yml")
	c.replace("site.yml", `listen_port }}"}`, "liste")
	params := c.at("site.yml", "liste")
	params["position"] = c.rangeOf("site.yml", "liste").End
	list := call[completionList](c, "textDocument/completion", params)
	same(t, list.IsIncomplete, true)
	items := list.Items
	at := slices.IndexFunc(items, func(item completionItem) bool { return item.Label == "listen_port" })
	if at < 0 {
		t.Fatalf("got %+v", items)
	}
	same(t, items[at].TextEdit, textEdit{Range: c.rangeOf("site.yml", "liste"), NewText: "listen_port"})
}

func TestDefinitionsAndReferences(t *testing.T) {
	const definitions = "group_vars/web.yml:1:listen_port roles/app/defaults/main.yml:1:listen_port"
	const reads = template + ":1:listen_port site.yml:4:listen_port"
	for _, e := range encodings {
		c := newClient(t, project)
		c.write("group_vars/web.yml", "\ufefflisten_port: 8080\r\n")
		c.initialize(capabilities(e), c.dir)
		c.open("site.yml")
		params := c.at("site.yml", "listen_port")
		same(t, c.places("textDocument/definition", params), definitions)
		same(t, c.places("textDocument/references", params), reads)
		params["context"] = object{"includeDeclaration": true}
		same(t, c.places("textDocument/references", params), definitions+" "+reads)
		same(t, call[any](c, "textDocument/definition", c.at("site.yml", "debug")), nil)
	}
}

func TestRename(t *testing.T) {
	for _, e := range encodings {
		c := newClient(t, project+"-- README.md --\nSet listen_port.\n")
		c.write("group_vars/web.yml", "\ufefflisten_port: 8080\r\n")
		c.initialize(capabilities(e), c.dir)
		c.open("site.yml")
		c.replace("site.yml", "  tasks:\n", "  tasks:\n    - debug: {var: listen_port}\n")
		prepared := call[prepareRenameResult](c, "textDocument/prepareRename", c.at("site.yml", "listen_port"))
		same(t, prepared, prepareRenameResult{Range: c.rangeOf("site.yml", "listen_port"), Placeholder: "listen_port"})

		// The server is not told of this file.
		c.write("host_vars/db1.yml", "listen_port: 1\n")
		texts := c.edited(call[*workspaceEdit](c, "textDocument/rename", c.renaming("site.yml", "listen_port", "app_port")))
		names := []string{"site.yml", template, "group_vars/web.yml", "host_vars/db1.yml", "roles/app/defaults/main.yml"}
		same(t, len(texts), len(names))
		for _, name := range names {
			same(t, texts[name], strings.ReplaceAll(c.text(name), "listen_port", "app_port"))
		}
		contains(t, c.received("window/showMessage"), "README.md:1")
	}
}

func TestRenameRefuses(t *testing.T) {
	c := start(t, project+"-- group_vars/db.yml --\n\ntaken: 1\n")
	c.open("site.yml")
	refusal := func(part, newName string) string {
		t.Helper()
		return c.refused(-32803, "textDocument/rename", c.renaming("site.yml", part, newName))
	}
	contains(t, refusal("listen_port", "taken"), "listen_port is not renamed", "db.yml:2:1")
	contains(t, refusal("listen_port", "no name"), "no name")
	contains(t, refusal("debug", "other"), "no Ansible variable here")

	c.openWith("group_vars/web.yml", "listen_port: [8080\n")
	contains(t, refusal("listen_port", "app_port"), "web.yml")
	c.close("group_vars/web.yml")

	c.write("roles/.varmigrate.yaml", "no-such-key: 1\n")
	contains(t, refusal("listen_port", "app_port"), "no-such-key")
	c.must(os.Remove(c.path("roles/.varmigrate.yaml")))

	c.write(template, "caf\xe9 {{ listen_port }}\n")
	contains(t, refusal("listen_port", "app_port"), "app.conf.j2 is not UTF-8")
	c.write(template, "one\rtwo\n{{ listen_port }}\n")
	contains(t, refusal("listen_port", "app_port"), "app.conf.j2 has a carriage return")
}

func TestWithoutAFolderOnlyOpenFilesAreRenamed(t *testing.T) {
	c := newClient(t, project)
	c.initialize(capabilities())
	c.open("site.yml")
	c.replace("site.yml", "  tasks:\n", "  vars: {own: 1, other: '{{ own }}'}\n  tasks:\n")
	contains(t, c.places("textDocument/definition", c.at("site.yml", "listen_port")), "group_vars/web.yml:1")
	refusal := c.refused(-32803, "textDocument/rename", c.renaming("site.yml", "listen_port", "app_port"))
	contains(t, refusal, "web.yml:1:1", "open the folder")
	texts := c.edited(call[*workspaceEdit](c, "textDocument/rename", c.renaming("site.yml", "own", "mine")))
	same(t, texts["site.yml"], strings.ReplaceAll(c.text("site.yml"), "own", "mine"))
}

func TestAFolderBehindALink(t *testing.T) {
	c := newClient(t, project)
	link := c.dir + " link"
	if err := os.Symlink(c.dir, link); err != nil {
		t.Skip(err)
	}
	c.dir = link
	c.initialize(capabilities(), link)
	c.open("site.yml")
	c.replace("site.yml", "- hosts", "\n- hosts")
	reads := c.places("textDocument/references", c.at("site.yml", "listen_port"))
	same(t, reads, template+":1:listen_port site.yml:5:listen_port")

	c.must(os.Symlink("site.yml", c.path("other.yml")))
	c.open("other.yml")
	c.replace("other.yml", "listen_port", "listen_prot")
	c.findings("other.yml", "undefined-variable")
	contains(t, c.findings("site.yml", "")[0].Message, "also open")
	c.close("other.yml")
	c.findings("site.yml")
}

func TestSecretsAreMasked(t *testing.T) {
	c := start(t, project+`-- group_vars/all.yml --
db_password: hunter2-first
db_url: "postgres://app:{{ db_password }}@db"
-- group_vars/db.yml --
db_password: hunter2-second
`)
	c.openWith("site.yml", `- hosts: all
  vars: {db_password: hunter2-third}
  tasks: [{debug: {msg: "{{ db_url }} {{ db_password }}"}}]
`)
	c.open("group_vars/db.yml")
	said, err := json.Marshal([]any{
		c.findings("group_vars/db.yml", "variable-precedence"),
		call[hoverResult](c, "textDocument/hover", c.at("site.yml", "db_url")),
		call[hoverResult](c, "textDocument/hover", c.at("site.yml", "db_password }}")),
		call[any](c, "textDocument/completion", c.at("site.yml", "_url")),
		c.refused(-32803, "textDocument/rename", c.renaming("site.yml", "db_url", "db_password")),
	})
	c.must(err)
	contains(t, string(said), "db_url", "db_password")
	if strings.Contains(string(said), "hunter2") {
		t.Errorf("a secret is in %s", said)
	}
}
