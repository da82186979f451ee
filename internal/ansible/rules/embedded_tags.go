package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// A part of a string is its text or one of its tags, as an operand.
type part struct {
	operand string
	kind    types.Kind
	// tag and sources are nil for text.
	tag     ast.Node
	sources *types.Sources
}

// embeddedParts reports whether a string holds a tag. It gives no parts if joining them might not give the same text.
func embeddedParts(site *ansibleSite, literal *ast.String) (parts []part, found bool) {
	if !strings.Contains(literal.Value, "{{") {
		return nil, false
	}
	template, err := site.project.Template(literal.Value)
	if err != nil {
		return nil, false
	}
	written := literal.In(site.Value)
	quote := written[:1]
	if written != quote+literal.Value+quote || strings.ContainsAny(written, "\\\n") {
		return nil, true
	}
	for _, n := range template.Parts {
		if text, ok := n.(*ast.Text); ok {
			parts = append(parts, part{operand: quote + text.Value + quote, kind: types.Text})
			continue
		}
		tag, isTag := n.(*ast.Output)
		if !isTag || tag.Marks != (ast.Marks{}) {
			return nil, true
		}
		inferrer := site.project.kinds
		next := part{
			tag.X.Range().In(literal.Value),
			inferrer.OfTag(site.Site, tag.X),
			tag.X,
			inferrer.SourcesOf(site.Site, tag.X),
		}
		if !tree.IsPlain(tag.X) || tree.SubjectOf(tag.X) != tag.X {
			next.operand = "(" + next.operand + ")"
		}
		parts = append(parts, next)
	}
	return parts, true
}

// joinParts gives the expression for the text of several parts. It fails if that would have to evaluate a tag twice.
func joinParts(parts []part) (joined string, ok bool) {
	var operands []string
	for _, p := range parts {
		switch {
		case !p.kind.May(types.Null | types.Unknown):
			operands = append(operands, p.operand)
		case tree.IsPlain(p.tag) && !variesByRead(p.sources):
			// A template prints nothing for null, and ~ prints None.
			empty := strings.Repeat(quoteAmong(parts), 2)
			operands = append(operands, "("+empty+" if "+p.operand+" is none else "+p.operand+")")
		default:
			return "", false
		}
	}
	return strings.Join(operands, " ~ "), true
}

// quoteAmong returns the quote mark that the texts among some parts are written with.
func quoteAmong(parts []part) string {
	if at := slices.IndexFunc(parts, func(p part) bool { return p.tag == nil }); at >= 0 {
		return parts[at].operand[:1]
	}
	return "'"
}

// variesByRead reports whether a value may be another each time that it is read. A variable is evaluated anew at each
// read.
func variesByRead(sources *types.Sources) bool {
	return sources.HasCall("random", "shuffle", "now", "lookup", "query", "q", "password_hash")
}
