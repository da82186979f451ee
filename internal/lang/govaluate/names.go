package govaluate

import (
	"strings"

	"github.com/expr-lang/expr/builtin"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// A Read is a variable, field, function or method that the host supplies.
type Read struct {
	Path []string
	// Likely are the kinds that the expression seems to expect of the value or result. It is empty if nothing shows.
	Likely Kinds
	Called bool
	Arity  int
	// Shifted is set if it is made unsigned, for which Go leaves the result of a negative number to the processor.
	Shifted bool
}

func isRead(n ast.Node) bool {
	switch ast.Unparen(n).(type) {
	case *ast.Name, *ast.Member:
		return true
	default:
		return false
	}
}

// PathOf lists the names of an accessor such as a.B.C. The node must be a name, or a chain of members on one.
func PathOf(n ast.Node) []string {
	if member, ok := n.(*ast.Member); ok {
		return append(PathOf(member.X), member.Name)
	}
	return []string{n.(*ast.Name).Name}
}

// keyOf tells the name [a.B] from the field a.B.
func keyOf(n ast.Node) string { return strings.Join(PathOf(ast.Unparen(n)), "\x00") }

func (t *translator) read(n ast.Node, u use, called bool) *Read {
	read := t.reads[keyOf(n)]
	if read == nil {
		read = &Read{Path: PathOf(n), Called: called}
		t.reads[keyOf(n)] = read
		t.outcome.Reads = append(t.outcome.Reads, read)
	}
	if read.Called != called {
		panic(
			&Untranslatable{
				Span:   n.Range(),
				Cause:  "one name is both called and read",
				Detail: "expr has one set of names for both",
			},
		)
	}
	for _, kinds := range []Kinds{u.need &^ Nil, u.likely &^ Nil} {
		if kinds != 0 && !kinds.may(Other) && (read.Likely == 0 || kinds&read.Likely == kinds) {
			read.Likely = kinds
		}
	}
	return read
}

func (t *translator) variable(n ast.Node, u use) term {
	t.read(n, u, false)
	if u.certain {
		t.learnt[keyOf(n)] |= Anything &^ u.need
	}
	kinds := t.kindsOf(n) & u.need
	if kinds == 0 {
		kinds = u.need
	}
	return term{node: access(PathOf(n)), kinds: kinds, bits: variableBits, opaque: true}
}

// access spells a path. A variable named like a builtin is read through $env, which works whether or not it is
// declared.
func access(path []string) ast.Node {
	var node ast.Node = &ast.Name{Name: path[0]}
	if _, isBuiltin := builtin.Index[path[0]]; isBuiltin || !toexpr.IsName(path[0]) {
		node = &ast.Index{X: &ast.Name{Name: "$env"}, Key: text(path[0])}
	}
	for _, field := range path[1:] {
		node = &ast.Member{X: node, Name: field}
	}
	return node
}

func (t *translator) call(n *ast.Call, u use) term {
	read := t.read(n.Func, u, true)
	read.Arity = len(n.Args)
	var args []ast.Node
	allText := true
	for _, arg := range n.Args {
		// A variable is passed as it is: [Function] and invoke make a float of it.
		x := t.term(arg, use{need: Anything, float: !t.kindsOf(arg).may(Other), signed: true, certain: u.certain})
		args = append(args, x.node)
		allText = allText && x.kinds == String
	}
	if len(read.Path) == 1 {
		var function ast.Node = &ast.Name{Name: read.Path[0]}
		if !toexpr.IsName(read.Path[0]) {
			function = &ast.Member{X: &ast.Name{Name: "$env"}, Name: read.Path[0]}
		}
		return term{node: &ast.Call{Func: function, Args: bare(args)}, kinds: u.need, opaque: true}
	}
	method := access(read.Path)
	if allText {
		return term{node: &ast.Call{Func: method, Args: bare(args)}, kinds: u.need, bits: variableBits, opaque: true}
	}
	return term{node: t.library("invoke", append([]ast.Node{method}, args...)...), kinds: u.need, opaque: true}
}
