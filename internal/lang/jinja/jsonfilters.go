package jinja

import "strings"

func init() {
	filters.add(table{
		"from_json": func(c *Call) any { return readJSON(mustString(c.Value)) },
		"to_json": func(c *Call) any {
			style := ansibleJSONStyle(c, c.Arg(-1, "indent", nil), c.Arg(-1, "sort_keys", false))
			if given := c.Arg(-1, "separators", nil); given != nil {
				separators := Items(given)
				if len(separators) != 2 {
					fail("expected two separators, got %d", len(separators))
				}
				style.comma = mustString(separators[0])
				style.colon = mustString(separators[1])
			}
			return style.format(c.Value)
		},
		"to_nice_json": func(c *Call) any {
			c.Arg(-1, "separators", nil) // Ansible ignores it
			style := ansibleJSONStyle(c, c.Arg(0, "indent", 4), c.Arg(1, "sort_keys", true))
			style.comma = ","
			return style.format(c.Value)
		},
		"tojson": func(c *Call) any {
			return htmlSafeJSON.Replace(indentedJSONStyle(c.Arg(0, "indent", nil)).format(c.Value))
		},
	})
}

var htmlSafeJSON = strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`)

func indentedJSONStyle(indent any) jsonStyle {
	style := jsonStyle{comma: ", ", colon: ": ", sorted: true, ascii: true}
	if indent != nil {
		style.comma = ","
		style.multiline = true
		style.indent = indentation(indent)
	}
	return style
}

func ansibleJSONStyle(c *Call, indent, sorted any) jsonStyle {
	// These two have had no effect since Ansible 2.19.
	c.Arg(-1, "vault_to_text", nil)
	c.Arg(-1, "preprocess_unsafe", nil)
	style := indentedJSONStyle(indent)
	style.textKeys = true
	style.sorted = Truth(sorted)
	style.ascii = Truth(c.Arg(-1, "ensure_ascii", true))
	return style
}
