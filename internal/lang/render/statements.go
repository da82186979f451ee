package render

import (
	"github.com/varmigrate/varmigrate/ast"
)

func (r *rendering) statement(s *ast.Statement, locals *frame) (jump string) {
	switch s.Keyword {
	case "set":
		m := r.evaluate(s.Exprs[0], s.Marks, locals, asItIs)
		m.fresh = r.files != nil && isLiteral(s.Exprs[0])
		r.assign(s.Binds[0], m, locals)
	case "do":
		r.evaluate(s.Exprs[0], s.Marks, locals, asItIs)
	case "print":
		for _, n := range s.Exprs {
			r.print(n, s.Marks, locals)
		}
	case "break", "continue":
		if r.unsure == 0 {
			return s.Keyword
		}
		r.showTag(s)
	case "include":
		r.include(s, locals)
	case "import", "from":
		r.importNames(s, locals)
	case "extends":
		r.extend(s, locals)
	default:
		GiveUp("{%% %s %%} is not worked out here", s.Keyword)
	}
	return ""
}

func (r *rendering) block(block *ast.Block, locals *frame) (jump string) {
	tag := block.Clauses[0].Tag
	inner := &frame{parent: locals}
	switch tag.Keyword {
	case "if":
		return r.branch(block, 0, locals)
	case "for":
		r.loop(block, r.evaluate(tag.Exprs[0], tag.Marks, locals, r.itemsOf), locals, 0)
	case "raw", "with":
		for i, target := range tag.Binds {
			r.assign(target, r.evaluate(tag.Exprs[i], tag.Marks, locals, asItIs), inner)
		}
		return r.clause(block, 0, inner)
	case "set", "filter":
		r.filterBlock(block, locals)
	case "macro":
		locals.set(tag.Name, marked{
			value: r.macro(block, tag.Exprs, locals),
			macro: &definedMacro{definition{r.unit, block}, locals, false},
		})
	case "call":
		r.callBlock(block, locals)
	case "block":
		r.namedBlock(block, locals)
	default:
		GiveUp("{%% %s %%} is not worked out here", tag.Keyword)
	}
	return ""
}

// branch runs an if from one of its clauses on.
func (r *rendering) branch(block *ast.Block, i int, locals *frame) (jump string) {
	if i == len(block.Clauses) {
		return ""
	}
	tag := block.Clauses[i].Tag
	if tag.Exprs == nil {
		return r.clause(block, i, locals)
	}
	holds := r.evaluate(tag.Exprs[0], tag.Marks, locals, truthOf)
	if holds.unknown {
		r.showBranches(block, i, locals)
		return ""
	}
	r.markChanged(block, holds.mark)
	restore := r.under(holds)
	defer func() {
		restore()
		if jump != "" { // the rest of the loop depends on the condition too
			r.control |= holds.mark & (Private | Doubted)
		}
	}()
	if holds.value == true {
		return r.clause(block, i, locals)
	}
	return r.branch(block, i+1, locals)
}

// showBranches puts out each clause from an unknown one on, between stand-ins for their tags.
func (r *rendering) showBranches(block *ast.Block, first int, locals *frame) {
	var set []string
	for i := first; i < len(block.Clauses); i++ {
		r.showTag(block.Clauses[i].Tag)
		set = append(set, r.unsurely(block, i, locals)...)
	}
	r.showTag(block.End)
	for _, name := range set {
		locals.set(name, marked{unknown: true})
	}
}

// filterBlock runs a filter block, or a set that has a body.
func (r *rendering) filterBlock(block *ast.Block, locals *frame) {
	tag := block.Clauses[0].Tag
	inner := &frame{parent: locals}
	body := r.captured(func() { r.clause(block, 0, inner) })
	result := body
	if tag.Exprs != nil {
		inner.set(subjectName, body)
		result = r.evaluate(tag.Exprs[0], ast.Marks{}, inner, asItIs)
	}
	switch {
	case tag.Keyword == "set":
		r.assign(tag.Binds[0], result, locals)
	case result.unknown:
		r.showTag(tag)
		r.emit(body)
		r.showTag(block.End)
	default:
		r.emit(result)
	}
}
