package roundtrip

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// isBare reports whether a condition is an expression, and not a template that gives one.
func (c *comparison) isBare(condition string) bool {
	_, err := c.before.project.Expression(condition)
	return err == nil && !strings.HasPrefix(strings.TrimSpace(condition), "{{")
}

func (c *comparison) compareConditions(at *yaml.Node, was, now string) {
	wasTree, _ := c.before.project.Expression(was) // it is bare
	nowTree, err := jinja.ParseExpression(now)
	// Before 2.19, a condition with a tag in one of its strings is rendered first.
	if err != nil || ansible.Templated(was) != ansible.Templated(now) || !c.Same(wasTree, nowTree, false) {
		c.differsInTag(at, 0, comesBackAs(now))
	}
}

// A template is a text with its tree, which is nil if it does not parse.
type template struct {
	text string
	tree *ast.Template
}

func (c *comparison) parseValues(was, now string) (wasTemplate, nowTemplate template) {
	wasTree, _ := c.before.project.Template(was)
	nowTree, _ := c.before.project.Template(now)
	return template{was, wasTree}, template{now, nowTree}
}

func (c *comparison) compareValues(at *yaml.Node, was, now string, how use) {
	wasTemplate, nowTemplate := c.parseValues(was, now)
	c.compareTemplates(at, wasTemplate, nowTemplate, how)
}

func (c *comparison) compareTemplateFile(was, now string) {
	var wasTree *ast.Template
	if sites := c.sites[c.file]; len(sites) == 1 && sites[0].Text == was {
		wasTree = sites[0].Template
	} else {
		wasTree, _ = jinja.ParseTemplate(was, jinja.Options{})
	}
	nowTree, _ := jinja.ParseTemplate(now, jinja.Options{})
	c.compareTemplates(nil, template{was, wasTree}, template{now, nowTree}, asArgument)
}

// compareAccumulations compares the values of a set_fact that adds to a variable which is sure to be defined. A default
// of that variable does nothing.
func (c *comparison) compareAccumulations(name string, was, now *yaml.Node) {
	wasTemplate, nowTemplate := c.parseValues(was.Value, now.Value)
	wasTag := wasTemplate.onlyOutput()
	nowTag := nowTemplate.onlyOutput()
	withoutDefault := func(n ast.Node) ast.Node {
		if filter, ok := n.(*ast.Filter); ok && c.Builtin(filter.Name) == "default" && len(filter.Args) == 1 {
			if subject, ok := filter.X.(*ast.Name); ok && subject.Name == name {
				return subject
			}
		}
		return nil
	}
	if wasTag == nil || nowTag == nil || was.Tag != now.Tag ||
		!c.Same(tree.Replace(wasTag.X, withoutDefault), tree.Replace(nowTag.X, withoutDefault), true) {
		c.compareData(was, now, asArgument)
	}
}

func (t template) onlyOutput() *ast.Output {
	if t.tree == nil || len(t.tree.Parts) != 1 {
		return nil
	}
	output, _ := t.tree.Parts[0].(*ast.Output)
	return output
}

// pieces lists the texts, comments and tags of a template in order. The keywords among them fix its blocks.
func (t template) pieces() []ast.Node {
	var pieces []ast.Node
	ast.Walk(t.tree, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.Template, *ast.Block:
			return true
		}
		pieces = append(pieces, n)
		return false
	})
	return pieces
}

func (c *comparison) compareTemplates(at *yaml.Node, was, now template, how use) {
	if was.tree == nil || now.tree == nil {
		c.differs(at, "Jinja cannot parse what comes back")
		return
	}
	wasPieces := was.pieces()
	nowPieces := now.pieces()
	if len(wasPieces) != len(nowPieces) {
		c.differs(at, "it comes back with other tags, or other text around them")
		return
	}
	tag := -1
	for i, piece := range wasPieces {
		hasExpression := hasExpression(piece)
		if hasExpression {
			tag++
		}
		switch written := nowPieces[i].Range().In(now.text); {
		case written == piece.Range().In(was.text) || c.samePiece(piece, nowPieces[i], how):
		case hasExpression:
			c.differsInTag(at, tag, comesBackAs(written))
		default:
			c.differs(at, "the text around its tags comes back otherwise")
		}
	}
}

func hasExpression(piece ast.Node) bool {
	switch piece := piece.(type) {
	case *ast.Output:
		return true
	case *ast.Statement:
		return len(piece.Exprs) > 0
	}
	return false
}

// samePiece compares two pieces that are spelt differently.
func (c *comparison) samePiece(was, now ast.Node, how use) bool {
	switch was := was.(type) {
	case *ast.Output:
		now, ok := now.(*ast.Output)
		return ok && was.Marks == now.Marks && c.Same(was.X, now.X, how != asVariable)
	case *ast.Statement:
		now, ok := now.(*ast.Statement)
		same := func(was, now ast.Node) bool { return c.Same(was, now, false) }
		return ok && was.Marks == now.Marks && was.Keyword == now.Keyword && was.Name == now.Name &&
			slices.Equal(was.Options, now.Options) &&
			slices.EqualFunc(was.Binds, now.Binds, same) && slices.EqualFunc(was.Exprs, now.Exprs, same)
	}
	return false
}
