package vars

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/render"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func (w *World) templateRules() render.Rules {
	return render.Rules{Release: w.Release, NativeJinja: w.Config.NativeJinja}
}

// isTemplate reports whether Ansible renders a value.
func isTemplate(text string) bool { return ansible.Templated(text) || ansible.Header(text) != "" }

// parseValue parses a value that [isTemplate].
func (w *World) parseValue(text string) (*ast.Template, error) {
	if ansible.Header(text) != "" {
		unknown("a #jinja2: header is not worked out here")
	}
	return w.Project.Template(text)
}

// template evaluates a value, which was parsed from text.
func (e environment) template(template *ast.Template, _ string) any {
	value := e.world.renderer.Template(template, e)
	if e.world.Release.Has(release.NativeValues) {
		return value
	}
	if output, ok := scoped.WholeTag(template); ok {
		if _, lone := output.X.(*ast.Name); lone {
			return value
		}
	}
	switch value.(type) {
	case int, float64:
		return jinja.Str(value)
	case nil:
		return ""
	}
	return value
}

// asFact gives a value as set_fact stores it. Before native values, it took four words for booleans.
func (c *Context) asFact(value any) any {
	text, isText := value.(string)
	if !isText || c.world.Release.Has(release.NativeValues) || c.world.Config.NativeJinja {
		return value
	}
	switch strings.ToLower(text) {
	case "true", "yes":
		return true
	case "false", "no":
		return false
	}
	return value
}

// templatedCondition evaluates a condition that has tags in it.
func (c *Context) templatedCondition(text string) any { return c.valueOf(varfile.String(text), nil) }
