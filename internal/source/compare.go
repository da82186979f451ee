package source

import "slices"

// searchDepth bounds one search for a shortest edit script. Past it, the best
// path so far is taken and a new search starts there, which keeps time linear.
const searchDepth = 256

// A difference replaces old[oldStart:oldEnd] with new[newStart:newEnd].
type difference struct{ oldStart, oldEnd, newStart, newEnd int }

// compare returns the differences between two lists, in order.
func compare(before, after []string) []difference {
	// Items on one side only cannot match. Nearly all that a rewrite changes
	// are of that kind, so the search is left with little to do.
	a, aIndex := shared(before, after)
	b, bIndex := shared(after, before)

	var found []difference
	var next point
	match := func(p point) {
		if p != next {
			found = append(found, difference{next.x, p.x, next.y, p.y})
		}
		next = point{p.x + 1, p.y + 1}
	}
	for at := (point{}); at.x < len(a) && at.y < len(b); {
		matches, end := search(a[at.x:], b[at.y:])
		for _, m := range matches {
			match(point{aIndex[at.x+m.x], bIndex[at.y+m.y]})
		}
		at = point{at.x + end.x, at.y + end.y}
	}
	match(point{len(before), len(after)})
	return found
}

// shared returns the items that are also in other, and their indexes.
func shared(items, other []string) (kept []string, indexes []int) {
	present := make(map[string]bool, len(other))
	for _, item := range other {
		present[item] = true
	}
	for i, item := range items {
		if present[item] {
			kept, indexes = append(kept, item), append(indexes, i)
		}
	}
	return kept, indexes
}

type point struct{ x, y int }

// search is Myers's greedy algorithm. It returns the matches on its path, and
// where the path ends: at the end of a list, or as far as searchDepth allowed.
func search(a, b []string) (matches []point, end point) {
	// reach[d][i] is the furthest x after d steps, of which i are deletions.
	var reach [][]int
	step := func(d, i int) (x, previous int) {
		switch {
		case d == 0:
			return 0, 0
		case i == 0 || i < d && reach[d-1][i-1] < reach[d-1][i]:
			return reach[d-1][i], i
		}
		return reach[d-1][i-1] + 1, i - 1
	}
	best := 0
	for d, done := 0, false; d <= searchDepth && !done; d++ {
		reach, end = append(reach, make([]int, d+1)), point{-1, 0}
		for i := 0; i <= d && !done; i++ {
			x, _ := step(d, i)
			y := x + d - 2*i
			for x < len(a) && y < len(b) && a[x] == b[y] {
				x, y = x+1, y+1
			}
			reach[d][i] = x
			done = x == len(a) || y == len(b)
			if done || x+y > end.x+end.y {
				best, end = i, point{x, y}
			}
		}
	}
	for d, i := len(reach)-1, best; d >= 0; d-- {
		start, previous := step(d, i)
		for x := reach[d][i] - 1; x >= start; x-- {
			matches = append(matches, point{x, x + d - 2*i})
		}
		i = previous
	}
	slices.Reverse(matches)
	return matches, end
}
