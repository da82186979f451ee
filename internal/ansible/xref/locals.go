package xref

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// BoundIn lists the names that a site sets anywhere, and those that it hands to a template lookup.
func BoundIn(site *ansible.Site) []string {
	template := site.Template
	if template == nil || !site.HasStatement() && !site.MayLookUp() {
		return nil
	}
	var names []string
	ast.Walk(template, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Output:
			return site.MayLookUp()
		case *ast.Statement:
			names = appendSetBy(names, n)
			return site.MayLookUp()
		case *ast.Call:
			if name, _ := tree.Called(n); jinjanames.IsLookup(name) {
				names = appendHandedTo(names, n)
			}
		}
		return true
	})
	return names
}

func appendSetBy(names []string, statement *ast.Statement) []string {
	names = append(names, statement.Name)
	for _, target := range statement.Binds {
		if alias, ok := target.(*ast.Keyword); ok {
			names = append(names, alias.Name)
		}
		for _, name := range ast.All[*ast.Name](target) {
			names = append(names, name.Name)
		}
	}
	return names
}

func appendHandedTo(names []string, lookup *ast.Call) []string {
	for _, keyword := range ast.All[*ast.Keyword](lookup) {
		names = append(names, keyword.Name)
	}
	for _, given := range ast.All[*ast.Map](lookup) {
		for _, pair := range given.Pairs {
			key, _ := tree.Text(pair.Key)
			names = append(names, key)
		}
	}
	return names
}
