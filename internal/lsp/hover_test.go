package lsp

import "testing"

func TestHoverDoesNotDescribeTheEarlierTextOfALine(t *testing.T) {
	c := start(t, project)
	c.open("site.yml")
	c.findings("site.yml")
	before := call[*hoverResult](c, "textDocument/hover", c.at("site.yml", `listen_port }}"}`))
	contains(t, before.Contents.Value, "`listen_port`")

	c.replace("site.yml", `listen_port }}"}`, "another_name | default(")
	same(t, call[*hoverResult](c, "textDocument/hover", c.at("site.yml", "another_name")), nil)
}
