package report

import (
	"fmt"
	"strings"

	"github.com/varmigrate/varmigrate/golden"
	"github.com/varmigrate/varmigrate/internal/golden/store"
)

const (
	mostNames    = 12
	longestValue = 160
	// mostVariants is how many different changes of one file, argument or value are shown.
	mostVariants = 4
)

// some lists the first few of some names, and counts the rest.
func some(names []string, separator string) string {
	if len(names) > mostNames {
		return strings.Join(names[:mostNames-2], separator) + fmt.Sprintf(" and %d more", len(names)-mostNames+2)
	}
	return strings.Join(names, separator)
}

func hostList(hosts []string) string {
	if len(hosts) <= mostNames {
		return some(hosts, ", ")
	}
	ranges := store.Ranges(hosts, func(name string) string { return name })
	if len(ranges) > mostNames {
		return some(hosts, ", ")
	}
	return count(len(hosts), "host") + ", " + strings.Join(ranges, ", ")
}

// excerpts shortens two long texts to the part around their first difference.
func excerpts(before, after string) (string, string) {
	a := []rune(before)
	b := []rune(after)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	cut := func(text []rune) string {
		start := 0
		lead := ""
		if max(len(a), len(b)) > longestValue && same > longestValue/4 {
			start = same - longestValue/4
			lead = "…"
		}
		if len(text)-start > longestValue {
			return lead + string(text[start:start+longestValue]) + "…"
		}
		return lead + string(text[start:])
	}
	return cut(a), cut(b)
}

// grouped puts the items together that have one key, in the order of the first of each.
func grouped[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		i, seen := index[key(item)]
		if !seen {
			i = len(groups)
			index[key(item)] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// variants words the first few of the different changes of one thing, and says which hosts have the others.
func variants[T any](groups [][]T, where func(T) golden.Where, word func(alike []T) []string) (lines []string) {
	shown := len(groups)
	if shown > mostVariants {
		shown = mostVariants - 1
	}
	for _, alike := range groups[:shown] {
		lines = append(lines, word(alike)...)
	}
	if rest := groups[shown:]; len(rest) > 0 {
		var places []golden.Where
		for _, alike := range rest {
			places = append(places, mapped(alike, where)...)
		}
		lines = append(lines, fmt.Sprintf("  … and in %d more ways%s", len(rest), onHosts(places)))
	}
	return lines
}

func mapped[T, U any](items []T, change func(T) U) []U {
	changed := make([]U, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

// withoutRepeats keeps the first of equal texts.
func withoutRepeats(texts []string) []string {
	same := func(text string) string { return text }
	return mapped(grouped(texts, same), func(equal []string) string { return equal[0] })
}

func hostsIn(places []golden.Where) (hosts []string) {
	for _, where := range places {
		hosts = append(hosts, where.Hosts...)
	}
	return withoutRepeats(hosts)
}

func onHosts(places []golden.Where) string {
	if hosts := hostsIn(places); len(hosts) > 0 {
		return " on " + hostList(hosts)
	}
	return ""
}

// inWords joins some phrases as a sentence does.
func inWords(phrases []string) string {
	last := len(phrases) - 1
	if last < 1 {
		return strings.Join(phrases, "")
	}
	return strings.Join(phrases[:last], ", ") + " and " + phrases[last]
}
