package vars

import "github.com/varmigrate/varmigrate/internal/lang/render"

// RenderFile gives what the template module writes for a src. With nil secrets, nothing is marked as one.
func (c *Context) RenderFile(src string, _ TemplateOptions, _ Secrets) *Rendered {
	return c.RenderText(src, nil)
}

// RenderText is [Context.RenderFile] for the text of a YAML value.
func (c *Context) RenderText(text string, _ Secrets) *Rendered {
	return &Rendered{Parts: []render.Part{{Text: render.UnknownText(text), Mark: render.StandIn}}, Doubts: []string{"the text is not worked out"}}
}
