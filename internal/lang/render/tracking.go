package render

import (
	"errors"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// tracking is what a rendering keeps so that it can mark its parts, and go on past an unknown one.
type tracking struct {
	// observer is nil if nothing is marked.
	observer Observer
	// control has the marks of the conditions and loops around the current tag, and unsure counts the unknown ones.
	control Mark
	unsure  int
	// ofNames has the marks that a name gained other than by being set.
	ofNames map[string]Mark
	// produced holds what macros and their like have given to the current expression.
	produced []marked
}

func (t *tracking) markName(name string, mark Mark) {
	if mark != 0 {
		t.ofNames[name] |= mark
	}
}

// under makes the tags that follow depend on a condition or loop, until the function that it returns is called.
func (t *tracking) under(m marked) func() {
	control := t.control
	unsure := t.unsure
	if m.unknown { // it chooses nothing here, so it gives nothing away
		t.unsure++
	} else {
		t.control |= m.mark & (Private | Doubted)
	}
	return func() {
		t.control = control
		t.unsure = unsure
	}
}

// A watcher is a frame that notes what is read from it.
type watcher struct {
	*frame
	ofNames map[string]Mark
	read    map[string]any
	mark    Mark
}

func (w *watcher) get(name string) (any, bool) {
	m, ok := w.find(name)
	w.mark |= m.mark | w.ofNames[name]
	if ok {
		w.read[name] = m.value
	}
	return w.frame.get(name)
}

func (r *Renderer) referencesIn(template *ast.Template) map[ast.Node][]scoped.Reference {
	if r.references[template] == nil {
		r.references[template] = r.reader.InTemplate(template)
	}
	return r.references[template]
}

func (r *rendering) programOf(n ast.Node, marks ast.Marks) *program {
	switch p := r.programs[n]; {
	case p != nil:
		return p
	case marks.Expr:
		return r.compile(n, true, r.referencesIn(r.template)[n])
	}
	key := compiledKey{n, r.rules}
	shared, ok := r.Compiled.inJinja.Load(key)
	if !ok {
		shared = r.compile(n, false, nil)
		r.Compiled.inJinja.Store(key, shared)
	}
	r.programs[n] = shared.(*program)
	return shared.(*program)
}

// evaluate works out an expression, and gives what use makes of its value.
func (r *rendering) evaluate(n ast.Node, marks ast.Marks, locals *frame, use func(any) any) marked {
	p := r.programOf(n, marks)
	r.lastUnit = r.unit
	r.lastTag = n
	if r.observer == nil {
		return marked{value: use(p.run(locals, r.env))}
	}
	outer := r.produced
	r.produced = nil
	defer func() { r.produced = outer }()
	seen := &watcher{frame: locals, ofNames: r.ofNames, read: map[string]any{}}
	value, mark, err := r.observer.Observe(r.spelling(n), seen.read, func() any { return use(p.run(seen, r.env)) })
	m := marked{value: value, mark: mark | seen.mark}
	m.around = m.mark
	for _, produced := range r.produced {
		m.mark |= produced.mark
	}
	text, isText := value.(string)
	if len(r.produced) == 1 && isText && r.produced[0].value == any(text) {
		m.parts = r.produced[0].parts
	}
	switch _, isBool := value.(bool); {
	case err != nil:
		r.tolerate(err, m.mark)
		m.unknown = true
	case m.mark.Has(StandIn): // what is made of a stand-in means nothing, unless that still shows
		m.unknown = !isText || !strings.Contains(text, unknownStart) && !m.mark.Has(Private)
	case isBool || value == nil:
		m.mark &^= Secret
	}
	for _, receiver := range p.mutated {
		name := rootName(receiver)
		r.markName(name, m.mark&^StandIn|(mark|seen.mark)&Secret|r.control)
		if holder := locals.holder(name); holder != nil && (m.unknown || r.unsure > 0) {
			holder.set(name, marked{unknown: true})
		}
	}
	return m
}

func asItIs(value any) any { return value }

func truthOf(value any) any { return jinja.Truth(value) }

// tolerate makes a doubt of a failure, unless that is certain.
func (r *rendering) tolerate(err error, mark Mark) {
	_, isUnknown := errors.AsType[Unknown](err)
	_, isUndefined := errors.AsType[*jinja.Undefined](err)
	if !isUnknown && !isUndefined && mark.Has(Secret) {
		err = errors.New("an expression fails on a secret")
	}
	switch {
	case isUnknown:
		r.env.Doubt(err.Error())
	case r.unsure > 0 || (mark | r.control).Has(Doubted|StandIn):
		r.env.Doubt("the template may fail: " + err.Error())
	default:
		panic(err)
	}
}

// attempt runs a statement. If only a run can tell what that does, it leaves a stand-in.
func (r *rendering) attempt(tag *ast.Statement, run func()) {
	r.lastUnit = r.unit
	r.lastTag = tag
	if r.observer == nil {
		run()
	} else if err := jinja.Catch(run); err != nil {
		r.tolerate(err, 0)
		r.showTag(tag)
	}
}

func (r *rendering) spelling(n ast.Node) string {
	return n.Range().In(r.text)
}

// showTag puts out a stand-in for a tag.
func (r *rendering) showTag(tag *ast.Statement) {
	inside := strings.Trim(r.text[tag.Start+2:tag.End-2], "-+= \t\r\n")
	r.emit(marked{value: UnknownText(inside), mark: StandIn})
	if rest := r.text[tag.End:]; !r.syntax.NoTrimBlocks && strings.HasPrefix(strings.TrimPrefix(rest, "\r"), "\n") {
		r.emit(marked{value: r.syntax.newline()})
	}
}

// unsurely runs a clause that may not run. What it sets is unknown afterwards.
func (r *rendering) unsurely(block *ast.Block, i int, locals *frame) (set []string) {
	defer r.under(marked{unknown: true})()
	inner := &frame{parent: locals}
	r.clause(block, i, inner)
	for name := range inner.names {
		set = append(set, name)
	}
	return set
}

// markChanged marks all that a block may set or change, since it tells of the block's condition even if it does not.
func (r *rendering) markChanged(block *ast.Block, mark Mark) {
	mark &= Private | Doubted
	if mark == 0 {
		return
	}
	changed := mutatedIn(block)
	for _, tag := range ast.All[*ast.Statement](block) {
		if tag.Keyword == "set" {
			changed = append(changed, tag.Binds...)
		}
	}
	for _, target := range changed {
		for _, name := range ast.All[*ast.Name](target) {
			r.markName(name.Name, mark)
		}
	}
	if mark.Has(Private) {
		r.emit(marked{mark: Private})
	}
}
