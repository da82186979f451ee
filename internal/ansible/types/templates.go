package types

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
)

// manyOutputs is the number of ways through a template above which they are not told apart.
const manyOutputs = 32

// An output is what one way through a template prints.
type output struct {
	// text joins all that is printed outside tags.
	text string
	// first is the first expression that is printed, and tags counts them.
	first ast.Node
	tags  int
	// startsWithTag is set if no text comes before first.
	startsWithTag bool
}

// longText is more than any text that spells a boolean. What follows it makes no difference to a type.
const longText = 16

func (o output) then(next output) output {
	if o.tags == 0 {
		o.first = next.first
		o.startsWithTag = o.text == "" && next.startsWithTag
	}
	if len(strings.TrimSpace(o.text)) < longText {
		o.text += next.text[:min(len(next.text), 4*longText)]
	}
	o.tags = min(o.tags+next.tags, 2)
	return o
}

func (p place) ofTemplate(template *ast.Template, written string) Type {
	if template == nil || ansible.Header(written) != "" {
		return unknown
	}
	s := &scope{place: p, template: template, text: written, references: p.index.Reader.AllInTemplate(template)}
	t := s.ofBody(template.Parts).with(Rendered)
	if t.kind.May(Number) {
		t.traits |= WasText
	}
	if t.Has(computedText) {
		t.traits |= MayHaveBeenBoolean
	}
	if t.Has(spellsLikePython) {
		t.traits = t.traits&^spellsLikePython | WasBoolean
	}
	return t
}

func (s *scope) ofBody(parts []ast.Node) Type {
	if len(parts) == 1 {
		if tag, ok := parts[0].(*ast.Output); ok {
			return s.of(tag.X)
		}
	}
	outputs := s.outputsOf(parts)
	if outputs == nil {
		return unknown
	}
	return unionOf(outputs, s.ofOutput)
}

func (s *scope) ofOutput(o output) Type {
	switch {
	case o.tags == 0 && o.text == "":
		return just(Empty | Null) // null from 2.19 on
	case o.tags == 1 && o.text == "":
		return s.of(o.first)
	case o.tags == 1 && strings.TrimSpace(o.text) == "":
		switch inner := s.of(o.first); {
		case inner.kind.May(Boolean):
			return just(Spelt).with(SpellsFalse | spellsOtherwise)
		case o.startsWithTag && inner.kind.May(List|Mapping|Unknown):
			return text.with(WasData)
		}
		return text
	case !o.startsWithTag && (strings.HasPrefix(o.text, "[") || strings.HasPrefix(o.text, "{")):
		return text.with(WasData)
	case o.tags > 0 && o.text != "":
		return writtenText
	case o.tags > 0:
		return text
	}
	trimmed := strings.TrimSpace(o.text)
	if t := ofString(trimmed); trimmed != o.text && t.kind == Spelt {
		return just(Spelt).with(t.traits&SpellsFalse | spellsOtherwise)
	}
	return ofString(o.text)
}

// outputsOf lists what some parts may print. It gives nil if that is not known.
func (s *scope) outputsOf(parts []ast.Node) []output {
	outputs := []output{{}}
	for _, part := range parts {
		switch part := part.(type) {
		case *ast.Text:
			outputs = followed(outputs, []output{{text: s.printed(part)}})
		case *ast.Output:
			outputs = followed(outputs, []output{{first: part.X, tags: 1, startsWithTag: true}})
		case *ast.Statement:
			if part.Keyword == "include" || part.Keyword == "extends" {
				return nil
			}
		case *ast.Block:
			outputs = followed(outputs, s.outputsOfBlock(part))
		}
		if outputs == nil {
			return nil
		}
	}
	return outputs
}

func (s *scope) outputsOfBlock(block *ast.Block) []output {
	keyword := block.Clauses[0].Tag.Keyword
	if keyword == "set" || keyword == "macro" {
		return []output{{}}
	}
	if keyword != "if" && keyword != "for" && keyword != "with" {
		return nil
	}
	var outputs []output
	for i, clause := range block.Clauses {
		body := s.outputsOf(clause.Body)
		if keyword == "for" && i == 0 {
			body = followed(body, append([]output{{}}, body...))
		}
		if body == nil {
			return nil
		}
		outputs = append(outputs, body...)
	}
	if keyword != "with" && block.Clauses[len(block.Clauses)-1].Tag.Keyword != "else" {
		outputs = append(outputs, output{})
	}
	return outputs
}

func followed(firsts, seconds []output) []output {
	var joined []output
	for _, first := range firsts {
		for _, second := range seconds {
			if both := first.then(second); !slices.Contains(joined, both) {
				joined = append(joined, both)
			}
			if len(joined) > manyOutputs {
				return nil
			}
		}
	}
	return joined
}

// printed gives what is left of a text by the tags beside it, under Ansible's trim_blocks.
func (s *scope) printed(part *ast.Text) string {
	value := part.Value
	before := s.text[:part.Start]
	after := s.text[part.End:]
	switch {
	case strings.HasSuffix(before, "-%}") || strings.HasSuffix(before, "-}}") || strings.HasSuffix(before, "-#}"):
		value = strings.TrimLeft(value, " \t\r\n")
	case strings.HasSuffix(before, "%}") && !strings.HasSuffix(before, "+%}") || strings.HasSuffix(before, "#}"):
		value = strings.TrimPrefix(value, "\n")
	}
	switch {
	case after == "":
		return strings.TrimSuffix(value, "\n")
	case len(after) > 2 && after[2] == '-':
		return strings.TrimRight(value, " \t\r\n")
	}
	return value
}
