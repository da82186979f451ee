package render

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	parser "github.com/varmigrate/varmigrate/parse/jinja"
)

// A File is the text of a template.
type File struct {
	Path, Text string
	// Mark is put on all that the file gives.
	Mark Mark
}

// Files are what a template may include, import or extend.
type Files interface {
	// Find returns nil if there is no template by a name.
	Find(name string) *File
	// Allows reports whether the extension of Jinja that a tag such as do needs is switched on.
	Allows(keyword string) bool
}

// A unit is a parsed template.
type unit struct {
	template *ast.Template
	// text is what was parsed. It has the stock delimiters, and the lines of the file.
	text, path string
	mark       Mark
	// blocks are the named ones, and extended the tags that need an extension.
	blocks   []*ast.Block
	extended []*ast.Statement
	loopless map[*ast.Block]bool
	err      error
}

type unitKey struct {
	path, text string
	syntax     Syntax
}

func (r *rendering) parse(file File, syntax Syntax) *unit {
	key := unitKey{file.Path, file.Text, syntax}
	known, ok := r.Compiled.units.Load(key)
	if !ok {
		known, _ = r.Compiled.units.LoadOrStore(key, newUnit(file, syntax))
	}
	u := known.(*unit)
	if u.err != nil {
		panic(u.err)
	}
	for _, tag := range u.extended {
		if !r.files.Allows(tag.Keyword) {
			panic(u.failure(tag.Start, "{% "+tag.Keyword+" %} needs an extension that jinja2_extensions does not name"))
		}
	}
	return u
}

func newUnit(file File, syntax Syntax) *unit {
	u := &unit{path: file.Path, text: file.Text}
	h := syntax.header()
	if slices.ContainsFunc(h.kinds, func(k tagKind) bool { return k.start != k.stockStart || k.end != k.stockEnd }) {
		u.text = header{kinds: h.kinds, trimBlocks: true}.respell(file.Text)
	}
	u.template, u.err = parser.ParseTemplate(u.text, parser.Options{})
	if syntaxError, ok := errors.AsType[*ast.SyntaxError](u.err); ok {
		u.err = u.failure(syntaxError.Start, syntaxError.Message)
		return u
	}
	u.loopless = findLoopless(u.template)
	for _, block := range ast.All[*ast.Block](u.template) {
		if block.Clauses[0].Tag.Keyword == "block" {
			u.blocks = append(u.blocks, block)
		}
	}
	for _, tag := range ast.All[*ast.Statement](u.template) {
		if slices.Contains([]string{"do", "break", "continue"}, tag.Keyword) {
			u.extended = append(u.extended, tag)
		}
	}
	return u
}

// A Failure is an error of a template, with its place.
type Failure struct {
	Path    string
	Line    int
	Message string
}

// Error gives the place and the message.
func (f *Failure) Error() string { return fmt.Sprintf("%s:%d: %s", f.Path, f.Line, f.Message) }

func (u *unit) failure(offset int, message string) *Failure {
	return &Failure{u.path, strings.Count(u.text[:offset], "\n") + 1, message}
}

// File renders a template as the template module does. If env is an [Observer], the parts are marked, and one that only
// a run can give is a stand-in.
func (r *Renderer) File(file File, syntax Syntax, files Files, env Environment) []Part {
	run := r.start(env)
	run.files = files
	source := file.Text
	headerLines := 0
	lastNewline := syntax.newline()
	if HasHeader(source) {
		line, body, found := strings.Cut(strings.TrimPrefix(source, headerStart), "\n")
		if !found {
			panic(&Failure{file.Path, 1, "the #jinja2: header has no line after it"})
		}
		h := syntax.header().with(line)
		syntax = h.syntax()
		if !r.rules.Has(release.StrictHeaders) {
			lastNewline = syntax.newline()
		} else if h.quotedFlag != "" {
			panic(&Failure{file.Path, 1, h.quotedFlag + " must be True or False, without quotes"})
		}
		file.Text = body
		headerLines = 1
	} else if at, _ := syntax.header().nextTag(source); at < 0 && r.rules.Has(release.NativeValues) {
		return []Part{{source, file.Mark}} // Jinja never sees it
	}
	run.syntax = syntax
	err := jinja.Catch(func() {
		root := *run.parse(file, syntax)
		root.mark = file.Mark
		run.run(&root, &frame{})
	})
	if err != nil {
		panic(run.placed(err, file.Path, headerLines))
	}
	return run.finish(source, lastNewline)
}

// Text is [Renderer.File] for a value, which was parsed from source.
func (r *Renderer) Text(template *ast.Template, source string, observer Observer) []Part {
	run := r.start(observer)
	run.unit = &unit{template: template, text: source}
	run.body(template.Parts, &frame{}, nil, nil)
	return run.finish(source, "\n")
}

func (r *Renderer) start(env Environment) *rendering {
	run := &rendering{Renderer: r, env: env}
	run.observer, _ = env.(Observer)
	run.ofNames = map[string]Mark{}
	return run
}

// placed gives an error its place, unless it is no failure. The root template has lost the lines of its header.
func (r *rendering) placed(err error, root string, headerLines int) error {
	if _, ok := errors.AsType[Unknown](err); ok {
		return err
	}
	known, ok := errors.AsType[*Failure](err)
	if !ok {
		known = r.lastUnit.failure(r.lastTag.Range().Start, err.Error())
	}
	failure := *known
	if failure.Path == root {
		failure.Line += headerLines
	}
	if _, undefined := errors.AsType[*jinja.Undefined](err); undefined && r.observer == nil {
		return &jinja.Undefined{Reason: failure.Error()}
	}
	return &failure
}

// finish gives the parts. Ansible puts back the newlines at the end of the source, if the result is text.
func (r *rendering) finish(source, newline string) []Part {
	parts := partsOf(r.out)
	if value, ok := r.onlyValue(); ok && jinja.TypeName(value) != "str" {
		return parts
	}
	text, _ := Join(parts)
	if missing := finalNewlines(source) - finalNewlines(text); missing > 0 {
		parts = append(parts, Part{Text: strings.Repeat(newline, missing)})
	}
	return parts
}

// AsData gives the result of the template lookup. Before [release.NativeValues], text that looks like data becomes
// that.
func (r *Renderer) AsData(text string, env Environment) any {
	if r.rules.Has(release.NativeValues) {
		return text
	}
	return r.start(env).dataIn(text)
}
