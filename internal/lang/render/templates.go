package render

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// These bound what one template may cost.
const (
	maxParts = 1_000_000
	maxText  = 16 << 20
	maxCalls = 100
)

// A frame holds the names that a template has set.
type frame struct {
	names  map[string]any
	parent *frame
}

func (f *frame) get(name string) (any, bool) {
	for ; f != nil; f = f.parent {
		if value, ok := f.names[name]; ok {
			return value, true
		}
	}
	return nil, false
}

func (f *frame) set(name string, value any) {
	if f.names == nil {
		f.names = map[string]any{}
	}
	f.names[name] = value
}

// A rendering is one evaluation of one template.
type rendering struct {
	*Renderer
	template     *ast.Template
	env          Environment
	out          []any
	parts, calls int
	// lastOutput is the tag that gave the last of out, or nil.
	lastOutput *ast.Output
}

// Template evaluates a template, which was parsed from source.
func (r *Renderer) Template(template *ast.Template, source string, env Environment) any {
	if r.references[template] == nil {
		r.references[template] = r.reader.InTemplate(template)
	}
	run := &rendering{Renderer: r, template: template, env: env}
	run.body(template.Parts, &frame{}, nil, nil)
	var result any
	if r.rules.Has(release.NativeValues) {
		result = run.nativeValue()
	} else {
		result = run.textValue(source)
	}
	if text, ok := result.(string); ok && len(template.Parts) > 0 {
		if last, ok := template.Parts[len(template.Parts)-1].(*ast.Text); ok {
			return text + strings.Repeat("\n", max(0, finalNewlines(last.Value)-finalNewlines(text)))
		}
	}
	return result
}

// nativeValue gives the result of a template. If that puts out one value and nothing else, the value keeps its type.
func (r *rendering) nativeValue() (result any) {
	switch len(r.out) {
	case 0:
	case 1:
		result = r.out[0]
	default:
		if err := jinja.Catch(func() { result = joined(r.out) }); err != nil {
			return undefinedOrPanic(err)
		}
	}
	return result
}

// undefinedOrPanic lets default catch a text that lacks one of its parts.
func undefinedOrPanic(err error) any {
	if undefined, ok := errors.AsType[*jinja.Undefined](err); ok {
		return undefined
	}
	panic(err)
}

func finalNewlines(text string) int { return len(text) - len(strings.TrimRight(text, "\n")) }

func joined(values []any) string {
	var text strings.Builder
	for _, value := range values {
		if value != nil {
			text.WriteString(jinja.Str(value))
		}
		if text.Len() > maxText {
			GiveUp("the text is longer than %d MiB", maxText>>20)
		}
	}
	return text.String()
}

func (r *rendering) evaluate(n ast.Node, marks ast.Marks, locals *frame) any {
	var references []scoped.Reference
	if marks.Expr {
		references = r.references[r.template][n]
	}
	return r.compile(n, marks.Expr, references).run(locals, r.env)
}

// body runs the parts between two tags. It returns break or continue if it met that.
func (r *rendering) body(parts []ast.Node, locals *frame, before, after ast.Node) (jump string) {
	for i, part := range parts {
		r.parts++
		if r.parts > maxParts {
			GiveUp("the template runs more than %d tags", maxParts)
		}
		switch part := part.(type) {
		case *ast.Text:
			left, right := before, after
			if i > 0 {
				left = parts[i-1]
			}
			if i+1 < len(parts) {
				right = parts[i+1]
			}
			if text := trimmed(part.Value, left, right); text != "" {
				r.out = append(r.out, text)
				r.lastOutput = nil
			}
		case *ast.Output:
			r.out = append(r.out, r.evaluate(part.X, part.Marks, locals))
			r.lastOutput = part
		case *ast.Statement:
			jump = r.statement(part, locals)
		case *ast.Block:
			jump = r.block(part, locals)
		}
		if jump != "" {
			return jump
		}
	}
	return ""
}

// trimmed gives a text as Jinja's lexer does: with line feeds for all line ends, and with the whitespace marks
// of the tags beside it and trim_blocks applied.
func trimmed(text string, left, right ast.Node) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if block, ok := left.(*ast.Block); ok {
		left = block.End
	}
	if block, ok := right.(*ast.Block); ok {
		right = block.Clauses[0].Tag
	}
	if right == nil {
		text = strings.TrimSuffix(text, "\n")
	} else if marksOf(right).Left == '-' {
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	}
	_, isOutput := left.(*ast.Output)
	statement, _ := left.(*ast.Statement)
	switch {
	case left == nil:
	case marksOf(left).Right == '-':
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	case !isOutput && marksOf(left).Right != '+' && (statement == nil || statement.Keyword != "raw"):
		text = strings.TrimPrefix(text, "\n")
	}
	return text
}

func marksOf(tag ast.Node) ast.Marks {
	switch tag := tag.(type) {
	case *ast.Output:
		return tag.Marks
	case *ast.Comment:
		return tag.Marks
	default:
		return tag.(*ast.Statement).Marks
	}
}

func (r *rendering) statement(s *ast.Statement, locals *frame) (jump string) {
	switch s.Keyword {
	case "set":
		assign(s.Binds[0], r.evaluate(s.Exprs[0], s.Marks, locals), locals)
	case "do":
		r.evaluate(s.Exprs[0], s.Marks, locals)
	case "break", "continue":
		return s.Keyword
	default:
		GiveUp("{%% %s %%} is not worked out here", s.Keyword)
	}
	return ""
}

func assign(target ast.Node, value any, locals *frame) {
	switch target := ast.Unparen(target).(type) {
	case *ast.Name:
		locals.set(target.Name, value)
	case *ast.Member:
		owner, _ := locals.get(target.X.(*ast.Name).Name)
		namespace, ok := owner.(*jinja.Mapping)
		if !ok {
			panic(errors.New("only a namespace object has attributes that can be set"))
		}
		namespace.Set(target.Name, value)
	case *ast.Tuple:
		items := jinja.Items(value)
		if len(items) != len(target.Items) {
			panic(fmt.Errorf("cannot unpack %d values into %d names", len(items), len(target.Items)))
		}
		for i, item := range items {
			assign(target.Items[i], item, locals)
		}
	}
}

func (r *rendering) clause(block *ast.Block, i int, locals *frame) (jump string) {
	next := block.End
	if i+1 < len(block.Clauses) {
		next = block.Clauses[i+1].Tag
	}
	return r.body(block.Clauses[i].Body, locals, block.Clauses[i].Tag, next)
}

// captured gives the body of a block as text.
func (r *rendering) captured(block *ast.Block, locals *frame) string {
	outer := r.out
	r.out = nil
	defer func() { r.out = outer }()
	r.clause(block, 0, locals)
	return joined(r.out)
}

func (r *rendering) block(block *ast.Block, locals *frame) (jump string) {
	tag := block.Clauses[0].Tag
	inner := &frame{parent: locals}
	switch tag.Keyword {
	case "if":
		for i, clause := range block.Clauses {
			if clause.Tag.Exprs == nil || jinja.Truth(r.evaluate(clause.Tag.Exprs[0], clause.Tag.Marks, locals)) {
				return r.clause(block, i, locals)
			}
		}
	case "for":
		r.loop(block, locals)
	case "raw", "with":
		for i, target := range tag.Binds {
			assign(target, r.evaluate(tag.Exprs[i], tag.Marks, locals), inner)
		}
		return r.clause(block, 0, inner)
	case "set", "filter":
		var value any = r.captured(block, inner)
		if tag.Exprs != nil {
			value = r.evaluate(withSubject(tag.Exprs[0], value.(string)), ast.Marks{}, locals)
		}
		if tag.Keyword == "set" {
			assign(tag.Binds[0], value, locals)
		} else {
			r.out = append(r.out, value)
			r.lastOutput = nil
		}
	case "macro":
		locals.set(tag.Name, r.macro(block, locals))
	default:
		GiveUp("{%% %s %%} is not worked out here", tag.Keyword)
	}
	return ""
}

func (r *rendering) loop(block *ast.Block, locals *frame) {
	tag := block.Clauses[0].Tag
	if slices.Contains(tag.Options, "recursive") {
		GiveUp("a recursive loop is not worked out here")
	}
	bound := func(item any) *frame {
		inner := &frame{parent: locals}
		assign(tag.Binds[0], item, inner)
		return inner
	}
	items := slices.DeleteFunc(
		slices.Clone(jinja.Items(r.noteOrderShown(r.evaluate(tag.Exprs[0], tag.Marks, locals)))),
		func(item any) bool {
			return len(tag.Exprs) > 1 && !jinja.Truth(r.evaluate(tag.Exprs[1], tag.Marks, bound(item)))
		},
	)
	for i, item := range items {
		inner := bound(item)
		inner.set("loop", loopState(items, i))
		r.parts++
		if r.clause(block, 0, inner) == "break" {
			break
		}
	}
	if len(items) == 0 && len(block.Clauses) > 1 {
		r.clause(block, 1, &frame{parent: locals})
	}
}

func loopState(items []any, i int) *jinja.Mapping {
	n := len(items)
	state := jinja.NewMapping(
		"index", i+1,
		"index0", i,
		"revindex", n-i,
		"revindex0", n-i-1,
		"first", i == 0,
		"last", i == n-1,
		"length", n,
		"depth", 1,
		"depth0", 0,
		"cycle", cycle(i),
		"changed", jinja.Callable(loopChanged),
	)
	if i > 0 {
		state.Set("previtem", items[i-1])
	}
	if i+1 < n {
		state.Set("nextitem", items[i+1])
	}
	return state
}

func loopChanged(*jinja.Call) any { panic(Unknown("loop.changed is not worked out here")) }

// cycle is loop.cycle in the round i.
func cycle(i int) jinja.Callable {
	return func(c *jinja.Call) any {
		choices := c.Rest(0)
		if len(choices) == 0 {
			panic(errors.New("loop.cycle needs at least one value"))
		}
		return choices[i%len(choices)]
	}
}

func (r *rendering) macro(block *ast.Block, locals *frame) jinja.Callable {
	tag := block.Clauses[0].Tag
	return func(c *jinja.Call) any {
		r.calls++
		if r.calls > maxCalls {
			GiveUp("macros are nested more than %d deep", maxCalls)
		}
		defer func() { r.calls-- }()
		inner := &frame{parent: locals}
		for i, parameter := range tag.Binds {
			name := parameter.(*ast.Name).Name
			var fallback any = &jinja.Undefined{Reason: "the parameter '" + name + "' was not given"}
			if at := i - len(tag.Binds) + len(tag.Exprs); at >= 0 {
				fallback = r.evaluate(tag.Exprs[at], tag.Marks, inner)
			}
			inner.set(name, c.Arg(i, name, fallback))
		}
		return r.captured(block, inner)
	}
}
