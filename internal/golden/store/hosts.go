package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/internal/source"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

const (
	digits       = "0123456789"
	maxRange     = 1_000_000
	shortestRun  = 4
	maxRunDigits = 9
)

// CompareNames orders names as people do, with web2 before web10.
func CompareNames(a, b string) int {
	start, numberA, numberB := firstDifference(a, b)
	if numberA != "" && numberB != "" {
		return cmp.Or(len(numberA)-len(numberB), strings.Compare(a[start:], b[start:]))
	}
	return strings.Compare(a, b)
}

// firstDifference returns the numbers, if any, within which two names first differ, and where those start.
func firstDifference(a, b string) (start int, numberA, numberB string) {
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	start = len(strings.TrimRight(a[:start], digits))
	number := func(rest string) string { return rest[:len(rest)-len(strings.TrimLeft(rest, digits))] }
	return start, number(a[start:]), number(b[start:])
}

// Ranges shortens a sorted list of names as an inventory does: web[1:200]. spell writes a name that stands alone.
func Ranges(names []string, spell func(string) string) (short []string) {
	for len(names) > 0 {
		text := spell(names[0])
		length := 1
		if len(names) >= shortestRun && text == names[0] {
			start, first, _ := firstDifference(names[0], names[1])
			prefix := names[0][:start]
			suffix := names[0][start+len(first):]
			from, _ := strconv.Atoi(first)
			run := 1
			for first != "" && len(first) <= maxRunDigits && run < len(names) && names[run] == numbered(prefix, len(first), from+run, suffix) {
				run++
			}
			if run >= shortestRun {
				text = fmt.Sprintf("%s[%s:%s]%s", prefix, first, numbered("", len(first), from+run-1, ""), suffix)
				length = run
			}
		}
		short = append(short, text)
		names = names[length:]
	}
	return short
}

func numbered(prefix string, width, number int, suffix string) string {
	return fmt.Sprintf("%s%0*d%s", prefix, width, number, suffix)
}

func spellHost(name string) string {
	if strings.ContainsAny(name, "[@!=") {
		return strconv.Quote(name)
	}
	return field(name)
}

var hostRange = lazy.Regexp(`^([^"\[]*)\[(\d+):(\d+)\](.*)$`)

func readHosts(term string) ([]string, error) {
	match := hostRange().FindStringSubmatch(term)
	if match == nil {
		name, err := unfield(term)
		return []string{name}, err
	}
	from, badFrom := strconv.Atoi(match[2])
	to, badTo := strconv.Atoi(match[3])
	if badFrom != nil || badTo != nil || to < from || to-from > maxRange || (to-from+1)*len(term) > source.MaxSize {
		return nil, errors.New("the range of hosts is not valid")
	}
	var names []string
	for i := range to - from + 1 {
		names = append(names, numbered(match[1], len(match[2]), from+i, match[4]))
	}
	return names, nil
}

// spellHosts names a set by groups where it can, so that one more host in a group changes nothing.
func (t *Target) spellHosts(hosts Set) string {
	if hosts.Len() <= 1 && !hosts.Equal(t.Groups["all"]) {
		return strings.Join(Ranges(Pick(t.Hosts, hosts), spellHost), "\t")
	}
	var groups []string
	for name, members := range t.Groups {
		if members.meets(hosts) {
			groups = append(groups, name)
		}
	}
	slices.SortFunc(groups, func(a, b string) int {
		return cmp.Or(t.Groups[b].Len()-t.Groups[a].Len(), strings.Compare(a, b))
	})
	var terms []string
	var covered Set
	for _, exceptions := range []bool{false, true} {
		for _, name := range groups {
			members := t.Groups[name]
			gained := members.And(hosts).Minus(covered).Len()
			outside := members.Minus(hosts).Len()
			if gained > 0 && outside == 0 || exceptions && gained > shortestRun*(outside+1) {
				terms = append(terms, "@"+field(name))
				covered = covered.Or(members)
			}
		}
	}
	terms = append(terms, Ranges(Pick(t.Hosts, hosts.Minus(covered)), spellHost)...)
	for _, term := range Ranges(Pick(t.Hosts, covered.Minus(hosts)), spellHost) {
		terms = append(terms, "!"+term)
	}
	return strings.Join(terms, "\t")
}

// matchHosts reads what spellHosts wrote. A host or group that is gone, as after a merge, matches nothing.
func (t *Target) matchHosts(terms []string) (hosts Set, err error) {
	for _, term := range terms {
		if group, ok := strings.CutPrefix(term, "@"); ok {
			if group, err = unfield(group); err != nil {
				return hosts, err
			}
			hosts = hosts.Or(t.Groups[group])
			continue
		}
		term, negated := strings.CutPrefix(term, "!")
		names, err := readHosts(term)
		if err != nil {
			return hosts, err
		}
		if negated {
			hosts = hosts.Minus(t.SetOf(names))
		} else {
			hosts = hosts.Or(t.SetOf(names))
		}
	}
	return hosts, nil
}

// SetOf returns the set of those of some hosts that the target has.
func (t *Target) SetOf(names []string) Set {
	var indexes []int
	for _, name := range names {
		if i, ok := slices.BinarySearchFunc(t.Hosts, name, CompareNames); ok {
			indexes = append(indexes, i)
		}
	}
	return SetOf(indexes...)
}
