package vars

import (
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/source"
)

// HostClass is the same for hosts that have the same groups and plays throughout the run, and variables of their own
// under the same names. Such hosts get the same answer to any question whose provenance is not PerHost.
func (w *World) HostClass(host string) eval.Digest {
	class := w.classInInventory(host)
	for _, play := range w.Plays {
		class = class.Then(eval.Of(w.hostsOf(play).member[host]))
	}
	return class
}

type hostInInventory struct {
	inventory *inventory.Inventory
	host      string
	settings  eval.Digest
	folders   eval.Digest
}

func (w *World) classInInventory(host string) eval.Digest {
	last := w.stageAt(w.Steps[len(w.Steps)-1])
	shared := w.records() && len(w.stages) == 1
	key := hostInInventory{last.Inventory, host, w.settings(), w.folders()}
	if shared {
		if class, ok := w.results.classes.Load(key); ok {
			return class.(eval.Digest)
		}
	}
	var parts []string
	for _, now := range w.stages {
		if known := now.Host(host); known != nil {
			parts = append(parts, known.SourcePath)
			for _, group := range known.Groups() {
				parts = append(parts, group.Name)
			}
		}
		parts = append(parts, "")
	}
	for _, own := range w.OwnVariables(host) {
		parts = append(parts, own.Name, own.Level.String())
	}
	class := eval.OfTexts(parts)
	if shared {
		w.results.classes.Store(key, class)
	}
	return class
}

// folders digests those of the run's playbooks, which may hold host_vars.
func (w *World) folders() eval.Digest {
	var dirs []string
	for _, play := range w.Plays {
		if !slices.Contains(dirs, play.Book.Dir) {
			dirs = append(dirs, play.Book.Dir)
		}
	}
	return eval.OfTexts(dirs)
}

// History is the same for a play in all the runs that come to it through the same plays, and that agree on what holds
// for a whole run. With one inventory, each host then has the same values in it, as far as Unneeded agrees.
func (w *World) History(play *plan.Play) eval.Digest {
	history := w.settings().Then(w.folders()).Then(eval.Of(slices.Index(w.Plays, play)))
	history = history.Then(eval.OfTexts(slices.Sorted(maps.Keys(w.writers.factModules))))
	for _, plugin := range w.plugins {
		history = history.Then(eval.Of(plugin.Name)).Then(eval.Of(plugin.File))
	}
	until := play.End.Index
	for _, step := range w.writers.changers {
		if step.Task.Module == "add_host" { // which adds to OwnVariables, wherever it is
			until = max(until, step.Index)
		}
	}
	for _, earlier := range w.Plays {
		if earlier.Start.Index > until {
			break
		}
		history = history.Then(eval.Of(earlier.Play))
		for _, entry := range earlier.Imports {
			for key := range source.Pairs(entry.Node) {
				if key.Value != "name" && !strings.HasSuffix(key.Value, "import_playbook") {
					history = history.Then(eval.Of(entry))
				}
			}
		}
	}
	return history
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

// Note adds to the provenance of the work that is being tracked, as [World.Track] within it does not.
func (w *World) Note(provenance eval.Provenance) { w.provenance.Add(provenance) }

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
	if ofHost := w.contexts[host]; ofHost != nil {
		delete(ofHost.plain, step)
	}
}

// ForgetValuesAt frees the variables that have been worked out for a host at a step. Whether the step runs and what it
// sets are kept, since later steps ask for those.
func (w *World) ForgetValuesAt(host string, step *plan.Step) {
	if ofHost := w.contexts[host]; ofHost != nil && ofHost.plain[step] != nil {
		c := ofHost.plain[step]
		c.known = nil
		c.strongest = nil
		c.answers = nil
	}
}

// Forget frees what has been worked out for a host.
func (w *World) Forget(host string) { delete(w.contexts, host) }
