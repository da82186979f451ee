package vars

import (
	"slices"
	"strconv"
	"strings"
)

// Likeness is the same for hosts that have the same groups and plays throughout the run, and variables of their own
// under the same names.
// Such hosts get the same answer to any question that is not [World.Personal].
func (w *World) Likeness(host string) string {
	var key []string
	for _, play := range w.Plays {
		key = append(key, strconv.FormatBool(w.hostsOf(play).member[host]))
	}
	end := w.Steps[len(w.Steps)-1]
	w.stageAt(end)
	for _, now := range w.stages {
		if known := now.Host(host); known != nil {
			key = append(key, known.SourcePath)
			for _, group := range known.Groups() {
				key = append(key, group.Name)
			}
		}
		key = append(key, "")
	}
	for _, own := range w.OwnVariables(host) {
		key = append(key, own.Name, own.Level.String())
	}
	return strings.Join(key, "\x00")
}

// OwnVariables lists the definitions that are for one host alone, weakest first. An encrypted file is one without a
// name.
func (w *World) OwnVariables(host string) []Candidate {
	var all []Candidate
	var dirs []string
	now := w.stageAt(w.Steps[len(w.Steps)-1])
	for _, play := range w.Plays {
		if known := now.Host(host); known != nil && !slices.Contains(dirs, play.Book.Dir) {
			dirs = append(dirs, play.Book.Dir)
			for _, l := range w.Anywhere(play.End).hostLayers(now.Inventory, known) {
				all = l.addTo(all, "")
				for _, v := range l.set.All() {
					all = l.addTo(all, v.Name)
				}
			}
		}
	}
	return all
}

// Personal reports whether some questions about a host met its name, or a variable of its own.
func (w *World) Personal(ask func()) (personal bool) {
	defer w.watch(&personal)()
	ask()
	return personal
}

// watch finds out whether the work up to the call of its result is personal. What keeps that work for later must keep
// this too.
func (w *World) watch(personal *bool) func() {
	before := w.personal
	w.personal = false
	return func() { *personal, w.personal = w.personal, w.personal || before }
}

// impersonally is deferred around work on a host that is chosen in the same way for all, so that what it meets there
// does not count.
func (w *World) impersonally() func() {
	before := w.personal
	return func() { w.personal = before }
}

// Forget frees what has been worked out for a host.
func (w *World) Forget(host string) { delete(w.contexts, host) }
