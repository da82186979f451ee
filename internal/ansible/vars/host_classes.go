package vars

import (
	"slices"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
)

// HostClass is the same for hosts that have the same groups and plays throughout the run, and variables of their own
// under the same names.
// Such hosts get the same answer to any question whose provenance is not PerHost.
func (w *World) HostClass(host string) string {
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

// Track returns the provenance of all that some work evaluates.
func (w *World) Track(work func()) (provenance eval.Provenance) {
	defer w.forgetAsked(len(w.asked))
	outer := w.provenance
	w.provenance = eval.Provenance{}
	work()
	provenance = w.provenance
	w.provenance = outer
	return provenance
}

// track collects the provenance of the work up to the call of its result. What keeps that work for later must keep this
// too, and add it to the world's whenever the work is reused.
func (w *World) track(into *eval.Provenance) func() {
	outer := w.provenance
	w.provenance = eval.Provenance{}
	return func() {
		*into = w.provenance
		w.provenance = outer
		w.provenance.Add(*into)
	}
}

// forAllHosts is deferred around work on a host that is chosen in the same way for all, so that what is that host's own
// does not set the asking host apart.
func (w *World) forAllHosts() func() {
	before := w.provenance.PerHost
	return func() { w.provenance.PerHost = before }
}

// ForgetAt frees what has been worked out for a host at one step.
func (w *World) ForgetAt(host string, step *plan.Step) {
	delete(w.contexts[host], contextKey{Host: host, Step: step})
}

// Forget frees what has been worked out for a host.
func (w *World) Forget(host string) { delete(w.contexts, host) }
