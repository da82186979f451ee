package capture

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/inventory"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/progress"
	"github.com/varmigrate/varmigrate/internal/snapshot"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/vars"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// An ansibleProject is what the inventories of one project share.
type ansibleProject struct {
	*capture
	*ansible.Project
	mask        *mask
	needs       *needs
	facts       map[string]*vars.Facts // by group
	inventories *vars.Inventories
	definitions map[string][]*varfile.Var
	written     map[*yaml.Node]*written
	namesRead   map[*yaml.Node][]string
	homes       map[*varfile.File]string
}

func (c *capture) addAnsible(ctx context.Context, found *workspace.Workspace, root workspace.Root) error {
	opened, err := found.Open(root, ansible.Options{Inventories: c.Inventories, ExtraVars: c.ExtraVars, Version: c.AnsibleVersion})
	if err != nil {
		return err
	}
	p := &ansibleProject{
		capture: c, Project: opened, mask: c.maskFor(root.Dir), needs: &needs{project: opened},
		written: map[*yaml.Node]*written{}, namesRead: map[*yaml.Node][]string{}, homes: map[*varfile.File]string{},
	}
	runs, badRuns := p.runs()
	choices, badChoices := p.choices()
	if err := cmp.Or(badRuns, badChoices, p.readFacts()); err != nil {
		return err
	}
	p.inventories, p.definitions = vars.ReadInventories(opened), p.Definitions()
	var dirs []string
	for _, run := range runs {
		dirs = append(dirs, run.Book.Dir)
	}
	unpaired := slices.Clone(runs)
	for _, sources := range choices {
		near := dirs
		if len(p.Settings.Golden.Inventories) == 0 {
			near = p.PlaybookDirsFor(sources[0], dirs)
		}
		paired := slices.DeleteFunc(slices.Clone(runs), func(run *plan.Run) bool { return run.Invented || !slices.Contains(near, run.Book.Dir) })
		unpaired = slices.DeleteFunc(unpaired, func(run *plan.Run) bool { return slices.Contains(paired, run) })
		if err := p.addInventory(ctx, p.inventoryName(sources), p.LoadInventory(sources), paired); err != nil {
			return err
		}
	}
	if len(unpaired) == 0 && (len(choices) > 0 || !p.Loader.IsDir(filepath.Join(p.Root, "group_vars"))) {
		return nil
	}
	return p.addInventory(ctx, path.Join(c.name(p.Root), "no-inventory"), p.LoadInventory(nil), unpaired)
}

func (p *ansibleProject) runs() ([]*plan.Run, error) {
	named, err := matching(p.Settings.Golden.Playbooks, "playbooks")
	var runs []*plan.Run
	for _, path := range named {
		f := p.Loader.Load(path)
		if !ansible.IsPlaybook(f) {
			return nil, &source.Error{Path: f.Path, Message: "this is no playbook, but the setting golden.playbooks names it"}
		}
		runs = append(runs, plan.Of(p.Project, p.Playbook(f)))
	}
	if len(named) == 0 && err == nil {
		// A file of tasks that no playbook reaches has no values of its own.
		runs = slices.DeleteFunc(plan.All(p.Project), func(run *plan.Run) bool { return len(run.Plays) == 0 || run.Invented && len(run.Plays[0].Roles) == 0 })
	}
	if overflow := plan.Overflow(runs); overflow != nil {
		p.fail(overflow)
	}
	return runs, err
}

func (p *ansibleProject) choices() ([][]string, error) {
	if named := p.Settings.Golden.Inventories; len(named) > 0 && len(p.capture.Inventories) == 0 {
		sources, err := matching(named, "inventories")
		return slices.Collect(slices.Chunk(sources, 1)), err
	}
	if note := p.Assumption(); note != "" {
		p.Notes = append(p.Notes, note)
	}
	return p.InventoryChoices(), nil
}

func (p *ansibleProject) inventoryName(sources []string) string {
	name := p.name(sources[0])
	switch {
	case strings.Contains(sources[0], ","):
		return path.Join(p.name(p.Root), "host-list")
	case !ansible.Inside(p.Loader.Real(sources[0]), p.Root):
		return path.Join(p.name(p.Root), outside, path.Base(name))
	}
	return name
}

func (p *ansibleProject) readFacts() (err error) {
	p.facts = map[string]*vars.Facts{}
	for _, group := range slices.Sorted(maps.Keys(p.Settings.Golden.Facts)) {
		given := p.Settings.Golden.Facts[group]
		f := p.Loader.Load(given.Path)
		if given.Text != "" {
			f = varfile.NewFile(source.New(f.Path, given.Text), f.Abs)
		}
		if f.Err != nil {
			return f.Err
		}
		if p.facts[group], err = vars.ReadFacts(f); err != nil {
			return err
		}
	}
	return nil
}

func (p *ansibleProject) factsOf(groups []*inventory.Group) (facts *vars.Facts) {
	for _, group := range groups {
		facts = p.facts[group.Name].Over(facts)
	}
	return facts
}

var groupName = lazy.Regexp(`^[\w-]+$`)

// withStandIns gives an inventory without hosts one for each group that has variables or plays, so that their values are still seen.
func (p *ansibleProject) withStandIns(hosts *inventory.Inventory, runs []*plan.Run) *inventory.Inventory {
	if len(hosts.Hosts()) > 0 {
		return hosts
	}
	groups, dirs := []string{"all"}, append(slices.Clone(hosts.Dirs), p.Root)
	for _, run := range runs {
		dirs = append(dirs, run.Book.Dir)
		for _, play := range run.Plays {
			for _, pattern := range source.Scalars(source.Get(play.Node, "hosts")) {
				groups = append(groups, strings.FieldsFunc(anyTag().ReplaceAllString(pattern.Value, "*"), func(r rune) bool { return strings.ContainsRune(",:& ", r) })...)
			}
		}
	}
	for _, dir := range dirs {
		files, _ := os.ReadDir(filepath.Join(dir, "group_vars")) // it need not exist
		for _, file := range files {
			groups = append(groups, strings.TrimSuffix(file.Name(), filepath.Ext(file.Name())))
		}
	}
	hosts = hosts.Clone()
	for _, group := range slices.Compact(slices.Sorted(slices.Values(groups))) {
		if groupName().MatchString(group) && group != "localhost" {
			hosts.Join("("+group+")", group)
		}
	}
	return hosts
}

func (p *ansibleProject) addInventory(ctx context.Context, name string, hosts *inventory.Inventory, runs []*plan.Run) error {
	alone := p.PlaybookFor(nil, nil)
	alone.Plays[0].Tasks = nil
	hosts, runs = p.withStandIns(hosts, runs), append([]*plan.Run{plan.Of(p.Project, alone)}, runs...)
	target, names := &snapshot.Target{Name: name, Groups: map[string]snapshot.Set{}}, map[string]bool{}
	var worlds []*vars.World
	for _, run := range runs {
		world := vars.NewWorld(run, hosts)
		world.Portable, world.Moot, world.FactsOf, world.Inventories = true, p.needs.moot, p.factsOf, p.inventories
		for _, play := range run.Plays {
			for _, host := range world.HostsOf(play) {
				names[host] = true
			}
		}
		worlds = append(worlds, world)
	}
	target.Hosts, target.Own = slices.SortedFunc(maps.Keys(names), snapshot.CompareNames), make([]map[string]string, len(names))
	members := map[string][]string{}
	for _, host := range target.Hosts {
		if members["all"] = append(members["all"], host); hosts.Host(host) != nil {
			for _, group := range hosts.Host(host).Groups()[1:] {
				members[group.Name] = append(members[group.Name], host)
			}
		}
	}
	for group, hosts := range members {
		target.Groups[group] = target.SetOf(hosts)
	}
	values := newTable(target)
	r := &resolver{ansibleProject: p, values: values, personal: map[personalKey][]hostGroup{}}
	for i := range worlds {
		progress.Stage(ctx, "resolving playbook %d of %d, with %s", i+1, len(worlds), name)
		if err := r.resolve(ctx, worlds[i]); err != nil {
			return err
		}
		worlds[i] = nil // it holds much
	}
	p.Targets = append(p.Targets, values.finish())
	return nil
}

// playName tells a play from the others of its target, in a way that a migration keeps.
func (p *ansibleProject) playName(target *snapshot.Target, play *plan.Play) snapshot.Play {
	named := snapshot.Play{Book: p.name(play.Run.Book.File.Abs)}
	switch {
	case play.Run.Invented:
		named.Book, named.Name = p.name(play.Roles[len(play.Roles)-1].Role.Dir), "role"
	case named.Book != "":
		var hosts []string
		for _, pattern := range source.Scalars(source.Get(play.Node, "hosts")) {
			hosts = append(hosts, pattern.Value)
		}
		named.Name = anyTag().ReplaceAllString(cmp.Or(source.Text(source.Get(play.Node, "name")), strings.Join(hosts, ",")), "…")
	}
	for n, name := 2, named.Name; slices.ContainsFunc(target.Plays, func(other snapshot.Play) bool { return other.Book == named.Book && other.Name == named.Name }); n++ {
		named.Name = fmt.Sprintf("%s #%d", name, n)
	}
	return named
}
