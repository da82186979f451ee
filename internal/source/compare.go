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
	a, b, aIndex, bIndex := shared(before, after)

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
			match(point{int(aIndex[at.x+m.x]), int(bIndex[at.y+m.y])})
		}
		at = point{at.x + end.x, at.y + end.y}
	}
	match(point{len(before), len(after)})
	return found
}

// shared gives each item that is in both lists a number, and returns those of each list with their indexes.
func shared(before, after []string) (a, b, aIndex, bIndex []int32) {
	numbers := make(map[string]int32, len(before))
	a = make([]int32, len(before))
	inBoth := make([]bool, len(before))
	for i, item := range before {
		number, known := numbers[item]
		if !known {
			number = int32(i)
			numbers[item] = int32(i)
		}
		a[i] = number
	}
	aIndex = make([]int32, 0, len(before))
	b = make([]int32, 0, len(after))
	bIndex = make([]int32, 0, len(after))
	for i, item := range after {
		if number, ok := numbers[item]; ok {
			inBoth[number] = true
			b = append(b, number)
			bIndex = append(bIndex, int32(i))
		}
	}
	kept := a[:0]
	for i, number := range a {
		if inBoth[number] {
			kept = append(kept, number)
			aIndex = append(aIndex, int32(i))
		}
	}
	return kept, b, aIndex, bIndex
}

type point struct{ x, y int }

// search is Myers's greedy algorithm. It returns the matches on its path, and
// where the path ends: at the end of a list, or as far as searchDepth allowed.
func search(a, b []int32) (matches []point, end point) {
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
		reach = append(reach, make([]int, d+1))
		end = point{-1, 0}
		for i := 0; i <= d && !done; i++ {
			x, _ := step(d, i)
			y := x + d - 2*i
			for x < len(a) && y < len(b) && a[x] == b[y] {
				x = x + 1
				y = y + 1
			}
			reach[d][i] = x
			done = x == len(a) || y == len(b)
			if done || x+y > end.x+end.y {
				best = i
				end = point{x, y}
			}
		}
	}
	matches = make([]point, 0, max(0, min(end.x, end.y)))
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
