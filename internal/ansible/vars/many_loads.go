package vars

import (
	"iter"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// EarlierLoads are loads of a name in a run, where a list of candidates does not spell them all out. With n
// roles that each load and read a name, the whole lists would take time in n².
type EarlierLoads struct {
	// HiddenBy is the load after them, if that surely ran. Otherwise they may win, and none has a namespace. Those that
	// surely ran, and the latest whose values are templates, are then listed all the same.
	HiddenBy *plan.Load
	// Distant holds the first of them, if there are too many templates among the rest to list theirs too.
	Distant *EarlierLoads
	writers []writer
}

// ListedTemplates is how many templates are listed among the values of earlier loads.
const ListedTemplates = 32

// Len counts the loads.
func (e *EarlierLoads) Len() int { return len(e.writers) }

// At returns one of the loads, and its definition of the name.
func (e *EarlierLoads) At(i int) (*plan.Load, *varfile.Var) {
	return e.writers[i].Load, e.writers[i].Var
}

// SeenLoads says how many of each name's loads [EarlierLoads.Unseen] has yielded.
type SeenLoads map[*writer]int

// Unseen yields the loads that it has not yielded for seen yet, each with the file that has the name.
func (e *EarlierLoads) Unseen(seen SeenLoads) iter.Seq2[*plan.Load, *varfile.File] {
	return func(yield func(*plan.Load, *varfile.File) bool) {
		for first := &e.writers[0]; seen[first] < len(e.writers); {
			by := e.writers[seen[first]]
			seen[first]++
			if !yield(by.Load, by.Var.File) {
				return
			}
		}
	}
}

// loadIndex leads past the many loads of a name.
type loadIndex struct {
	*shortcuts
	// templated holds, for each writer, the place of the last one up to it whose value has a template, or -1.
	templated    []int
	hasNamespace bool
}

// loadIndexOf returns nil if each load of the name matters by itself.
func (w *World) loadIndexOf(name string) *loadIndex {
	known, ok := w.definers().loadIndexes.Load(name)
	if !ok {
		known, _ = w.definers().loadIndexes.LoadOrStore(name, w.newLoadIndex(w.writers.loaded[name]))
	}
	return known.(*loadIndex)
}

func (w *World) newLoadIndex(writers []writer) *loadIndex {
	if slices.ContainsFunc(writers, func(by writer) bool { return by.Load == nil || by.Load.Merges }) {
		return nil
	}
	index := &loadIndex{shortcuts: w.newShortcuts(writers)}
	if index.shortcuts == nil {
		return nil
	}
	last := -1
	for i, by := range writers {
		if by.Var.Value != nil && holdsTemplate(by.Var.Value) {
			last = i
		}
		index.templated = append(index.templated, last)
		index.hasNamespace = index.hasNamespace || by.Load.Namespace != ""
	}
	return index
}

// Abridge is [Context.AppendCandidates] for any host and an empty list, but it may leave out the earlier of many loads.
// It then returns those too.
func (c *Context) Abridge(found []Candidate, name string) ([]Candidate, *EarlierLoads) {
	if len(c.world.writers.loaded[name]) <= 2*spelledOut || c.hostvars || c.loading != nil {
		return c.AppendCandidates(found, name), nil
	}
	loads, earlier := c.latestLoads(name)
	if earlier == nil {
		return c.AppendCandidates(found, name), nil
	}
	abridged := *c
	abridged.latestLoaded = loads
	found = abridged.AppendCandidates(found, name)
	// Whether a chain yields to an installed role depends on every load.
	if slices.ContainsFunc(found, func(candidate Candidate) bool { return candidate.installed() }) {
		return c.AppendCandidates(found[:0], name), nil
	}
	return found, earlier
}

// latestLoads is what Abridge has in place of [Context.included]. Both results are nil if it can leave nothing out.
func (c *Context) latestLoads(name string) ([]Candidate, *EarlierLoads) {
	index := c.world.loadIndexOf(name)
	writers := c.world.writers.loaded[name]
	last := c.lastThatMayFollow(writers)
	if index == nil || last < spelledOut {
		return nil, nil
	}
	if latest := c.asIncluded(writers[last].candidate(), name); latest.Always() {
		return []Candidate{latest}, &EarlierLoads{HiddenBy: latest.Load, writers: writers[:last]}
	}
	if index.hasNamespace {
		return nil, nil
	}
	var found []Candidate
	files := map[*varfile.File]bool{}
	for last >= 0 && (len(files) < spelledOut || writers[last].Step.Index >= c.Step.Index) {
		found = c.addIncluded(found, 0, writers[last].candidate(), name)
		if listed := &found[len(found)-1]; listed.Always() {
			return nil, nil
		} else if !listed.Never() {
			files[listed.Load.File] = true
		}
		last = c.lastThatMayFollow(writers[:last])
	}
	if last < 0 {
		return nil, nil
	}
	return c.addEarlierLoads(found, index, writers[:last+1], name)
}

// addEarlierLoads lists those of some loads that must be listed, and returns the rest.
func (c *Context) addEarlierLoads(
	found []Candidate,
	index *loadIndex,
	writers []writer,
	name string,
) ([]Candidate, *EarlierLoads) {
	first := index.lastThatMayBeSure(c, writers)
	for first >= 0 && !c.isSureLoad(writers[first], name) {
		first = index.lastThatMayBeSure(c, writers[:first])
	}
	earlier := &EarlierLoads{writers: writers[max(first, 0):]}
	listed := 0
	for i := index.templated[len(writers)-1]; i > first; i = index.templatedBefore(i) {
		if listed == ListedTemplates {
			earlier.Distant = &EarlierLoads{writers: writers[first+1 : i+1]}
			break
		}
		if c.mayFollow(writers[i].Step) {
			found = append(found, c.asIncluded(writers[i].candidate(), name))
			listed++
		}
	}
	if first < 0 {
		return found, earlier
	}
	found = append(found, c.asIncluded(writers[first].candidate(), name))
	// Those that it hides do not win, so a migration may give them namespaces.
	for _, hidden := range c.earlier(nil, writers[:first]) {
		found = c.addIncluded(found, 0, hidden, name)
	}
	return found, earlier
}

func (c *Context) isSureLoad(by writer, name string) bool {
	candidate := c.asIncluded(by.candidate(), name)
	return c.mayFollow(by.Step) && candidate.Always()
}

func (index *loadIndex) templatedBefore(i int) int {
	if i == 0 {
		return -1
	}
	return index.templated[i-1]
}
