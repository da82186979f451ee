package tojinja

import (
	"cmp"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
	"github.com/varmigrate/varmigrate/parse/jinja"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// A Style says where an expression will stand.
type Style struct {
	DoubleQuotes bool
	// RawStrings is for an output tag in a YAML value, where Ansible takes a backslash in a string for itself.
	RawStrings bool
	// Unconditional is for the places in if and for that take no inline if.
	Unconditional bool

	// Source is the text that [ConvertAsWritten] was given. With it, the expression is laid out as it is there, and
	// DoubleQuotes is only for the strings that it does not have.
	Source layout.Text
	// InSingleQuotes and Unquoted describe the YAML scalar. They choose the quotes for a raw string or a bare key.
	InSingleQuotes, Unquoted bool

	// bar stands before a filter that was a call.
	bar string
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
	ast.Not:          {"not", notLevel},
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
	case *unwrapped:
		return levelOf(n.X)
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
	style.bar = style.usualBar(n)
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
	case *unwrapped:
		return s.print(n.X, atLeast)
	case *ast.Conditional:
		return s.conditional(n)
	case *ast.Binary:
		operator := operators[n.Op]
		left := operator.level
		if left == compareLevel {
			left++
		}
		return s.print(n.Left, left) + s.Source.Infix(n.Left, operator.token, n.Right) + s.print(n.Right, operator.level+1)
	case *ast.Chain:
		text := s.print(n.Operands[0], addLevel)
		for i, op := range n.Ops {
			text += s.Source.Infix(n.Operands[i], operators[op].token, n.Operands[i+1]) + s.print(n.Operands[i+1], addLevel)
		}
		return text
	case *ast.Unary:
		return s.unary(n)
	case *ast.Filter:
		return s.filter(n)
	case *ast.Test:
		verb := "is "
		if n.Negated {
			verb = "is not "
		}
		return s.print(
			n.X,
			filterLevel,
		) + cmp.Or(
			s.breakBeside(n, n.X),
			" ",
		) + verb + n.Name + s.optionalArguments(
			n,
			n.Args,
		)
	}
	return s.operand(n)
}

func (s Style) conditional(n *ast.Conditional) string {
	thenLevel := compareLevel
	if s.Source.Has(n) && !endsInTest(n.Then) {
		thenLevel = orLevel
	}
	ifWord, elseWord := s.Source.Choice(n, "if", "else")
	text := s.print(n.Then, thenLevel) + ifWord + s.print(n.Cond, orLevel)
	if n.Else != nil {
		text += elseWord + s.print(n.Else, conditionalLevel)
	}
	return text
}

// endsInTest reports whether n ends in a test without arguments, which would take a following if for one.
func endsInTest(n ast.Node) bool {
	switch n := n.(type) {
	case *unwrapped:
		return endsInTest(n.X)
	case *ast.Binary:
		return endsInTest(n.Right)
	case *ast.Unary:
		return endsInTest(n.X)
	case *ast.Test:
		return len(n.Args) == 0
	}
	return false
}

func (s Style) unary(n *ast.Unary) string {
	gap := s.Source.Leading(n, n.X)
	if n.Op != ast.Not {
		return operators[n.Op].token + gap + s.print(n.X, postfixLevel)
	}
	if _, bracketed := n.X.(*ast.Paren); !bracketed || s.Source.FirstWord(n) != "not" {
		gap = cmp.Or(gap, " ")
	}
	return "not" + gap + s.print(n.X, notLevel)
}

func (s Style) filter(n *ast.Filter) string {
	subjectLevel := filterLevel
	name := n.Name
	bar := s.bar
	if stage, ok := s.Source.StageOf(n, n.X); ok {
		bar = stage.Before + "|" + stage.After
		if _, isTest := n.X.(*ast.Test); isTest {
			subjectLevel = testLevel
		}
		if name == "default" && s.Source.FirstWord(stage) == jinjanames.ShortDefault {
			name = jinjanames.ShortDefault
		}
	} else if gap := s.breakBeside(n, n.X); gap != "" {
		bar = gap + "| "
	}
	if n.Name == "default" && len(n.Args) == 0 && s.Source.Has(n) { // as everyone writes it
		name += "()"
	}
	return s.print(n.X, subjectLevel) + bar + name + s.optionalArguments(n, n.Args)
}

// breakBeside returns the line break on either side of the subject of a call, or "".
func (s Style) breakBeside(call, subject ast.Node) string {
	if !s.Source.Has(subject) || subject.Range().End >= call.Range().End {
		return ""
	}
	return layout.BreakOr(s.Source.Trailing(call, subject), layout.BreakOr(s.Source.Leading(call, subject), ""))
}

// usualBar has no spaces if the first pipe of the source has none.
func (s Style) usualBar(root ast.Node) string {
	if strings.Contains(s.Source.Of(root), "|") {
		for _, filter := range ast.All[*ast.Filter](root) {
			if stage, ok := s.Source.StageOf(filter, filter.X); ok && stage.Before+stage.After == "" {
				return "|"
			} else if ok {
				break
			}
		}
	}
	return " | "
}

func (s Style) operand(n ast.Node) string {
	switch n := n.(type) {
	case nil:
		return ""
	case *ast.Name:
		return n.Name
	case *ast.Nil:
		return "none"
	case *ast.String:
		return s.text(n)
	case *ast.Int, *ast.Float:
		return s.number(n)
	case *ast.BigInt:
		return n.Digits
	case *ast.Paren:
		if _, ok := n.X.(*ast.Tuple); ok {
			return s.operand(n.X)
		}
		return "(" + s.within(n, n.X) + ")"
	case *ast.Member:
		if _, isNumber := n.X.(*ast.Int); isNumber {
			return "(" + s.operand(n.X) + ")." + n.Name
		}
		return s.receiver(n, n.X) + "." + n.Name
	case *ast.Index:
		return s.receiver(n, n.X) + "[" + s.within(n, n.Key) + "]"
	case *ast.Slice:
		bounds := s.item(n.From) + ":" + strings.TrimSuffix(s.item(n.To)+":"+s.item(n.Step), ":")
		return s.print(n.X, postfixLevel) + "[" + bounds + "]"
	case *ast.Call:
		return s.print(n.Func, postfixLevel) + s.arguments(n, n.Args)
	case *ast.Keyword:
		return n.Name + s.Source.Binding("=", "", n.Value) + s.item(n.Value)
	case *ast.Spread:
		if n.Keywords {
			return "**" + s.item(n.X)
		}
		return "*" + s.item(n.X)
	case *ast.List:
		return "[" + s.list(n, n.Items) + "]"
	case *ast.Tuple:
		if len(n.Items) == 1 {
			return "(" + s.item(n.Items[0]) + ",)"
		}
		return "(" + s.list(n, n.Items) + ")"
	case *ast.Map:
		return s.mapping(n)
	}
	return toexpr.Print(n, toexpr.Style{}) // booleans are spelt alike
}

// number keeps a spelling such as 0o644 or 1.50.
func (s Style) number(n ast.Node) string {
	usual := toexpr.Print(n, toexpr.Style{})
	if written := s.Source.Of(n); written != "" && written != usual {
		switch read, _ := jinja.ParseExpression(written); read.(type) {
		case *ast.Int, *ast.Float:
			if toexpr.Print(read, toexpr.Style{}) == usual {
				return written
			}
		}
	}
	return usual
}

func (s Style) item(n ast.Node) string { return s.print(n, conditionalLevel) }

// within prints all that stands between the brackets of n.
func (s Style) within(n, inner ast.Node) string {
	return s.Source.Leading(n, inner) + s.item(inner) + s.Source.Trailing(n, inner)
}

func (s Style) receiver(n, x ast.Node) string {
	return s.print(x, postfixLevel) + s.Source.Trailing(n, x)
}

func (s Style) list(n ast.Node, items []ast.Node) string {
	var text strings.Builder
	for i, item := range items {
		text.WriteString(s.Source.Separator(n, items, i))
		text.WriteString(s.item(item))
	}
	return text.String() + s.Source.Closing(n, items)
}

func (s Style) arguments(n ast.Node, args []ast.Node) string {
	return s.Source.BeforeArguments(n, args) + "(" + s.list(n, args) + ")"
}

func (s Style) optionalArguments(n ast.Node, args []ast.Node) string {
	if len(args) == 0 {
		return ""
	}
	return s.arguments(n, args)
}

func (s Style) mapping(n *ast.Map) string {
	var text strings.Builder
	entries := layout.Entries(n)
	for i, pair := range n.Pairs {
		text.WriteString(s.Source.Separator(n, entries, i))
		text.WriteString(s.item(pair.Key) + s.Source.Binding(":", " ", pair.Value) + s.item(pair.Value))
	}
	text.WriteString(s.Source.Closing(n, entries))
	// Ansible counts the braces of a tag when it splits a module's arguments.
	if strings.HasSuffix(text.String(), "}") && !strings.HasSuffix(s.Source.Of(n), "}}") {
		text.WriteString(" ")
	}
	return "{" + text.String() + "}"
}
