package inventory

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

var (
	colonTerm = lazy.Regexp(`(?:\[[^\]]*\]|[^][:\s])+`)
	subscript = lazy.Regexp(`^(.+)\[(?:(-?\d+)|(\d+)[:-](\d*))\]$`)
)

// Match returns the hosts that a play's pattern selects, in Ansible's order.
func (inv *Inventory) Match(pattern string) []*Host {
	var unions, filters []string
	for _, term := range splitPattern(pattern) {
		switch term = strings.TrimSpace(term); {
		case term == "":
		case term[0] == '!' || term[0] == '&':
			filters = append(filters, term)
		default:
			unions = append(unions, term)
		}
	}
	if len(unions) == 0 {
		unions = []string{"all"}
	}
	var hosts []*Host
	seen := map[*Host]bool{}
	for _, term := range unions {
		found := []*Host{inv.hostByName[term]} // a host hides a group of its name
		if found[0] == nil {
			found = inv.matchTerm(term)
		}
		for _, h := range found {
			if !seen[h] {
				seen[h] = true
				hosts = append(hosts, h)
			}
		}
	}
	for _, filter := range filters {
		named := map[*Host]bool{}
		for _, h := range inv.matchTerm(filter[1:]) {
			named[h] = true
		}
		hosts = slices.DeleteFunc(hosts, func(h *Host) bool { return named[h] == (filter[0] == '!') })
	}
	return hosts
}

// MatchLimit is the time that a regular expression has for one name.
const MatchLimit = time.Second

// GaveUpOn reports whether [Inventory.Match] has stopped at a part of a pattern that ran past [MatchLimit].
func (inv *Inventory) GaveUpOn(pattern string) bool {
	return slices.ContainsFunc(inv.abandoned, func(term string) bool { return strings.Contains(pattern, term) })
}

func splitPattern(pattern string) []string {
	if host, _ := splitPort(pattern); strings.Contains(pattern, ",") || isAddress(host) {
		return strings.Split(pattern, ",")
	}
	return colonTerm().FindAllString(pattern, -1)
}

func (inv *Inventory) matchTerm(term string) []*Host {
	parts := subscript().FindStringSubmatch(term)
	if parts == nil || term[0] == '~' {
		return inv.matchName(term)
	}
	hosts := inv.matchName(parts[1])
	first, _ := strconv.Atoi(parts[2] + parts[3]) // a number that is too large comes back as the largest
	if first < 0 {
		first += len(hosts)
	}
	if first < 0 || first >= len(hosts) {
		return nil
	}
	last, _ := strconv.Atoi(parts[4])
	if parts[3] != "" && parts[4] == "" {
		return hosts[first:]
	} else if last == 0 {
		last = first
	}
	return hosts[first:max(first, min(last, len(hosts)-1)+1)]
}

func (inv *Inventory) matchName(name string) []*Host {
	var hosts []*Host
	if matches := inv.matcher(name); matches != nil {
		for _, g := range inv.groups {
			if matches(g.Name) {
				hosts = append(hosts, inv.Members(g.Name)...)
			}
		}
		for _, h := range inv.hosts {
			if matches(h.Name) {
				hosts = append(hosts, h)
			}
		}
		return hosts
	}
	hosts = inv.Members(name)
	if h := inv.Host(name); h != nil &&
		(inv.groupByName[name] == nil || strings.Contains(name, ".") || len(hosts) == 0 && isLocal(name)) {
		hosts = append(hosts, h)
	}
	return hosts
}

// matcher returns the test for a regular expression or a name with wildcards, and nil for a plain name.
// A pattern that is not valid matches nothing.
func (inv *Inventory) matcher(pattern string) func(string) bool {
	if expression, ok := strings.CutPrefix(pattern, "~"); ok {
		// Python's expressions may look ahead, which Go's may not.
		re, err := regexp2.Compile(`\A(?:`+expression+`)`, regexp2.RE2)
		if err == nil {
			re.MatchTimeout = MatchLimit
		}
		return func(name string) (found bool) {
			if err == nil {
				if found, err = re.MatchString(name); err != nil {
					inv.abandoned = append(inv.abandoned, pattern)
				}
			}
			return found
		}
	}
	if !strings.ContainsAny(pattern, "*?[") {
		return nil
	}
	// A slash or a backslash is nothing special in a name.
	glob := strings.NewReplacer("[!", "[^", "[^", `[\^`, `\`, `\\`, "/", "\x00").Replace(pattern)
	return func(name string) bool {
		found, _ := path.Match(glob, strings.ReplaceAll(name, "/", "\x00"))
		return found
	}
}
