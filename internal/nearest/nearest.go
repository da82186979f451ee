// Package nearest finds the name that a misspelt one was meant to be.
package nearest

import (
	"slices"
	"strings"
)

// Name returns the known name closest to want, if that is at most one slip in
// three characters away. Case, and _ for -, are not slips. The first of
// equally close names wins.
func Name(want string, known []string) (string, bool) {
	typed := normalize(want)
	best, bestDistance, found := "", max(len(typed)/3, 1)+1, false
	for _, name := range known {
		candidate := normalize(name)
		if gap := len(candidate) - len(typed); max(gap, -gap) >= bestDistance {
			continue
		}
		if d := distance(typed, candidate); d < bestDistance && d < max(len(typed), len(candidate)) {
			best, bestDistance, found = name, d, true
		}
	}
	return best, found
}

// Distance counts the slips between two names.
func Distance(a, b string) int { return distance(normalize(a), normalize(b)) }

func normalize(name string) []rune {
	return []rune(strings.ReplaceAll(strings.ToLower(name), "_", "-"))
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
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
	}
	return row[len(b)]
}

// Names returns at most limit known names that are close to want or contain it, the closest first.
func Names(want string, known []string, limit int) []string {
	rest := slices.Compact(slices.Sorted(slices.Values(known)))
	var found []string
	for name, ok := Name(want, rest); ok && len(found) < limit; name, ok = Name(want, rest) {
		found, rest = append(found, name), slices.DeleteFunc(rest, func(other string) bool { return other == name })
	}
	slices.SortStableFunc(rest, func(a, b string) int { return len(a) - len(b) })
	for _, name := range rest {
		if len(found) < limit && strings.Contains(string(normalize(name)), string(normalize(want))) {
			found = append(found, name)
		}
	}
	return found
}
