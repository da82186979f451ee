// Package nearest finds the name that a misspelt one was meant to be.
package nearest

import (
	"slices"
	"strings"
	"unicode"
)

// Name returns the known name closest to want, if that is at most one slip in
// three characters away. Case, and _ for -, are not slips. The first of
// equally close names wins.
func Name(want string, known []string) (string, bool) {
	typed := normalize(nil, want)
	best := ""
	bestDistance := max(len(typed)/3, 1) + 1
	found := false
	var m measure
	var candidate []rune
	for _, name := range known {
		candidate = normalize(candidate[:0], name)
		if gap := len(candidate) - len(typed); max(gap, -gap) >= bestDistance {
			continue
		}
		if d := m.distance(typed, candidate, bestDistance); d < bestDistance && d < max(len(typed), len(candidate)) {
			best = name
			bestDistance = d
			found = true
		}
	}
	return best, found
}

// Distance counts the slips between two names.
func Distance(a, b string) int {
	return new(measure).distance(normalize(nil, a), normalize(nil, b), len(a)+len(b))
}

func normalize(to []rune, name string) []rune {
	for _, r := range name {
		if r == '_' {
			r = '-'
		}
		to = append(to, unicode.ToLower(r))
	}
	return to
}

// A measure keeps its rows between uses.
type measure struct{ rows []int }

// distance counts insertions, deletions, replacements and swaps of neighbours. It gives up, with limit, once there are
// that many.
func (m *measure) distance(a, b []rune, limit int) int {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	width := len(b) + 1
	m.rows = slices.Grow(m.rows[:0], 3*width)[:3*width]
	older := m.rows[:width]
	previous := m.rows[width : 2*width]
	row := m.rows[2*width:]
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		if slices.Min(row) >= limit {
			return limit
		}
	}
	return row[len(b)]
}

// Names returns at most limit known names that are close to want or contain it, the closest first.
func Names(want string, known []string, limit int) []string {
	rest := slices.Compact(slices.Sorted(slices.Values(known)))
	var found []string
	for name, ok := Name(want, rest); ok && len(found) < limit; name, ok = Name(want, rest) {
		found = append(found, name)
		rest = slices.DeleteFunc(rest, func(other string) bool { return other == name })
	}
	slices.SortStableFunc(rest, func(a, b string) int { return len(a) - len(b) })
	for _, name := range rest {
		if len(found) < limit && strings.Contains(string(normalize(nil, name)), string(normalize(nil, want))) {
			found = append(found, name)
		}
	}
	return found
}
