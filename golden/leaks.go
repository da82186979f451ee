package golden

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/golden/capture"
	"github.com/varmigrate/varmigrate/internal/golden/store"
)

// Snapshots hold something private if the first release wrote them, or if a file has become private since.
const (
	leakFound = "the snapshots hold private values, which are not shown or compared; " +
		"'varmigrate golden update' removes them"
	leakRemoved = "private values were removed from the snapshots; " +
		"if those were ever committed, git history still has them, so change any secret among them"
)

// withoutLeaks returns a stored state without all that is private or may be built from it, and whether it had any.
func withoutLeaks(stored *store.State, now *capture.Result) (clean *store.State, leaked bool) {
	clean = &store.State{
		Expressions: slices.DeleteFunc(slices.Clone(stored.Expressions), func(e store.Expression) bool {
			return now.IsPrivate(e.Home)
		}),
		Findings: slices.DeleteFunc(slices.Clone(stored.Findings), func(f store.Finding) bool {
			return now.IsPrivate(f.Home)
		}),
		Sources: slices.DeleteFunc(slices.Clone(stored.Sources), func(s store.Source) bool {
			return now.IsPrivate(s.Name)
		}),
		Format1: stored.Format1,
	}
	leaked = len(clean.Expressions) < len(stored.Expressions) || len(clean.Findings) < len(stored.Findings)
	for _, target := range stored.Targets {
		if leaks(target, now) {
			leaked = true
			target = confirmed(target, now)
		}
		if target != nil {
			clean.Targets = append(clean.Targets, target)
		}
	}
	if leaked { // a finding in any file may quote a private value
		gone, _ := pairOff(clean.Findings, now.Findings, findingKey, nil)
		for i, finding := range clean.Findings {
			if slices.Contains(gone, finding) {
				clean.Findings[i].Subject = store.Private
			}
		}
	}
	return clean, leaked
}

// leaks reports whether a stored target has anything from a private source.
// A value that is built from a private one never comes alone: the private one is stored too.
func leaks(old *store.Target, now *capture.Result) bool {
	if old.IsManifest() {
		return now.IsPrivate(old.Name) && !strings.HasSuffix(old.Name, capture.CiphertextSuffix)
	}
	current := now.Target(old.Name)
	if current == nil {
		current = &store.Target{}
	}
	partlyRead := now.PartlyRead[old.Name]
	for _, host := range old.Hosts {
		_, kept := slices.BinarySearchFunc(current.Hosts, host, store.CompareNames)
		standsIn := strings.HasPrefix(host, "(") && !strings.Contains(host, "/")
		// Hiera's hosts are files of facts.
		if !kept && !standsIn &&
			(partlyRead || now.IsPrivate(old.Name) || path.Base(old.Name) == "hiera.yaml" && now.IsPrivate(host)) {
			return true
		}
	}
	if slices.ContainsFunc(
		old.Plays,
		func(play store.Play) bool { return play.Name != "role" && now.IsPrivate(play.Book) },
	) {
		return true
	}
	if hasPrivateTasks(old, now) {
		return true
	}
	// extra and doubted hold the variables that are now public extra vars, and those that now cannot be known.
	extra := map[string]bool{}
	doubted := map[string]bool{}
	for _, v := range current.Values {
		variable := store.Variable(v.Name)
		extra[variable] = extra[variable] || path.Base(v.From) == capture.ExtraVarsHome
		doubted[variable] = doubted[variable] || v.Kind == store.Doubt
	}
	asked := map[string]bool{}
	for _, v := range old.Values {
		variable := store.Variable(v.Name)
		if path.Base(v.From) == capture.ExtraVarsHome && !extra[variable] ||
			partlyRead && v.Kind == store.Certain && doubted[variable] {
			return true
		}
		for host := range v.Hosts.All() {
			from := old.Fill(v.From, host)
			if !asked[from] && now.IsPrivate(from) {
				return true
			}
			asked[from] = true
			if from == v.From {
				break
			}
		}
	}
	return false
}

// hasPrivateTasks reports whether a stored target has tasks or rendered files from a private source.
func hasPrivateTasks(old *store.Target, now *capture.Result) bool {
	sources := map[string]bool{}
	seen := map[*store.Part]bool{}
	for _, play := range old.Plays {
		for _, part := range play.Parts {
			if seen[part] {
				continue
			}
			seen[part] = true
			sources[part.Home] = true
			for _, task := range part.Tasks {
				for _, row := range task.Rows {
					sources[cmp.Or(row.From, part.Home)] = true
				}
			}
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(sources)), now.IsPrivate)
}

// confirmed keeps those names and texts of a target that today's public files also give. It is nil if even the hosts
// or plays are others. A snapshot does not say what each value was built from, so no other text can be shown.
func confirmed(old *store.Target, now *capture.Result) *store.Target {
	current := now.Target(old.Name)
	samePlay := func(a, b store.Play) bool { return a.Book == b.Book && a.Name == b.Name }
	if current == nil || !slices.Equal(old.Hosts, current.Hosts) ||
		!slices.EqualFunc(old.Plays, current.Plays, samePlay) {
		return nil
	}
	texts := map[string][]string{}
	for _, v := range current.Values {
		texts[v.Name] = append(texts[v.Name], v.Text)
	}
	sameOwn := slices.EqualFunc(old.Own, current.Own, maps.Equal)
	clean := *old
	clean.Own = current.Own
	clean.Values = nil
	clean.HasTasks = false
	for _, v := range old.Values {
		if texts[v.Name] == nil {
			continue
		}
		if !slices.Contains(texts[v.Name], v.Text) || !sameOwn && store.HasPlaceholder(v.Text) {
			v.Text = store.Private
		}
		v.From = current.Name
		clean.Values = append(clean.Values, v)
	}
	return &clean
}
