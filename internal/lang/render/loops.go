package render

import (
	"errors"
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

func (r *rendering) itemsOf(value any) any { return slices.Clone(jinja.Items(r.noteOrderShown(value))) }

// A round is one run of a loop's body.
type round struct {
	item any
	// passes is the verdict of the loop's filter.
	passes marked
}

// loop runs a for block over what [rendering.itemsOf] gave. The depth counts recursive calls.
func (r *rendering) loop(block *ast.Block, over marked, locals *frame, depth int) {
	tag := block.Clauses[0].Tag
	if over.unknown {
		r.showLoop(block, locals)
		return
	}
	bound := func(item any) *frame {
		inner := &frame{parent: locals}
		r.assign(tag.Binds[0], marked{value: item, mark: over.mark}, inner)
		return inner
	}
	var rounds []round
	chosen := marked{mark: over.mark}
	for _, item := range over.value.([]any) {
		passes := marked{value: true}
		if len(tag.Exprs) > 1 {
			passes = r.evaluate(tag.Exprs[1], tag.Marks, bound(item), truthOf)
		}
		if passes.unknown {
			chosen.unknown = true
		} else {
			chosen.mark |= passes.mark
		}
		if passes.unknown || passes.value == true {
			rounds = append(rounds, round{item, passes})
		}
	}
	r.markChanged(block, chosen.mark)
	defer r.under(marked{mark: chosen.mark})()
	state := loopState{rounds: rounds, depth: depth}
	for i, current := range rounds {
		inner := bound(current.item)
		if r.namesLoop(block) {
			inner.set("loop", marked{value: state.at(i), mark: chosen.mark &^ Secret, unknown: chosen.unknown})
		}
		if slices.Contains(tag.Options, "recursive") {
			inner.set(loopCallName, marked{value: r.recursion(block, over.mark, locals, depth+1)})
		}
		r.parts++
		if current.passes.unknown {
			r.showTag(tag)
			r.unsurely(block, 0, inner)
			r.showTag(block.End)
		} else if r.clause(block, 0, inner) == "break" {
			break
		}
	}
	if len(rounds) == 0 && len(block.Clauses) > 1 {
		r.clause(block, 1, &frame{parent: locals})
	}
}

// namesLoop reports whether Jinja defines loop in a for block. An included template does not count as a reader.
func (r *rendering) namesLoop(block *ast.Block) bool { return r.loopless == nil || !r.loopless[block] }

func findLoopless(template *ast.Template) map[*ast.Block]bool {
	loopless := map[*ast.Block]bool{}
	for _, block := range ast.All[*ast.Block](template) {
		if block.Clauses[0].Tag.Keyword != "for" {
			continue
		}
		needs := false
		ast.Walk(block, func(n ast.Node) bool {
			name, _ := n.(*ast.Name)
			tag, _ := n.(*ast.Statement)
			needs = needs || name != nil && name.Name == "loop" ||
				tag != nil && len(tag.Options) > 0 && tag.Keyword != "include"
			return !needs
		})
		loopless[block] = !needs
	}
	return loopless
}

// showLoop puts out the body of an unknown loop once, between stand-ins for its tags.
func (r *rendering) showLoop(block *ast.Block, locals *frame) {
	inner := &frame{parent: locals}
	r.assign(block.Clauses[0].Tag.Binds[0], marked{unknown: true}, inner)
	inner.set("loop", marked{unknown: true})
	for i, clause := range block.Clauses {
		r.showTag(clause.Tag)
		r.unsurely(block, i, inner)
	}
	r.showTag(block.End)
}

func (r *rendering) recursion(block *ast.Block, mark Mark, locals *frame, depth int) jinja.Callable {
	return r.producer(func(c *jinja.Call) {
		r.doubtUndefinedIn(block)
		r.loop(block, marked{value: r.itemsOf(c.Arg(0, "iterable", nil)), mark: mark}, locals, depth)
	})
}

// A loopState gives the variable loop.
type loopState struct {
	rounds []round
	depth  int
	// last is what loop.changed was last given.
	last string
}

func (s *loopState) at(i int) *jinja.Mapping {
	n := len(s.rounds)
	state := jinja.NewMapping(
		"index", i+1,
		"index0", i,
		"revindex", n-i,
		"revindex0", n-i-1,
		"first", i == 0,
		"last", i == n-1,
		"length", n,
		"depth", s.depth+1,
		"depth0", s.depth,
		"cycle", cycle(i),
		"changed", jinja.Callable(s.changed),
	)
	if i > 0 {
		state.Set("previtem", s.rounds[i-1].item)
	}
	if i+1 < n {
		state.Set("nextitem", s.rounds[i+1].item)
	}
	return state
}

func (s *loopState) changed(c *jinja.Call) any {
	before := s.last
	s.last = jinja.Repr(jinja.Tuple(c.Rest(0)))
	return s.last != before
}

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
