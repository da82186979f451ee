package golden

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/golden/store"
)

// mostReasons is how many of a file's changes are named.
const mostReasons = 4

// compareSources lists each file with a change that the rest of the report does not explain, and so comes last.
func (r *Report) compareSources(before, now *store.State, seen *evidence, show func(string) string) {
	if len(before.Format1) > 0 {
		return // it has no digests to compare with
	}
	told := newExplanations(r, seen, before, now, show)
	moved := findMovedTasks(before.Sources, now.Sources)
	compare := func(old, current store.Source) {
		c := sourceChange{explanations: told, before: old, now: current, file: show(cmp.Or(current.Name, old.Name))}
		c.moved = moved[store.Home(cmp.Or(current.Name, old.Name))]
		reasons := c.reasons()
		if len(reasons) > mostReasons {
			reasons = append(reasons[:mostReasons], fmt.Sprintf("and %d more", len(reasons)-mostReasons))
		}
		if len(reasons) > 0 {
			r.NotCompared = append(r.NotCompared, NotCompared{File: c.file, Reason: strings.Join(reasons, "; ")})
		}
	}
	gone, added := pairOff(before.Sources, now.Sources, func(s store.Source) string { return s.Name }, compare)
	renamed := told.renamedSources(gone, added)
	for _, s := range gone {
		if !renamed[s.Name] {
			compare(s, store.Source{})
		}
	}
	for _, s := range added {
		if !renamed[s.Name] {
			compare(store.Source{}, s)
		}
	}
	slices.SortStableFunc(r.NotCompared, func(a, b NotCompared) int { return cmp.Compare(a.File, b.File) })
}

// A sourceChange is one file on both sides. It has no name on a side that lacks it.
type sourceChange struct {
	*explanations
	before, now store.Source
	file        string
	moved       movedTasks
}

func (c sourceChange) kind() store.SourceKind { return cmp.Or(c.now.Kind, c.before.Kind) }

func (c sourceChange) verb() string {
	switch {
	case c.before.Name == "":
		return "is new"
	case c.now.Name == "":
		return "is gone"
	}
	return "changed"
}

func (c sourceChange) reasons() []string {
	reasons := c.fileReasons()
	if c.before.Kind != "" && c.now.Kind != "" && c.before.Kind != c.now.Kind && len(reasons) > 0 {
		// The digests of two kinds cannot be compared.
		return []string{fmt.Sprintf("it was taken for %s, and is now taken for %s", c.before.Kind, c.now.Kind)}
	}
	switch c.kind() {
	case store.TemplateSource:
		return append(reasons, c.branchReasons()...)
	case store.VariablesSource:
		return append(reasons, c.variableReasons()...)
	}
	return append(reasons, c.pieceReasons()...)
}

func changedKeys(before, now store.Digests) []string {
	keys := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(now)))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return before[key] == now[key] })
}

func (c sourceChange) fileReasons() (reasons []string) {
	onBothSides := c.before.Name != "" && c.now.Name != ""
	for _, key := range changedKeys(c.before.File, c.now.File) {
		switch {
		case key == store.ContentKey && holdsUnreadableVariables(c.now):
			reasons = append(reasons, "its variables cannot be read")
		case key == store.ContentKey && holdsUnreadableVariables(c.before):
			reasons = append(reasons, "its earlier variables cannot be read")
		case key == store.ContentKey && !c.explainsContent():
			reasons = append(reasons, fmt.Sprintf("it %s, and is %s", c.verb(), c.kind()))
		case key == store.LinkKey && onBothSides:
			reasons = append(reasons, "it is a link, and its target changed")
		case key == store.LinkKey:
			reasons = append(reasons, "it is a link, and "+c.verb())
		case key == store.ExecutableKey && onBothSides:
			reasons = append(reasons, "its executable bit changed")
		case key == store.ExpressionOrderKey && onlyReordered(c.before.File[key], c.now.File[key]):
			if !c.alone || !c.rendered[c.file] && !c.taskFiles[c.file] {
				reasons = append(reasons, "its expressions changed places")
			}
		}
	}
	return reasons
}

// holdsUnreadableVariables relies on this: such a file is compared by its text only if it is a link, or does not parse.
func holdsUnreadableVariables(s store.Source) bool {
	return s.Kind == store.VariablesSource && s.File[store.ContentKey] != "" && s.File[store.LinkKey] == ""
}

// onlyReordered takes two values of [store.ExpressionOrderKey] that differ.
func onlyReordered(before, now string) bool {
	before, _, _ = strings.Cut(before, "/")
	now, _, _ = strings.Cut(now, "/")
	return before == now
}

func (c sourceChange) explainsContent() bool {
	switch c.kind() {
	case store.CopiedSource, store.TemplateSource:
		return c.rendered[c.file]
	case store.EncryptedSource:
		return c.valueFiles[c.file]
	}
	return false
}

func wholePiece(p store.Piece) [2]string { return [2]string{p.Label, p.Digests.String()} }

func pieceLabel(p store.Piece) string { return p.Label }

func (c sourceChange) variableReasons() (reasons []string) {
	name := cmp.Or(c.now.Name, c.before.Name)
	add := func(p store.Piece) {
		isReported := func(v ValueChange) bool { return v.File == c.file && variableOf(v.Name) == p.Label }
		if !c.variables[p.Label] || !slices.ContainsFunc(c.Values, isReported) {
			reasons = append(reasons, p.Label+" changed, but no known host takes it from here")
		}
	}
	before, now := pairOff(c.before.Pieces, c.now.Pieces, wholePiece, nil)
	gone, added := pairOff(before, now, pieceLabel, func(_, p store.Piece) { add(p) })
	// A variable has a piece only while no host takes it, so one may come or go although its text is the same.
	for side, pieces := range [][]store.Piece{gone, added} {
		other := c.versions[later-side]
		for _, p := range pieces {
			newlyTaken := other.takes(p.Label, "") && !c.versions[side].takes(p.Label, "")
			isReported := c.variables[p.Label] || len(c.Hosts) > 0
			if !isReported || !newlyTaken && !other.takes(p.Label, name) {
				add(p)
			}
		}
	}
	return reasons
}

func (c sourceChange) branchReasons() []string {
	if c.before.Name == "" || c.now.Name == "" {
		if c.rendered[c.file] || len(c.before.Pieces)+len(c.now.Pieces) == 0 {
			return nil
		}
		return []string{"it " + c.verb() + ", and is a template that no host is seen to get"}
	}
	if slices.EqualFunc(
		c.before.Pieces,
		c.now.Pieces,
		func(a, b store.Piece) bool { return wholePiece(a) == wholePiece(b) },
	) {
		return nil
	}
	old, changed := pairOff(c.before.Pieces, c.now.Pieces, wholePiece, nil)
	unseen := slices.DeleteFunc(slices.Clone(changed), func(p store.Piece) bool { return c.showsBranch(later, p) })
	// Any other branch that is gone takes an expression with it.
	gone, _ := pairOff(old, changed, pieceLabel, nil)
	for _, p := range gone {
		if p.Label == "else" && !c.showsBranch(earlier, p) {
			unseen = append(unseen, p)
		}
	}
	if len(unseen) == 0 && (len(changed) > 0 || c.rendered[c.file]) {
		return nil
	}
	if len(unseen) > 0 && unseen[0].Label == "text" {
		return []string{"its text changed, and no file that a host is seen to get shows that"}
	}
	return []string{"text changed in a branch that no host takes for certain"}
}

// showsBranch reports whether a changed file or argument is known to come from a branch of a template.
func (c sourceChange) showsBranch(side int, p store.Piece) bool {
	if c.rendered[c.file] && (c.alone || p.Label == "text") {
		return true
	}
	// A literal that is a part of another branch's proves nothing.
	own := slices.DeleteFunc(slices.Clone(p.Texts), func(literal string) bool {
		return slices.ContainsFunc(c.source(side).Pieces, func(other store.Piece) bool {
			return wholePiece(other) != wholePiece(p) &&
				slices.ContainsFunc(other.Texts, func(text string) bool { return strings.Contains(text, literal) })
		})
	})
	return c.showsAll(side, own)
}

// pieceReasons is for plays and tasks, and for the documents and templates of a manifest.
func (c sourceChange) pieceReasons() (reasons []string) {
	// A pair holds an index into the pieces of each side.
	var pairs [][2]int
	all := slices.Concat(c.before.Pieces, c.now.Pieces)
	indexes := make([]int, len(all))
	for i := range indexes {
		indexes[i] = i
	}
	gone := indexes[:len(c.before.Pieces)]
	added := indexes[len(c.before.Pieces):]
	pairBy := func(key func(store.Piece) [2]string) {
		gone, added = pairOff(gone, added, func(i int) [2]string { return key(all[i]) }, func(old, current int) {
			pairs = append(pairs, [2]int{old, current})
		})
	}
	pairBy(wholePiece)
	pairBy(func(p store.Piece) [2]string { return [2]string{p.Label, ""} })
	pairBy(func(p store.Piece) [2]string { return [2]string{"", p.Digests.String()} }) // only renamed
	slices.SortFunc(pairs, func(a, b [2]int) int { return a[1] - b[1] })
	for _, pair := range pairs {
		reasons = append(reasons, c.keyReasons(all[pair[0]], all[pair[1]])...)
	}
	for i := 1; i < len(pairs) && c.kind() == store.TasksSource; i++ {
		if pairs[i][0] < pairs[i-1][0] && !c.explainsOrder(all[pairs[i-1][1]], all[pairs[i][1]]) {
			reasons = append(reasons, "the order of its plays, roles or tasks changed")
			break
		}
	}
	for _, i := range added {
		if !c.moved.explain(all[i]) && !c.explainsNew(all[i]) {
			reasons = append(reasons, all[i].Label+" is new")
		}
	}
	for _, i := range gone {
		if !c.moved.explain(all[i]) && !c.explainsGone(all[i]) {
			reasons = append(reasons, all[i].Label+" is gone")
		}
	}
	return reasons
}

// migratedAway reports whether a key has changed as it does when a migration turns a load or prompt into a variable.
func migratedAway(key string, before, now store.Piece) bool {
	switch {
	case !now.Migrated:
		return false
	case strings.HasPrefix(key, store.LoadPrefix):
		return before.Digests[key] != ""
	}
	return now.Digests[key] == "" && (key == "vars_prompt" || key == store.LoadKey)
}

func keyName(key string) string {
	if strings.HasPrefix(key, store.LoadPrefix) {
		return "vars_files"
	}
	return cmp.Or(strings.Trim(strings.TrimPrefix(key, store.ArgumentPrefix), "()"), "argument")
}

func (c sourceChange) keyReasons(before, now store.Piece) []string {
	var names []string
	for _, key := range changedKeys(before.Digests, now.Digests) {
		if !migratedAway(key, before, now) && (c.kind() != store.TasksSource || !c.explainsKey(before, now, key)) {
			names = append(names, keyName(key))
		}
	}
	if len(names) == 0 {
		return nil
	}
	if now.Digests[store.ContentKey] != "" {
		return []string{now.Label + " changed"}
	}
	return []string{fmt.Sprintf("%s changed in %s", strings.Join(slices.Compact(names), ", "), now.Label)}
}
