package compile

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
)

// checkMissingSign finds a scoped name in Jinja, as in {{ Play.port | default(80) }}, where it would be undefined.
// Stock Ansible may have a variable called Host, so the name after the scope must be one that the project knows.
func (c *compiler) checkMissingSign(read *reach.Read) {
	scope, isScope := scoped.ScopeNamed(read.Name)
	if !isScope || read.Chain != nil || read.Fixed || read.MaybeLocal || len(c.Definitions[read.Name]) > 0 {
		return
	}
	if read.Name != string(scope) && !c.Project.Settings.ShortScopes {
		return
	}
	for _, member := range ast.All[*ast.Member](read.Root) {
		known := len(c.Definitions[member.Name]) > 0 || facts.IsMagic(member.Name) || scoped.IsHostFacts(member)
		if member.X == read.Node && known {
			c.failAt(read.Site, member.Span, "Jinja has no scopes; write {{= … }} to read %s.%s", read.Name, member.Name)
		}
	}
}
