// Package ast is the one tree that every dialect is parsed into.
//
// The tree records meaning, not spelling: govaluate's ^ is [BitXor] and expr's is [Power].
// It keeps the author's brackets, as [Paren], and the span of every node.
package ast

import "time"

// A Span is a half-open range of bytes in the parsed text.
// It is zero in a node that was built rather than parsed.
type Span struct{ Start, End int }

// Range returns the span. Embedding a Span makes a type a [Node].
func (s Span) Range() Span { return s }

// In returns the part of text that the span covers.
func (s Span) In(text string) string { return text[s.Start:s.End] }

// A Node is a pointer to one of the node types of this package.
type Node interface{ Range() Span }

type (
	// Nil is the null value. An operand that govaluate allows to be left out is a Nil with an empty span.
	Nil struct{ Span }

	// Bool is true or false.
	Bool struct {
		Span
		Value bool
	}

	// Int is an integer literal.
	Int struct {
		Span
		Value int64
	}

	// BigInt is an integer literal beyond 64 bits.
	BigInt struct {
		Span
		Digits string // as written, less any underscores
	}

	// Float is a floating-point literal. Every govaluate number is one.
	Float struct {
		Span
		Value float64
	}

	// String is a string literal, decoded.
	String struct {
		Span
		Value string
	}

	// Bytes is a byte string literal, decoded.
	Bytes struct {
		Span
		Value string
	}

	// Time is a string literal that govaluate reads as a date.
	Time struct {
		Span
		Text   string
		Layout string    // the layout of package time that Text fits
		Value  time.Time // in UTC where Text names no zone
	}

	// Name is a variable or a function.
	Name struct {
		Span
		Name string
	}

	// Element is expr's # inside a predicate, or one of its kin such as #index.
	Element struct {
		Span
		Name string
	}

	// Member is X.Name, or X?.Name.
	Member struct {
		Span
		X        Node
		Name     string
		Optional bool
	}

	// Index is X[Key], or X?.[Key].
	Index struct {
		Span
		X, Key   Node
		Optional bool
	}

	// Slice is X[From:To:Step]. Any but X may be nil.
	Slice struct {
		Span
		X, From, To, Step Node
		Optional          bool
	}

	// Call is Func(Args). Func is a [Member] when a method is called.
	Call struct {
		Span
		Func    Node
		Args    []Node
		Builtin bool // expr's ::f(), which no variable can hide
	}

	// Keyword is an argument that is passed by name.
	Keyword struct {
		Span
		Name  string
		Value Node
	}

	// Spread is the argument *X, or with Keywords **X.
	Spread struct {
		Span
		X        Node
		Keywords bool
	}

	// Filter is X | Name(Args) in Jinja or pongo2. X is nil where a statement supplies the text.
	Filter struct {
		Span
		X    Node
		Name string
		Args []Node
	}

	// Test is Jinja's X is Name(Args).
	Test struct {
		Span
		X       Node
		Name    string
		Args    []Node
		Negated bool
	}

	// Pipe is expr's X | f(args), which passes X as the first argument.
	Pipe struct {
		Span
		X    Node
		Call *Call
	}

	// Unary is a prefix operator and its operand.
	Unary struct {
		Span
		Op Op
		X  Node
	}

	// Binary is an infix operator and its operands.
	Binary struct {
		Span
		Op          Op
		Left, Right Node
	}

	// Chain is two or more comparisons that share operands, as in a < b <= c.
	Chain struct {
		Span
		Operands []Node
		Ops      []Op
	}

	// Conditional chooses between two values. Then is nil in expr's Cond ?: Else, and Else in Jinja's Then if Cond.
	Conditional struct {
		Span
		Cond, Then, Else Node
	}

	// Paren is a pair of brackets that the author wrote.
	Paren struct {
		Span
		X Node
	}

	// List is a list literal.
	List struct {
		Span
		Items []Node
	}

	// Tuple is values joined by commas. Its brackets, if any, are a [Paren] around it.
	Tuple struct {
		Span
		Items []Node
	}

	// Map is a mapping literal.
	Map struct {
		Span
		Pairs []Pair
	}

	// Let is expr's let Name = Value; Body.
	Let struct {
		Span
		Name        string
		Value, Body Node
	}

	// Sequence is expr's a; b, whose value is that of the last item.
	Sequence struct {
		Span
		Items []Node
	}
)

// A Pair is one entry of a [Map].
type Pair struct{ Key, Value Node }

// Unparen returns n without the brackets around it.
func Unparen(n Node) Node {
	for {
		paren, ok := n.(*Paren)
		if !ok {
			return n
		}
		n = paren.X
	}
}
