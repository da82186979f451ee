package vars

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A stage is the inventory between two of the tasks that change it, group_by and add_host.
type stage struct {
	*inventory.Inventory
	// unknown holds the groups whose members are known only at run time.
	unknown []unknownGroup
	// unnamed holds the add_host tasks that may have given their variables to any host.
	unnamed []*plan.Step
	groups  *jinja.Mapping
	// provenance is that of the tasks that have changed it.
	provenance eval.Provenance
	sum        eval.Digest
}

type unknownGroup struct{ pattern, by string }

func (w *World) stageAt(step *plan.Step) *stage {
	changers := w.writers.changers
	wanted := sort.Search(len(changers), func(i int) bool { return changers[i].Index >= step.Earliest })
	for len(w.stages) <= wanted {
		last := w.stages[len(w.stages)-1]
		next := &stage{Inventory: last.Clone(), unknown: slices.Clip(last.unknown), unnamed: slices.Clip(last.unnamed)}
		next.provenance = w.Track(func() { w.change(next, changers[len(w.stages)-1]) })
		next.provenance.Add(last.provenance)
		w.stages = append(w.stages, next)
	}
	return w.stages[wanted]
}

// Hosts lists the hosts that are known at a step.
func (w *World) Hosts(step *plan.Step) []string { return namesOf(w.stageAt(step).Hosts()) }

// Knows reports whether there is such a host at a step. The local machine is always known.
func (w *World) Knows(host string, step *plan.Step) bool { return w.stageAt(step).Host(host) != nil }

func namesOf(hosts []*inventory.Host) []string {
	names := make([]string, len(hosts))
	for i, host := range hosts {
		names[i] = host.Name
	}
	return names
}

func (w *World) change(next *stage, step *plan.Step) {
	task := step.Task
	hosts := w.hostsOf(step.Play).names
	known := true
	if task.Module == "add_host" {
		name := task.Arg("name", "hostname", "host")
		// A port after the name is not followed.
		known = name != nil && !strings.Contains(name.Value, ":") && w.firstHostLeads(step)
		hosts = hosts[:min(1, len(hosts))] // it runs once for the play
	}
	for _, host := range hosts {
		at := w.At(host, step)
		runs := at.Runs()
		if runs.Never() {
			continue
		}
		known = known && runs.Sure && at.perform().roundsKnown
		for _, turn := range at.perform().rounds {
			inner := &Context{contextKey: at.contextKey, world: w, round: turn}
			known = w.trace("", func() any { inner.join(next); return nil }).Certain() && known
		}
	}
	if !known && task.Module == "add_host" {
		next.unnamed = append(next.unnamed, step)
	}
	if !known {
		for _, name := range ansible.Listed(task.Arg("key", "groups", "groupname", "group")) {
			for pattern := range strings.SplitSeq(w.Project.Pattern(ansible.Search{}, name.Value), ",") {
				next.unknown = append(
					next.unknown,
					unknownGroup{strings.TrimSpace(pattern), "the " + task.Module + " at " + plan.PlaceOf(step)},
				)
			}
		}
	}
}

// join carries out one round of a group_by or add_host.
func (c *Context) join(next *stage) {
	task := c.Step.Task
	names := func(n *yaml.Node) []string {
		if n == nil {
			return nil
		}
		var all []string
		value := c.valueOf(n, nil)
		if jinja.TypeName(value) != "list" {
			value = list(strings.Split(jinja.Str(value), ","))
		}
		for _, name := range jinja.Items(value) {
			all = append(all, strings.ReplaceAll(strings.TrimSpace(jinja.Str(name)), " ", "-"))
		}
		return all
	}
	if task.Module == "group_by" {
		for _, group := range names(task.Arg("key")) {
			next.Join(c.Host, group)
			for _, parent := range names(task.Arg("parents")) {
				next.AddChild(parent, group)
			}
		}
		return
	}
	given := &varfile.Set{}
	for _, arg := range task.Args.All() {
		if !slices.Contains(ansible.AddHostOptions, arg.Name) {
			given.Add(arg)
			c.world.frozen[frozenKey{arg, strings.Join(names(task.Arg("name", "hostname", "host")), "")}] = c
		}
	}
	for _, name := range names(task.Arg("name", "hostname", "host")) {
		host := next.Join(name, names(task.Arg("groups", "groupname", "group"))...)
		host.Vars = append(host.Vars, given)
	}
}

// addedToUnnamedHosts appends the definitions of the add_host tasks of which it is not known what they did.
func (c *Context) addedToUnnamedHosts(found []Candidate, name string) []Candidate {
	if c.abstract() || len(c.world.writers.changers) == 0 || slices.Contains(ansible.AddHostOptions, name) {
		return found
	}
	for _, step := range c.world.stageAt(c.Step).unnamed {
		if given := step.Task.Args.Get(name); given != nil {
			verdict := maybe(false, "only a run can tell which hosts the add_host at %s gives it to", plan.PlaceOf(step))
			found = append(found, Candidate{Var: given, Level: HostLine, Verdict: verdict, Guess: true})
		}
	}
	return found
}

// A frozenKey is a variable that add_host gave to a host. Its value is that of the task, and not of the place where it
// is read.
type frozenKey struct {
	*varfile.Var
	host string
}

// playHosts is who a play runs on.
type playHosts struct {
	names      []string
	member     map[string]bool
	doubt      string
	ranForAny  map[*plan.Step]tracedVerdict
	overrun    error
	provenance eval.Provenance
}

type tracedVerdict struct {
	Verdict
	provenance eval.Provenance
}

func (h *playHosts) has(host string) Verdict {
	switch {
	case h.doubt != "":
		return maybe(h.member[host], "%s", h.doubt)
	case h.member[host]:
		return yes
	}
	return no("its play does not run on %s", host)
}

// HostsOf lists the hosts that a play runs on, as far as they are known.
func (w *World) HostsOf(play *plan.Play) []string { return w.hostsOf(play).names }

// Overrun returns an error if the hosts of a play could not be matched in time.
func (w *World) Overrun(play *plan.Play) error { return w.hostsOf(play).overrun }

func (w *World) hostsOf(play *plan.Play) *playHosts {
	if w.playHosts[play] != nil {
		w.provenance.Add(w.playHosts[play].provenance)
		return w.playHosts[play]
	}
	hosts := &playHosts{member: map[string]bool{}, ranForAny: map[*plan.Step]tracedVerdict{}}
	defer w.forgetAsked(len(w.asked))
	defer w.track(&hosts.provenance)()
	var patterns []string
	result := w.trace("", func() any {
		hostless := &Context{contextKey: contextKey{Host: "no host", Step: play.Start, hostless: true}, world: w}
		for _, n := range ansible.Listed(source.Get(play.Node, "hosts")) {
			if value := hostless.valueOf(n, nil); jinja.TypeName(value) == "list" {
				for _, item := range jinja.Items(value) {
					patterns = append(patterns, jinja.Str(item))
				}
			} else {
				patterns = append(patterns, jinja.Str(value))
			}
		}
		return nil
	})
	now := w.stageAt(play.Start)
	pattern := strings.Join(patterns, ",")
	if !result.Certain() {
		hosts.doubt = "the hosts of its play are computed"
	}
	for _, group := range now.unknown {
		if slices.ContainsFunc(strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune(",:&! ", r) }),
			func(term string) bool { return term != "all" && MatchesPattern(group.pattern, term) }) {
			hosts.doubt = "the hosts of its play depend on " + group.by
		}
	}
	hosts.names = namesOf(now.Match(pattern))
	if now.GaveUpOn(pattern) {
		hosts.doubt = fmt.Sprintf("the pattern of its play's hosts runs past the limit of %v", inventory.MatchLimit)
		hosts.overrun = play.Book.File.ErrorAt(
			source.Get(play.Node, "hosts"),
			fmt.Sprintf("this pattern runs past the limit of %v for one host", inventory.MatchLimit),
		)
	}
	for _, name := range hosts.names {
		hosts.member[name] = true
	}
	w.playHosts[play] = hosts
	return hosts
}
