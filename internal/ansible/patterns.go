package ansible

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
)

// Templated reports whether a text has a tag.
func Templated(text string) bool {
	for {
		at := strings.IndexByte(text, '{')
		if at < 0 || at == len(text)-1 {
			return false
		}
		text = text[at+1:]
		if text[0] == '{' || text[0] == '%' || text[0] == '#' {
			return true
		}
	}
}

// Wildcard stands for a computed part in a pattern.
const Wildcard = "*"

// Pattern gives a name with a * for each part that is computed.
func (p *Project) Pattern(s Search, name string) string {
	if !strings.Contains(name, "{") {
		return name
	}
	template, err := p.Template(name)
	if err != nil {
		return Wildcard
	}
	var pattern strings.Builder
	for _, part := range template.Parts {
		switch part := part.(type) {
		case *ast.Text:
			pattern.WriteString(part.Value)
		case *ast.Output:
			pattern.WriteString(s.PatternOf(part.X))
		default:
			pattern.WriteString(Wildcard)
		}
	}
	return pattern.String()
}

// PatternOf is [Project.Pattern] for an expression, in Jinja or expr.
func (s Search) PatternOf(n ast.Node) string {
	name := ""
	switch n := ast.Unparen(n).(type) {
	case *ast.String:
		return n.Value
	case *ast.Binary:
		if n.Op == ast.Add || n.Op == ast.Concat {
			return s.PatternOf(n.Left) + s.PatternOf(n.Right)
		}
	case *ast.Call:
		if callee, ok := n.Func.(*ast.Name); ok && callee.Name == "str" && len(n.Args) == 1 {
			return s.PatternOf(n.Args[0])
		}
	case *ast.Name:
		name = n.Name
	case *ast.Member:
		name = n.Name
	}
	switch {
	case name == "role_path" && s.RoleDir != "":
		return s.RoleDir
	case name == "playbook_dir" && s.PlaybookDir != "":
		return s.PlaybookDir
	}
	return Wildcard
}
