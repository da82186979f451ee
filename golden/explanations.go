package golden

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/golden/digest"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// evidence is what the comparison of tasks has seen, beyond what it reports. Its paths are as they are shown.
type evidence struct {
	// writers holds the tasks that write a file which is reported, and texts those files, before and after.
	writers map[store.Place]bool
	texts   [2]map[string]bool
	// renamed gives the new name of each copied file that is written as it was, and renamers holds their tasks.
	renamed  map[string]string
	renamers map[store.Place]bool
	// plays holds the names of those that gain or lose hosts.
	plays map[string]bool
}

func newEvidence() *evidence {
	return &evidence{
		writers:  map[store.Place]bool{},
		texts:    [2]map[string]bool{{}, {}},
		renamed:  map[string]string{},
		renamers: map[store.Place]bool{},
		plays:    map[string]bool{},
	}
}

// The indexes of the two versions.
const (
	earlier = iota
	later
)

// explanations answers whether a report already tells of a change to a piece of a file. A reported change counts only
// for the piece that it comes from, so that no edit hides another.
type explanations struct {
	*Report
	*evidence
	show func(string) string
	// alone is set if nothing is edited but one piece of one file, so that all effects are that edit's.
	alone bool
	// These hold the files that changes are reported from.
	rendered, taskFiles, valueFiles map[string]bool
	// variables holds those that changed.
	variables map[string]bool
	// ofTask holds the arguments that changed in each task.
	ofTask map[store.Place][]string
	// goneTasks holds the homes and names of the tasks that are gone, and each such home with no name.
	goneTasks map[[2]string]bool
	versions  [2]*version
}

func newExplanations(r *Report, seen *evidence, before, now *store.State, show func(string) string) *explanations {
	e := &explanations{
		Report:     r,
		evidence:   seen,
		show:       show,
		rendered:   map[string]bool{},
		taskFiles:  map[string]bool{},
		valueFiles: map[string]bool{},
		variables:  map[string]bool{},
		ofTask:     map[store.Place][]string{},
		goneTasks:  map[[2]string]bool{},
		versions:   [2]*version{newVersion(before), newVersion(now)},
	}
	e.alone = len(r.Values)+len(r.Expressions)+len(r.Hosts) == 0 && countEdits(before.Sources, now.Sources) == 1
	for _, change := range r.Files {
		e.rendered[change.Source] = true
	}
	for _, change := range r.Tasks {
		place := store.Place{File: change.File, Line: change.Line}
		// A keyword that is a mapping is reported key by key, as (environment.PATH).
		if keyword, _, nested := strings.Cut(change.Argument, "."); nested {
			if strings.HasPrefix(keyword, "(") {
				keyword += ")"
			}
			change.Argument = keyword
		}
		e.ofTask[place] = append(e.ofTask[place], change.Argument)
		e.taskFiles[change.File] = true
		if change.Line == 0 {
			home := store.Home(change.File)
			e.goneTasks[[2]string{home, withoutTags(change.Name)}] = true
			e.goneTasks[[2]string{home, anyTask}] = true
		}
	}
	for _, change := range r.Values {
		e.valueFiles[change.File] = true
		e.variables[variableOf(change.Name)] = true
	}
	return e
}

// anyTask is the name of none.
const anyTask = "\x00"

func variableOf(name string) string { return strings.Trim(store.Variable(name), `"'`) }

// countEdits counts the pieces that differ, and the files that differ as a whole.
func countEdits(before, now []store.Source) int {
	edits := func(sources []store.Source) (all [][3]string) {
		for _, s := range sources {
			all = append(all, [3]string{s.Name, "", s.File.String()})
			for _, p := range s.Pieces {
				all = append(all, [3]string{s.Name, p.Label, p.Digests.String()})
			}
		}
		return all
	}
	gone, added := pairOff(edits(before), edits(now), func(edit [3]string) [3]string { return edit }, nil)
	return max(len(gone), len(added))
}

// withoutTags keeps of a name what comes before its first tag, however that is shown.
func withoutTags(name string) string {
	name, _, _ = strings.Cut(strings.ReplaceAll(name, "…", "{"), "{")
	return strings.Join(strings.Fields(name), " ")
}

// showsAll reports whether one changed file or argument has all of some texts, on one side.
func (e *explanations) showsAll(side int, texts []string) bool {
	hasAll := func(whole string) bool {
		return len(texts) > 0 &&
			!slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(whole, text) })
	}
	for text := range e.texts[side] {
		if hasAll(text) {
			return true
		}
	}
	return slices.ContainsFunc(e.Tasks, func(c TaskChange) bool { return hasAll([2]string{c.Before, c.After}[side]) })
}

func isPlay(p store.Piece) bool { return p.Label == "play" || strings.HasPrefix(p.Label, "play ") }

func isSet(p store.Piece) bool { return p.Digests[store.ModuleKey] == digest.Text(digest.SetModule) }

func (c sourceChange) source(side int) store.Source { return [2]store.Source{c.before, c.now}[side] }

// contents is empty for a piece of a snapshot.
func (c sourceChange) contents(side int, p store.Piece) store.Contents {
	s := c.source(side)
	if s.Uses == nil {
		return store.Contents{}
	}
	return s.Uses.Contents(store.Place{File: s.Name, Line: p.Line})
}

// effectsIn lists the arguments that changed in a later piece or in the tasks that it leads to, and says whether those
// write a file that changed.
func (c sourceChange) effectsIn(p store.Piece) (arguments []string, writes bool) {
	for place := range c.contents(later, p).Tasks {
		place.File = c.show(place.File)
		arguments = append(arguments, c.ofTask[place]...)
		writes = writes || c.writers[place]
	}
	return arguments, writes
}

// playNumber tells apart the plays of a playbook that have one name.
var playNumber = lazy.Regexp(` #\d+$`)

// changesHosts reports whether a play, or one that it imports, gains or loses hosts.
func (c sourceChange) changesHosts(side int, p store.Piece) bool {
	if _, name, named := strings.Cut(p.Label, " "); named && c.plays[withoutTags(name)] {
		return true
	}
	for place := range c.contents(side, p).Tasks {
		for _, play := range c.versions[side].tasks()[place].plays {
			if c.plays[play] {
				return true
			}
		}
	}
	return false
}

func (c sourceChange) explainsNew(p store.Piece) bool {
	arguments, _ := c.effectsIn(p)
	if p.Holder {
		return slices.Contains(arguments, TaskRuns) || isPlay(p) && c.changesHosts(later, p)
	}
	return c.setsReported(later, p) || len(arguments) > 0
}

func (c sourceChange) explainsGone(p store.Piece) bool {
	kind, name, _ := strings.Cut(p.Label, " ")
	switch kind {
	case "block": // its tasks are pieces too
		return c.goneTasks[[2]string{store.Home(c.file), anyTask}]
	case "play", "role", "include":
		return c.losesTasks(p) || isPlay(p) && c.changesHosts(earlier, p)
	}
	return c.goneTasks[[2]string{store.Home(c.file), withoutTags(name)}] || c.setsReported(earlier, p)
}

// losesTasks reports whether a task that an earlier piece led to is gone, or runs elsewhere.
func (c sourceChange) losesTasks(p store.Piece) bool {
	role, isRole := strings.CutPrefix(p.Label, "role ")
	contents := c.contents(earlier, p)
	held := map[[2]string]bool{}
	for place := range contents.Tasks {
		if task, runs := c.versions[earlier].tasks()[place]; runs {
			held[[2]string{store.Home(c.show(place.File)), task.label}] = true
		}
	}
	return slices.ContainsFunc(c.Tasks, func(change TaskChange) bool {
		if change.Argument != TaskRuns {
			return false
		}
		if c.before.Uses == nil { // a snapshot does not say what leads to a task
			return c.alone || isRole && strings.Contains("/"+change.File, "/"+role+"/tasks")
		}
		return held[[2]string{store.Home(change.File), change.Name}]
	})
}

// setsHere reports whether a variable has changed, and a host takes it from this file on one side.
func (c sourceChange) setsHere(side int, name string) bool {
	return c.variables[name] && c.versions[side].takes(name, store.Home(c.source(side).Name))
}

// loadsReported reports whether a task loads a file whose variables have changed.
func (c sourceChange) loadsReported(side int, p store.Piece) bool {
	return slices.ContainsFunc(c.contents(side, p).Loads, func(file string) bool {
		return slices.ContainsFunc(c.Values, func(change ValueChange) bool {
			name := variableOf(change.Name)
			return c.versions[side].takes(name, file) && !c.versions[later-side].takes(name, file)
		})
	})
}

// setsReported reports whether a task only defines variables, and the report has their values. A load has no arguments
// here, since its variables are its file's.
func (c sourceChange) setsReported(side int, p store.Piece) bool {
	assigns := false
	for key := range p.Digests {
		if name, isArgument := strings.CutPrefix(key, store.ArgumentPrefix); isArgument {
			if !c.setsHere(side, name) {
				return false
			}
			assigns = true
		}
	}
	return isSet(p) && (assigns || c.loadsReported(side, p))
}

// explainsInput is for the vars or the loop of a piece, which show only in what reads them. A part that is not known
// shows nothing, so there must be none that names them, and none at all beside another edit.
func (c sourceChange) explainsInput(p store.Piece, key string, onlyKey bool) bool {
	names := p.Names[key]
	if key == "vars" && p.CallsRole { // they are compared as values
		return slices.ContainsFunc(names, func(name string) bool { return c.setsHere(later, name) })
	}
	arguments, writes := c.effectsIn(p)
	// A no_log that comes or goes keeps the arguments from being compared, so it accounts for none.
	if len(arguments) == 0 && !writes || slices.Contains(arguments, noLogKeyword) {
		return false
	}
	for place := range c.contents(later, p).Tasks {
		for _, unknown := range c.versions[later].tasks()[place].unknown {
			if !c.alone || !onlyKey ||
				slices.ContainsFunc(names, func(name string) bool { return strings.Contains(unknown, name) }) {
				return false
			}
		}
	}
	return true
}

// explainsKey is for a keyword or argument of a play or task that is on both sides.
func (c sourceChange) explainsKey(before, p store.Piece, key string) bool {
	arguments, writes := c.effectsIn(p)
	has := func(argument string) bool { return slices.Contains(arguments, argument) }
	argument, isArgument := strings.CutPrefix(key, store.ArgumentPrefix)
	switch {
	case key == "hosts", strings.HasPrefix(key, store.VariablePrefix), strings.HasPrefix(key, store.LoadPrefix):
		// The variables of a play have keys only while it has no hosts.
		return c.changesHosts(later, p) || c.changesHosts(earlier, before)
	case key == store.ConnectionKey, key == store.PlaceKey:
		return false
	case key == store.LoadKey:
		return c.loadsReported(later, p) || c.loadsReported(earlier, before)
	case key == "when":
		return has(TaskRuns)
	case key == store.ModuleKey:
		return has(TaskModule)
	case key == "vars" || key == "loop" || strings.HasPrefix(key, "with_"):
		return c.explainsInput(p, key, len(changedKeys(before.Digests, p.Digests)) == 1)
	case !isArgument:
		isParameter := strings.HasPrefix(p.Label, "role ") && (c.setsHere(later, key) || c.setsHere(earlier, key))
		return has("("+key+")") || isParameter
	case p.Holder:
		choosesTasks := slices.Contains([]string{"", "file", "name", "tasks_from"}, argument)
		return choosesTasks && (has(TaskRuns) || c.losesTasks(before))
	case isSet(p):
		return c.setsHere(later, argument) || c.setsHere(earlier, argument)
	case argument == "content":
		return writes || has(argument)
	case argument == "src":
		return has(argument) || c.renamers[store.Place{File: c.file, Line: p.Line}]
	case argument == "":
		return has("cmd") || has("free_form") || has("file") || has(TaskModule)
	}
	return has(argument) || has(TaskModule)
}

// explainsOrder is for pieces that have changed places. Each must run on a known host, or its move shows nowhere.
func (c sourceChange) explainsOrder(first, second store.Piece) bool {
	runs := func(p store.Piece) bool {
		for place := range c.contents(later, p).Tasks {
			if _, found := c.versions[later].tasks()[place]; found {
				return true
			}
		}
		return false
	}
	return runs(first) && runs(second) && slices.ContainsFunc(c.now.Pieces, func(p store.Piece) bool {
		arguments, _ := c.effectsIn(p)
		return slices.Contains(arguments, TaskOrder)
	})
}
