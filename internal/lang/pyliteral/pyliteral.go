// Package pyliteral reads Python's literals as ast.literal_eval does. Ansible gives text a type with that.
package pyliteral

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// maxNesting is Python's own limit on open brackets.
const maxNesting = 200

const digits = `\d(?:_?\d)*`

var (
	floatToken = lazy.Regexp(strings.ReplaceAll(`^(?:(?:D\.(?:D)?|\.D)(?:[eE][-+]?D)?|D[eE][-+]?D)`, "D", digits))
	intToken   = lazy.Regexp(`^(?:0[xX](?:_?[[:xdigit:]])+|0[oO](?:_?[0-7])+|0[bB](?:_?[01])+|[1-9](?:_?\d)*|0(?:_?0)*)`)
	textToken  = lazy.Regexp(
		`^((?i:rb|br|[rub])?)(?:'''((?:\\.|[^\\])*?)'''|"""((?:\\.|[^\\])*?)"""|'((?:\\.|[^\\'\n])*)'|"((?:\\.|[^\\"\n])*)")`,
	)
	textEscape = lazy.Regexp(`\\(?:[0-7]{1,3}|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|.)`)
)

// A Dialect says which names are literals.
type Dialect int

// WithJSONNames takes true, false and null as well as Python's own names.
const (
	Python Dialect = iota
	WithJSONNames
)

// A Literal is a value in the form of YAML.
type Literal struct {
	Value *yaml.Node
	// Approximate is set if a tuple or set is given as a list, or bytes as a string.
	Approximate bool
}

// Parse reads a text that is one literal.
func Parse(text string, dialect Dialect) (Literal, bool) {
	if strings.TrimSpace(text) == "" || strings.HasPrefix(text, "#") {
		return Literal{}, false
	}
	p := &literalParser{rest: text, dialect: dialect}
	value := p.tuple("")
	return Literal{value, p.approximate}, !p.failed && p.at("")
}

type literalParser struct {
	rest    string
	dialect Dialect
	// depth counts the values that are being read. open counts their brackets, in which a line may end.
	depth, open         int
	failed, approximate bool
}

// at reports whether token comes next. The empty token is the end, where only blank lines and comments follow.
func (p *literalParser) at(token string) bool {
	p.rest = strings.TrimLeft(p.rest, " \t")
	if token == "" {
		return pastBlankLines(p.rest) == ""
	}
	if p.open > 0 {
		p.rest = pastBlankLines(p.rest)
	}
	return strings.HasPrefix(p.rest, token)
}

func pastBlankLines(text string) string {
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		if !strings.HasPrefix(text, "#") {
			return text
		}
		_, text, _ = strings.Cut(text, "\n")
	}
}

// takeName takes one of Python's names, or JSON's for it.
func (p *literalParser) takeName(python, json string) bool {
	return p.take(python) || p.dialect == WithJSONNames && p.take(json)
}

func plain(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

func (p *literalParser) take(token string) bool {
	found := p.at(token)
	if found {
		p.rest = p.rest[len(token):]
	}
	return found
}

func (p *literalParser) expect(token string) { p.failed = p.failed || !p.take(token) }

// tuple reads values up to end. One value without a comma is itself.
func (p *literalParser) tuple(end string) *yaml.Node {
	list, comma := p.list(end)
	if len(list.Content) == 1 && !comma {
		return list.Content[0]
	}
	p.approximate = true
	return list
}

func (p *literalParser) list(end string) (list *yaml.Node, comma bool) {
	list = &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Style: yaml.FlowStyle}
	for !p.failed && !p.at(end) {
		list.Content = append(list.Content, p.value())
		comma = p.take(",")
		if !comma {
			break
		}
	}
	p.expect(end)
	return list, comma
}

// braces reads a dictionary, or a set, which Ansible turns into a list.
func (p *literalParser) braces() *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Style: yaml.FlowStyle}
	for !p.failed && !p.at("}") {
		n.Content = append(n.Content, p.value())
		if len(n.Content) == 1 && !p.at(":") {
			n.Kind = yaml.SequenceNode
			n.Tag = "!!seq"
			p.approximate = true
		}
		if n.Kind == yaml.MappingNode {
			p.expect(":")
			n.Content = append(n.Content, p.value())
		}
		if !p.take(",") {
			break
		}
	}
	p.expect("}")
	return n
}

func (p *literalParser) value() *yaml.Node {
	p.depth++
	defer func() { p.depth-- }()
	if p.at("(") || p.at("[") || p.at("{") {
		p.open++
		defer func() { p.open-- }()
	}
	switch {
	case p.failed || p.depth > maxNesting:
		p.failed = true
		return nil
	case p.take("("):
		return p.tuple(")")
	case p.take("["):
		list, _ := p.list("]")
		return list
	case p.take("{"):
		return p.braces()
	case p.takeName("True", "true"):
		return plain("true")
	case p.takeName("False", "false"):
		return plain("false")
	case p.takeName("None", "null"):
		return plain("null")
	case textToken().MatchString(p.rest):
		return p.text()
	}
	return p.number()
}

func (p *literalParser) number() *yaml.Node {
	sign := ""
	if !p.take("+") && p.take("-") {
		sign = "-"
	}
	p.rest = strings.TrimLeft(p.rest, " \t")
	if token := floatToken().FindString(p.rest); token != "" {
		p.take(token)
		f, _ := strconv.ParseFloat(strings.ReplaceAll(token, "_", ""), 64) // too large is infinite, as in Python
		if math.IsInf(f, 0) {
			return plain(sign + ".inf")
		}
		// YAML 1.1 needs the point.
		mantissa, exponent, scientific := strings.Cut(strconv.FormatFloat(f, 'g', -1, 64), "e")
		if !strings.Contains(mantissa, ".") {
			mantissa += ".0"
		}
		if scientific {
			mantissa += "e" + exponent
		}
		return plain(sign + mantissa)
	}
	const maxDigits = 4300 // Python's limit
	token := intToken().FindString(p.rest)
	if token == "" || len(token) > maxDigits {
		p.failed = true
		return nil
	}
	p.take(token)
	n, _ := new(big.Int).SetString(sign+token, 0) // Go spells integers as Python does
	return plain(n.String())
}

// text reads strings that stand side by side, as one.
func (p *literalParser) text() *yaml.Node {
	var out strings.Builder
	for !p.at("") {
		if p.open > 0 {
			p.rest = pastBlankLines(p.rest)
		}
		match := textToken().FindStringSubmatch(p.rest)
		if match == nil {
			break
		}
		p.take(match[0])
		p.approximate = p.approximate || strings.ContainsAny(match[1], "bB")
		body := strings.Join(match[2:], "")
		if !strings.ContainsAny(match[1], "rR") {
			body = textEscape().ReplaceAllStringFunc(body, p.unescape)
		}
		out.WriteString(body)
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: out.String()}
}

func (p *literalParser) unescape(escape string) string {
	if code, err := strconv.ParseUint(escape[1:], 8, 16); err == nil {
		return string(rune(code))
	}
	if escape == `\'` || escape == `\"` {
		return escape[1:]
	}
	if char, _, _, err := strconv.UnquoteChar(escape, 0); err == nil {
		return string(char)
	}
	p.failed = p.failed || strings.ContainsAny(escape[1:2], "xuUN")
	return escape
}
