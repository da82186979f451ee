package tojinja

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// A Style says where an expression will stand.
type Style struct {
	DoubleQuotes bool
	// RawStrings is for an output tag in a YAML value, where Ansible takes a backslash in a string for itself.
	RawStrings bool
	// Unconditional is for the places in if and for that take no inline if.
	Unconditional bool
}

// How tightly Jinja's forms bind.
const (
	conditionalLevel = iota
	orLevel
	andLevel
	notLevel
	// A test binds as a filter does, but would take a following word for its argument.
	testLevel
	compareLevel
	addLevel
	concatLevel
	multiplyLevel
	powerLevel
	signLevel
	filterLevel
	postfixLevel
)

var operators = map[ast.Op]struct {
	token string
	level int
}{
	ast.Or:           {"or", orLevel},
	ast.And:          {"and", andLevel},
	ast.Not:          {"not ", notLevel},
	ast.Equal:        {"==", compareLevel},
	ast.NotEqual:     {"!=", compareLevel},
	ast.In:           {"in", compareLevel},
	ast.NotIn:        {"not in", compareLevel},
	ast.Less:         {"<", compareLevel},
	ast.LessEqual:    {"<=", compareLevel},
	ast.Greater:      {">", compareLevel},
	ast.GreaterEqual: {">=", compareLevel},
	ast.Add:          {"+", addLevel},
	ast.Subtract:     {"-", addLevel},
	ast.Concat:       {"~", concatLevel},
	ast.Multiply:     {"*", multiplyLevel},
	ast.Divide:       {"/", multiplyLevel},
	ast.FloorDivide:  {"//", multiplyLevel},
	ast.Modulo:       {"%", multiplyLevel},
	ast.Power:        {"**", powerLevel},
	ast.Negate:       {"-", signLevel},
	ast.Plus:         {"+", signLevel},
}

func levelOf(n ast.Node) int {
	switch n := n.(type) {
	case *ast.Conditional:
		return conditionalLevel
	case *ast.Binary:
		return operators[n.Op].level
	case *ast.Unary:
		return operators[n.Op].level
	case *ast.Chain:
		return compareLevel
	case *ast.Test:
		return testLevel
	case *ast.Filter:
		return filterLevel
	case *ast.Int, *ast.Float:
		if strings.HasPrefix(toexpr.Print(n, toexpr.Style{}), "-") {
			return signLevel
		}
	}
	return postfixLevel
}

// Print writes a tree that [Convert] gave, or that was parsed from Jinja.
func Print(n ast.Node, style Style) string {
	if style.Unconditional {
		return style.print(n, orLevel)
	}
	return style.print(n, conditionalLevel)
}

func (s Style) print(n ast.Node, atLeast int) string {
	if levelOf(n) < atLeast {
		return "(" + s.print(n, conditionalLevel) + ")"
	}
	switch n := n.(type) {
	case *ast.Conditional:
		text := s.print(n.Then, compareLevel) + " if " + s.print(n.Cond, orLevel)
		if n.Else != nil {
			text += " else " + s.print(n.Else, conditionalLevel)
		}
		return text
	case *ast.Binary:
		operator := operators[n.Op]
		left := operator.level
		if left == compareLevel {
			left++
		}
		return s.print(n.Left, left) + " " + operator.token + " " + s.print(n.Right, operator.level+1)
	case *ast.Chain:
		text := s.print(n.Operands[0], addLevel)
		for i, op := range n.Ops {
			text += " " + operators[op].token + " " + s.print(n.Operands[i+1], addLevel)
		}
		return text
	case *ast.Unary:
		if n.Op == ast.Not {
			return "not " + s.print(n.X, notLevel)
		}
		return operators[n.Op].token + s.print(n.X, postfixLevel)
	case *ast.Filter:
		return s.print(n.X, filterLevel) + " | " + n.Name + s.optionalArguments(n.Args)
	case *ast.Test:
		verb := " is "
		if n.Negated {
			verb = " is not "
		}
		return s.print(n.X, filterLevel) + verb + n.Name + s.optionalArguments(n.Args)
	}
	return s.operand(n)
}

func (s Style) operand(n ast.Node) string {
	switch n := n.(type) {
	case nil:
		return ""
	case *ast.Nil:
		return "none"
	case *ast.String:
		return s.quote(n.Value)
	case *ast.Paren:
		if _, ok := n.X.(*ast.Tuple); ok {
			return s.operand(n.X)
		}
		return "(" + s.print(n.X, conditionalLevel) + ")"
	case *ast.Member:
		if _, isNumber := n.X.(*ast.Int); isNumber {
			return "(" + s.operand(n.X) + ")." + n.Name
		}
		return s.print(n.X, postfixLevel) + "." + n.Name
	case *ast.Index:
		return s.print(n.X, postfixLevel) + "[" + s.list(n.Key) + "]"
	case *ast.Slice:
		return s.print(
			n.X,
			postfixLevel,
		) + "[" + s.list(
			n.From,
		) + ":" + strings.TrimSuffix(s.list(n.To)+":"+s.list(n.Step), ":") + "]"
	case *ast.Call:
		return s.print(n.Func, postfixLevel) + "(" + s.list(n.Args...) + ")"
	case *ast.Keyword:
		return n.Name + "=" + s.list(n.Value)
	case *ast.Spread:
		if n.Keywords {
			return "**" + s.list(n.X)
		}
		return "*" + s.list(n.X)
	case *ast.List:
		return "[" + s.list(n.Items...) + "]"
	case *ast.Tuple:
		if len(n.Items) == 1 {
			return "(" + s.list(n.Items...) + ",)"
		}
		return "(" + s.list(n.Items...) + ")"
	case *ast.Map:
		var pairs []string
		for _, pair := range n.Pairs {
			pairs = append(pairs, s.list(pair.Key)+": "+s.list(pair.Value))
		}
		// Ansible counts the braces of a tag when it splits a module's arguments.
		text := strings.Join(pairs, ", ")
		if strings.HasSuffix(text, "}") {
			text += " "
		}
		return "{" + text + "}"
	}
	return toexpr.Print(n, toexpr.Style{}) // names, numbers and booleans are spelt alike
}

func (s Style) list(items ...ast.Node) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = s.print(item, conditionalLevel)
	}
	return strings.Join(texts, ", ")
}

func (s Style) optionalArguments(args []ast.Node) string {
	if len(args) == 0 {
		return ""
	}
	return "(" + s.list(args...) + ")"
}

func (s Style) quote(text string) string {
	mark := "'"
	other := `"`
	if s.DoubleQuotes {
		mark, other = other, mark
	}
	if strings.Contains(text, mark) && !strings.Contains(text, other) {
		mark, other = other, mark
	}
	if s.RawStrings {
		return rawQuote(text, mark, other)
	}
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case string(r) == mark || r == '\\':
			quoted.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			quoted.WriteRune(r)
		case strings.ContainsRune("\n\t\r", r):
			quoted.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		default:
			fmt.Fprintf(&quoted, `\U%08x`, r)
		}
	}
	return mark + quoted.String() + mark
}

// rawQuote spells a string where nothing can be escaped. Jinja joins literals that stand side by side.
func rawQuote(text, mark, other string) string {
	if before, after, ok := strings.Cut(text, "\r"); ok { // the lexer would make it a line feed
		return "(" + rawQuote(before, mark, other) + " ~ '%c' % 13 ~ " + rawQuote(after, mark, other) + ")"
	}
	if trimmed := strings.TrimRight(text, `\`); (len(text)-len(trimmed))%2 == 1 { // it would hide the closing quote
		return "(" + rawQuote(text[:len(text)-1], mark, other) + " ~ '%c' % 92)"
	}
	at := strings.Index(text, mark)
	if at < 0 {
		return mark + text + mark
	}
	first := rawQuote(text[:at], mark, other)
	rest := rawQuote(text[at:], other, mark)
	if strings.HasPrefix(first, "(") || strings.HasPrefix(rest, "(") {
		return "(" + first + " ~ " + rest + ")"
	}
	return first + " " + rest
}
