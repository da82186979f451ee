package ast

type (
	// Template is text with tags in it.
	Template struct {
		Span
		Parts []Node
	}

	// Text is the literal part of a [Template]. Value is as written, before any trimming by the tags beside it.
	Text struct {
		Span
		Value string
	}

	// Tag is a fasttemplate tag. Its span includes the delimiters.
	Tag struct {
		Span
		Body string // all that is between the delimiters, untrimmed
	}

	// Output is Jinja's {{ X }}.
	Output struct {
		Span
		Marks
		X Node
	}

	// Comment is Jinja's {# #}.
	Comment struct {
		Span
		Marks
	}

	// Statement is one {% %} tag of Jinja. The keyword says what its lists hold:
	//
	//	for         the target; what is looped over, then the loop's filter if any
	//	set         the target; the value, or for a block its filters if any
	//	with        the targets; a value for each
	//	macro, call the parameters; the defaults of the last ones, then for call the call
	//	import      the alias; the template
	//	from        each name, as a [Keyword] alias=name if it has one; the template
	Statement struct {
		Span
		Marks
		Keyword string
		Name    string   // of a macro or block
		Binds   []Node   // the names that it defines
		Exprs   []Node   // the expressions that it evaluates
		Options []string // words such as recursive and "with context"
	}

	// Block is a statement with a body, from its first tag to its last.
	Block struct {
		Span
		Clauses []Clause // one, and one more for each elif or else
		End     *Statement
	}
)

// A Clause is a tag of a [Block] and what follows it up to the next.
type Clause struct {
	Tag  *Statement
	Body []Node
}

// Marks are the signs just inside a tag's delimiters.
type Marks struct {
	Left, Right byte // - or + for whitespace control, or 0
	Expr        bool // the tag has the sign =, so its expressions are expr
}
