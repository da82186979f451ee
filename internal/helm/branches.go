package helm

import (
	"strings"
	"text/template/parse"
)

// A branch is the body of an if, with or range, or its else. The root of a tree is one too, with no parent.
type branch struct {
	parent *branch
	// condition is the same for branches that are taken together, if holds is the same too.
	condition string
	holds     bool
	// optional is set for an if or with that has no else. A range is taken to have items, as the text around it expects.
	optional bool
	depth    int
	movesDot bool
	named    bool // it is in a define, which prints nothing where it stands
}

func (t *Template) addChoice(node *parse.BranchNode, in *branch) {
	condition, negated := strings.CutPrefix(node.Pipe.String(), "not ")
	if _, ranged, declares := strings.Cut(condition, " := "); declares {
		condition = ranged
	}
	body := &branch{
		parent:    in,
		condition: strings.ReplaceAll(condition, "$.", "."),
		holds:     !negated,
		optional:  node.ElseList == nil && node.NodeType != parse.NodeRange,
		depth:     in.depth + 1,
		movesDot:  in.movesDot || node.NodeType != parse.NodeIf,
		named:     in.named,
	}
	t.branches = append(t.branches, body)
	t.addList(node.List, body)
	if node.ElseList != nil {
		other := *body
		other.holds = !body.holds
		other.movesDot = in.movesDot
		t.branches = append(t.branches, &other)
		t.addList(node.ElseList, &other)
	}
}

// A route is the set of branches that one rendering takes.
type route map[*branch]bool

func (r route) takes(b *branch) bool { return r[b] || b.parent == nil && !b.named }

// routeTo takes a branch, if one is given, and leaves out the optional ones at a depth. Elsewhere it takes the first
// that it can.
func (t *Template) routeTo(target *branch, emptyDepth int) route {
	taken := route{}
	decided := map[string]bool{}
	forced := map[*branch]map[string]bool{}
	for b := target; b != nil && b.parent != nil; b = b.parent {
		decided[b.condition] = b.holds
		forced[b.parent] = map[string]bool{b.condition: b.holds}
	}
	for _, b := range t.branches {
		if !taken.takes(b.parent) {
			continue
		}
		if _, ok := decided[b.condition]; !ok {
			decided[b.condition] = b.holds != (b.optional && b.depth == emptyDepth)
		}
		// One text can be two conditions, under different dots, and the target must be reached all the same.
		holds, ok := forced[b.parent][b.condition]
		if !ok {
			holds = decided[b.condition]
		}
		taken[b] = holds == b.holds
	}
	return taken
}

// maxRoutes bounds the work on one file.
const maxRoutes = 100

// routes gives renderings in which each branch is taken at least once, each else alone where it can be, and optional
// parts are left out.
func (t *Template) routes() (all []route, complete bool) {
	seen := route{}
	depth := 0
	add := func(r route) {
		all = append(all, r)
		for b, taken := range r {
			seen[b] = seen[b] || taken
		}
	}
	add(t.routeTo(nil, 0))
	for _, b := range t.branches {
		if b.optional && !b.named {
			depth = max(depth, b.depth)
		}
		if !seen[b] && !b.named && len(all) <= maxRoutes {
			add(t.routeTo(b, 0))
		}
	}
	for ; depth > 0 && len(all) <= maxRoutes; depth-- {
		add(t.routeTo(nil, depth))
	}
	return all, len(all) <= maxRoutes
}
