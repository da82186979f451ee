package render

import (
	"errors"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// These bound what one template may cost.
const (
	maxParts = 1_000_000
	maxText  = 16 << 20
	maxCalls = 100
)

// A rendering is one evaluation of one template.
type rendering struct {
	*Renderer
	// unit is the template whose tags are being run.
	*unit
	env Environment
	// out holds values, which are [marked] if there is an observer.
	out          []any
	parts, calls int
	// lastOutput is the tag that gave the last of out, or nil.
	lastOutput *ast.Output
	syntax     Syntax
	// files is nil for a value.
	files Files
	// layout is that of the template that is being run or extended.
	layout *layout
	// caller is the body of the call block whose macro is about to run.
	caller jinja.Callable
	// lastUnit and lastTag are the place of a failure.
	lastUnit *unit
	lastTag  ast.Node
	tracking
}

// Template evaluates a template, which was parsed from source.
func (r *Renderer) Template(template *ast.Template, source string, env Environment) any {
	run := &rendering{Renderer: r, unit: &unit{template: template, text: source}, env: env}
	if err := jinja.Catch(func() { run.body(template.Parts, &frame{}, nil, nil) }); err != nil {
		if !r.rules.Has(release.NativeValues) {
			panic(err)
		}
		return undefinedOrPanic(err) // as when a loop or a condition lacks its value
	}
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
			if text := r.syntax.trimmed(part.Value, left, right); text != "" {
				r.emit(marked{value: text})
			}
		case *ast.Output:
			if !r.extends() {
				r.print(part.X, part.Marks, locals)
				r.lastOutput = part
			}
		case *ast.Statement:
			r.attempt(part, func() { jump = r.statement(part, locals) })
		case *ast.Block:
			r.attempt(part.Clauses[0].Tag, func() { jump = r.block(part, locals) })
		}
		if jump != "" {
			return jump
		}
	}
	return ""
}

func (r *rendering) emit(m marked) {
	r.lastOutput = nil
	switch {
	case r.extends():
	case r.observer == nil:
		r.out = append(r.out, m.value)
	default:
		m.mark |= r.control
		m.around |= r.control
		r.out = append(r.out, m)
	}
}

func (r *rendering) print(n ast.Node, marks ast.Marks, locals *frame) {
	var data any
	m := r.evaluate(n, marks, locals, func(value any) any {
		data = r.printable(value)
		if r.observer != nil && isCollection(data) { // the observer must see it as the text that it becomes
			return jinja.Str(data)
		}
		return data
	})
	m.value = data
	if m.unknown {
		r.emit(marked{value: UnknownText(r.spelling(n)), mark: m.mark&Private | StandIn})
		r.showMacro(n, locals)
	} else {
		r.emit(m)
	}
}

func isCollection(value any) bool {
	return jinja.TypeName(value) == "list" || jinja.TypeName(value) == "dict"
}

// printable works out all of a value that is put into text, so that a failure comes at its tag.
func (r *rendering) printable(value any) any {
	if r.files == nil && r.observer == nil {
		return value
	}
	switch value.(type) {
	case *jinja.List, *jinja.Mapping, jinja.Tuple:
		if r.rules.Has(release.NativeValues) || jinja.TypeName(value) == "range" {
			return jinja.Snapshot(value)
		}
	case nil, bool, int, float64:
		return value
	}
	return jinja.Str(value)
}

func (r *rendering) clause(block *ast.Block, i int, locals *frame) (jump string) {
	next := block.End
	if i+1 < len(block.Clauses) {
		next = block.Clauses[i+1].Tag
	}
	return r.body(block.Clauses[i].Body, locals, block.Clauses[i].Tag, next)
}

// captured gives what some tags put out as one value.
func (r *rendering) captured(run func()) marked {
	outer := r.out
	r.out = nil
	defer func() { r.out = outer }()
	defer r.unmuted()()
	run()
	if r.observer == nil && r.files == nil {
		return marked{value: joined(r.out)}
	}
	result := marked{parts: partsOf(r.out)}
	result.value, result.mark = Join(result.parts)
	for _, item := range r.out {
		result.mark |= asMarked(item).mark & Doubted
	}
	if value, ok := r.onlyValue(); ok {
		result.value = value
	}
	return result
}

// onlyValue gives the output if it keeps its type, because it is one value or none.
func (r *rendering) onlyValue() (only any, ok bool) {
	for _, item := range r.out {
		if value := asMarked(item).value; value != nil && only != nil {
			return nil, false
		} else if value != nil {
			only = value
		}
	}
	return only, r.rules.Has(release.NativeValues)
}
