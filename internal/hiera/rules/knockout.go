package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/hiera"
)

var hieraKnockout = &check.Rule{
	Name:     "hiera-knockout",
	Severity: check.Warning,
	Summary:  "A knockout marker that removes nothing, stays in the result, or takes other data with it",
	Doc: check.Doc(`
A marker such as ´--a´ does less, and more, than it seems to:

- It acts only on the next lower file that has the key, and is then gone, hit or miss.
- In the lowest or only file, it stays as text.
- It never removes a hash's key.
- Any string with a line that starts with the prefix is emptied or dropped.
- If the lower value lacks the hash around an array, the element after a marker is lost.

No facts are needed: the rule tries each file with every lower one that a node could also read. A marker that works for some of those
nodes is passed over, unless a level in between uses it up. That is a note if only some of the level's files do so.`),
	Example: `-- hiera.yaml --
version: 5
hierarchy:
  - {name: node, path: "nodes/%{trusted.certname}.yaml"}
  - {name: role, path: "roles/%{facts.role}.yaml"}
  - {name: common, path: common.yaml}
-- data/nodes/web1.yaml --
base::packages: [--telnet]
-- data/roles/web.yaml --
base::packages: [nginx]
-- data/common.yaml --
lookup_options:
  base::packages:
    merge: {strategy: deep, knockout_prefix: '--'}
base::packages: [telnet, vim]
`,
	Harm: check.Doc(`
web1 still gets ´telnet´. The marker worked until the role was given a package of its own.`),
	Run: check.On(func(p *check.Pass, project *hierarchy) {
		k := knockouts{
			Pass:       p,
			project:    project,
			outcomes:   map[*yaml.Node]*outcome{},
			levelSizes: map[int]int{},
			optionSets: map[*hiera.DataFile]int{},
		}
		k.follow()
		for _, f := range k.order {
			k.reportOutcome(f)
		}
	}),
}

// knockouts follows the markers of one project through the nodes that may read them.
type knockouts struct {
	*check.Pass
	project    *hierarchy
	outcomes   map[*yaml.Node]*outcome
	order      []*outcome
	levelSizes map[int]int // by rank
	// optionSets gives one number to the files of a level that have the same lookup_options.
	optionSets map[*hiera.DataFile]int
}

// An outcome is what becomes of one marker. Each finding is the first of its kind.
type outcome struct {
	works                      bool
	harm, blocked, ineffective *check.Diagnostic
	// blockers counts, by rank, the files that use the marker up.
	blockers map[int]int
}

const usualPrefix = "--"

func (k *knockouts) follow() {
	prefixes := map[string]bool{usualPrefix: true}
	numbers := map[string]int{}
	for _, f := range k.project.Defining(hiera.OptionsKey) {
		set := fmt.Sprint(f.Rank, f.Data.Get(hiera.OptionsKey))
		numbers[set] = cmp.Or(numbers[set], len(numbers)+1)
		k.optionSets[f] = numbers[set]
		for _, options := range f.Data.Get(hiera.OptionsKey).Pairs() {
			if prefix := options.Get("merge").Get("knockout_prefix"); prefix != nil {
				prefixes[prefix.Text] = true
			}
		}
	}
	for _, f := range k.project.Files {
		k.levelSizes[f.Rank]++
	}
	configuring := map[string][]*hiera.DataFile{}
	for _, f := range k.project.Files {
		for name, value := range f.Data.Pairs() {
			key := hiera.QuoteKey(name.Text)
			if !k.Owned(f.File) || key == hiera.OptionsKey || !mayHoldMarker(value, prefixes) {
				continue
			}
			k.try(key, f, nil)
			if configuring[key] == nil {
				configuring[key] = k.onePerLevel(k.project.Configuring(key))
			}
			tried := map[*hiera.DataFile]bool{f: true}
			for _, other := range slices.Concat(f.Below(k.project.Defining(key)), configuring[key]) {
				if !other.Always() && !tried[other] {
					tried[other] = true
					k.try(key, f, other)
				}
			}
		}
	}
}

// onePerLevel drops each file whose lookup_options are those of an earlier one at its level.
func (k *knockouts) onePerLevel(files []*hiera.DataFile) []*hiera.DataFile {
	seen := map[int]bool{}
	return slices.DeleteFunc(files, func(f *hiera.DataFile) bool {
		repeated := seen[k.optionSets[f]]
		seen[k.optionSets[f]] = true
		return repeated
	})
}

func mayHoldMarker(value *hiera.Value, prefixes map[string]bool) (may bool) {
	value.Walk(func(_ string, part, _ *hiera.Value) {
		for _, v := range append([]*hiera.Value{part}, part.Keys...) {
			for prefix := range prefixes {
				may = may || v.Kind == hiera.String && (strings.Contains(v.Text, prefix) || isExpression(prefix))
			}
		}
	})
	return may
}

func isExpression(prefix string) bool { return strings.ContainsAny(prefix, `\.*+?()[|^$`) }

func (k *knockouts) outcomeOf(marker *hiera.Value) *outcome {
	if k.outcomes[marker.Node] == nil {
		k.outcomes[marker.Node] = &outcome{blockers: map[int]int{}}
		k.order = append(k.order, k.outcomes[marker.Node])
	}
	return k.outcomes[marker.Node]
}

// A nodeLookup is the lookup of a key for a node that reads the file with the markers, and perhaps one other.
type nodeLookup struct {
	*knockouts
	*hiera.Answer
	file, other *hiera.DataFile
	// where opens a clause about such a node.
	where string
}

func (k *knockouts) try(key string, file, other *hiera.DataFile) {
	node := k.project.NodeReading(
		slices.DeleteFunc([]*hiera.DataFile{file, other}, func(f *hiera.DataFile) bool { return f == nil })...)
	if node == nil {
		return
	}
	t := nodeLookup{k, node.Lookup(key, nil), file, other, onNodeWith(other)}
	if t.Value == nil {
		return
	}
	for _, effect := range t.Effects {
		if effect.Marker.Source.File == file.File {
			t.recordEffect(effect)
		}
	}
	t.Value.Walk(func(path string, part, parent *hiera.Value) {
		if part.Kind == hiera.String && part.Source.File == file.File && parent != nil && parent.Kind == hiera.Array {
			t.recordSurvivor(part, path)
		}
		for key := range part.Pairs() {
			if target, marked := t.Target(key); marked && key.Source.File == file.File {
				d := t.finding(
					key,
					"write the whole hash at this level, and merge it by first",
					"%s removes nothing and stays in %s: a knockout never removes a hash's key",
					key,
					t.Key,
				)
				f := t.outcomeOf(key)
				d.Minor = part.Get(target) == nil
				if f.ineffective == nil || f.ineffective.Minor && !d.Minor {
					f.ineffective = d
				}
			}
		}
	})
}

// finding words a diagnostic. The values among the arguments are shortened, and their secrets masked.
func (t nodeLookup) finding(at *hiera.Value, advice, format string, args ...any) *check.Diagnostic {
	mask := t.project.mask(t.Pass, t.file.File, t.Answer)
	for i, arg := range args {
		if value, ok := arg.(*hiera.Value); ok {
			args[i] = check.Shorten(mask.Show(value).String())
		}
	}
	d := &check.Diagnostic{Place: atValue(at), Message: t.where + fmt.Sprintf(format, args...), Advice: advice}
	if t.Entry.Name != nil {
		d.Related = []check.Related{atValue(t.Entry.Name).Labeled("the merge is " + t.Merge.String())}
	}
	return d
}

const otherPrefix = "if this is data, choose a knockout_prefix that no data starts with"

func (t nodeLookup) recordEffect(effect hiera.Effect) {
	marker := effect.Marker
	f := t.outcomeOf(effect.Marker)
	switch effect.Outcome {
	case hiera.Removed, hiera.Unsure:
		f.works = f.works || effect.Target == marker || !effect.Target.Equal(marker)
	case hiera.Blanked:
		f.harm = cmp.Or(f.harm, t.finding(
			marker,
			otherPrefix+"; no marker removes a key",
			"%s becomes an empty string in the merge with %s, since a line of it starts with the knockout prefix",
			marker,
			effect.Lower.Path,
		))
	case hiera.Lost:
		f.harm = cmp.Or(f.harm, t.finding(marker, "take the marker out, or give "+effect.Lower.Path+" the same hash",
			"%s takes %s with it, since %s lacks the hash around this array", marker, effect.Target, effect.Lower.Path))
	case hiera.Spent:
		target, _ := t.Target(marker)
		if kept := t.below(marker, target); kept != nil && kept.Source.File != effect.Lower.File {
			d := t.finding(
				marker,
				"a marker reaches only the next lower file that has the key; move it there, or move the element up",
				"%s is used up by %s, so %s from %s stays in %s",
				marker,
				effect.Lower.Path,
				kept,
				kept.Source.Path,
				t.Key,
			)
			d.Related = append(d.Related, atValue(kept).Labeled("this stays"))
			f.blocked = cmp.Or(f.blocked, d)
			if t.other != nil && t.other.File == effect.Lower.File {
				f.blockers[t.other.Rank]++
			}
		} else if kept != nil && kept.Kind != hiera.String {
			f.ineffective = cmp.Or(
				f.ineffective,
				t.finding(
					marker,
					"put that element in quotes",
					"%s removes only strings, and %s in %s is %s",
					marker,
					kept,
					kept.Source.Path,
					kept.Kind,
				),
			)
		} else if t.Certain() {
			f.ineffective = cmp.Or(
				f.ineffective,
				t.finding(
					marker,
					"take it out; "+otherPrefix,
					"%s removes nothing from %s, and is dropped from %s",
					marker,
					effect.Lower.Path,
					t.Key,
				),
			)
		}
	}
}

// below finds the element that a marker names in the same array of a lower file, if it is still in the result.
func (t nodeLookup) below(marker *hiera.Value, target string) (kept *hiera.Value) {
	at := slices.IndexFunc(t.Found, func(d *hiera.Definition) bool { return d.Source == marker.Source })
	array := ""
	t.Found[at].Value.Walk(func(path string, part, _ *hiera.Value) {
		if part.Node == marker.Node {
			array = parentPath(path)
		}
	})
	t.Value.Walk(func(path string, part, _ *hiera.Value) {
		for _, item := range part.Items {
			if kept == nil && path == array && item.Kind < hiera.Array && item.Text == target &&
				slices.ContainsFunc(t.Found[at+1:], func(d *hiera.Definition) bool { return d.Source == item.Source }) {
				kept = item
			}
		}
	})
	return kept
}

func (t nodeLookup) recordSurvivor(marker *hiera.Value, path string) {
	if _, marked := t.Target(marker); marked && t.Certain() {
		f := t.outcomeOf(marker)
		f.ineffective = cmp.Or(f.ineffective, t.finding(marker, "take it out; "+otherPrefix,
			"%s stays in %s as text, since no lower file gives it an array to act on", marker, t.Key))
		return
	}
	// Without a prefix, only the element that it names tells a marker from an option such as --verbose.
	target, looksMarked := strings.CutPrefix(marker.Text, usualPrefix)
	if t.Merge.KnockoutPrefix != nil || !looksMarked || t.project.LacksModuleOf(t.Key) {
		return
	}
	for _, found := range t.Found {
		found.Value.Walk(func(there string, part, _ *hiera.Value) {
			f := t.outcomeOf(marker)
			inSameArray := there != "" && parentPath(there) == parentPath(path)
			if found.Source != marker.Source && part.Kind == hiera.String && part.Text == target && inSameArray {
				f.ineffective = cmp.Or(
					f.ineffective,
					t.finding(
						marker,
						"configure merge: {strategy: deep, knockout_prefix: '--'} for the key in lookup_options",
						"%s stays in %s as text and does not knock out %s, "+
							"since the merge is %s with no knockout_prefix",
						marker,
						t.Key,
						part,
						t.Merge.Strategy,
					),
				)
			}
		})
	}
}

func parentPath(path string) string { return path[:max(0, strings.LastIndex(path, "."))] }

func (k *knockouts) reportOutcome(f *outcome) {
	if f.blocked != nil && f.works {
		f.blocked.Minor = true
		for rank, count := range f.blockers {
			f.blocked.Minor = f.blocked.Minor && count < k.levelSizes[rank]
		}
	}
	if f.works {
		f.ineffective = nil
	}
	if d := cmp.Or(f.harm, f.blocked, f.ineffective); d != nil {
		k.Report(*d)
	}
}
