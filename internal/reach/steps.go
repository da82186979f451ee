package reach

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/scoped"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A history is a sequence of plays. Playbooks that only import another share theirs, and are followed once.
type history map[*ansible.Play]history

func (a *Analysis) visitRuns() {
	all := history{}
	for _, run := range a.Runs {
		past := all
		for _, play := range run.Plays {
			if slices.ContainsFunc(play.Imports, func(entry *ansible.Play) bool {
				return len(entry.Vars.All()) > 0 || source.Get(entry.Node, "when") != nil
			}) {
				past = history{}
			}
			if past[play.Play] == nil {
				past[play.Play] = history{}
				for _, step := range run.Steps[play.Start.Index:play.End.Index] {
					a.visitStep(step)
				}
			}
			past = past[play.Play]
		}
	}
}

// ofPlayAlone holds the keywords of a play that its tasks do not inherit.
var ofPlayAlone = strings.Fields("name hosts serial gather_facts gather_subset vars vars_files vars_prompt strategy order max_fail_percentage")

func (a *Analysis) visitStep(step *plan.Step) {
	v, play := a.visitAt(step), step.Play
	if step == play.Start {
		v.startPlay()
	}
	if step.Task == nil {
		return
	}
	v.touched[step.Task.File] = true
	for _, site := range a.taskSites(step.Task) {
		if step.Acts() || site.Keyword == "name" || site.Keyword == "role" || step.Task.ModuleKey != nil && site.Keyword == step.Task.ModuleKey.Value {
			v.site(site, nil, nil)
		}
	}
	if !step.Acts() {
		return
	}
	for at := step.Parent; at != nil; at = at.Parent {
		v.inherited(at.Task)
	}
	for _, entry := range append([]*ansible.Play{play.Play}, play.Imports...) {
		for _, site := range a.byPlay[entry] {
			if !slices.Contains(ofPlayAlone, site.Keyword) {
				v.site(site, nil, nil)
			}
		}
	}
	for _, f := range step.Renders {
		v.template(f, nil)
	}
}

func (v *visit) startPlay() {
	play := v.at.Step.Play
	for _, entry := range append([]*ansible.Play{play.Play}, play.Imports...) {
		v.touched[entry.Book.File] = true
		for _, site := range v.byPlay[entry] {
			if site.Keyword != "vars_files" && site.Keyword != "when" && (site.Variable == "" || site.Scalar.Tag == "!static" || play.Prompts.Get(site.Variable) != nil) {
				v.site(site, nil, nil)
			}
		}
	}
	for _, load := range play.Loads {
		early := v.at.WhileLoading(load)
		(&visit{setting: v.newSetting(early), at: early}).value(load.File, load.Node, nil)
		for _, f := range load.Files {
			v.touched[f] = true
		}
	}
}

// inherited visits what a step takes over from a task above it.
func (v *visit) inherited(task *ansible.Task) {
	if task.Dynamic() {
		for key, value := range source.Pairs(task.Arg("apply")) {
			for _, n := range source.Scalars(value) {
				if site := v.byScalar[n]; site != nil && key.Value != "vars" {
					v.site(site, nil, nil)
				}
			}
		}
		return
	}
	for _, site := range v.taskSites(task) {
		if site.Keyword != "name" && site.Keyword != "role" && (task.ModuleKey == nil || site.Keyword != task.ModuleKey.Value) {
			v.site(site, nil, nil)
		}
	}
}

// taskSites lists what a task evaluates itself, with the sites that aliases bring in.
func (a *Analysis) taskSites(task *ansible.Task) []*ansible.Site {
	sites, ok := a.byTask[task]
	if ok {
		return sites
	}
	a.indexFile(task.File)
	add := func(n *yaml.Node) {
		for _, site := range a.sitesIn(task.File, n) {
			_, loads := a.Project.Lookup(site.Scalar, scoped.VarsFileLookup)
			if site.Variable == "" || site.Task != task || loads {
				sites = append(sites, site)
			}
		}
	}
	if task.Node.Kind == yaml.ScalarNode {
		add(task.Node)
	}
	for key, value := range source.Pairs(task.Node) {
		if key.Value != "vars" && (task.Module != ansible.BlockModule || !slices.Contains([]string{"block", "rescue", "always"}, key.Value)) {
			add(value)
		}
	}
	// In key=value arguments, a bare expression is a part of one scalar.
	if bare := task.Arg(map[string]string{"debug": "var", "assert": "that"}[task.Module]); bare != nil && bare.Kind == yaml.ScalarNode && a.byScalar[bare] == nil {
		sites = append(sites, a.builtSite(task.File, bare, ansible.Condition))
	}
	for _, assignment := range task.Assignments() {
		if old := a.OldValue(task, assignment); old != nil {
			sites = append(sites, old.Site)
		}
	}
	a.byTask[task] = sites
	return sites
}

func (a *Analysis) builtSite(f *varfile.File, n *yaml.Node, form ansible.Form) *ansible.Site {
	site := a.Project.SiteOf(f, n, form)
	for _, read := range a.ReadsOf(site) {
		read.Fixed = true
	}
	return site
}

// sitesIn lists the sites at and below a node.
func (a *Analysis) sitesIn(f *varfile.File, n *yaml.Node) []*ansible.Site {
	if n = source.Resolve(n); n == nil || n.Tag == "!unsafe" || n.Tag == "!vault" {
		return nil
	}
	sites, ok := a.inValue[n]
	if ok {
		return sites
	}
	a.indexFile(f)
	switch {
	case a.byScalar[n] != nil:
		sites = append(sites, a.byScalar[n])
	case n.Kind == yaml.ScalarNode && ansible.Templated(n.Value):
		sites = append(sites, a.builtSite(f, n, ansible.Value))
	}
	for _, child := range n.Content {
		sites = append(sites, a.sitesIn(f, child)...)
	}
	a.inValue[n] = sites
	return sites
}
