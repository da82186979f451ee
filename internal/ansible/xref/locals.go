package xref

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// BoundIn lists the names that a site sets anywhere, and those that it hands to a template lookup.
func BoundIn(site *ansible.Site) []string {
	template := site.Template
	if template == nil || !strings.Contains(site.Text, "{%") && !strings.Contains(site.Text, "(") {
		return nil
	}
	var names []string
	for _, statement := range ast.All[*ast.Statement](template) {
		names = append(names, statement.Name)
		for _, target := range statement.Binds {
			if alias, ok := target.(*ast.Keyword); ok {
				names = append(names, alias.Name)
			}
			for _, name := range ast.All[*ast.Name](target) {
				names = append(names, name.Name)
			}
		}
	}
	for _, call := range ast.All[*ast.Call](template) {
		if name, _ := tree.Called(call); jinjanames.IsLookup(name) {
			for _, keyword := range ast.All[*ast.Keyword](call) {
				names = append(names, keyword.Name)
			}
			for _, given := range ast.All[*ast.Map](call) {
				for _, pair := range given.Pairs {
					key, _ := tree.Text(pair.Key)
					names = append(names, key)
				}
			}
		}
	}
	return names
}
