package capture

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func (p *ansibleProject) addInventory(
	ctx context.Context,
	name string,
	hosts *inventory.Inventory,
	runs []*plan.Run,
) error {
	p.PartlyRead[name] = p.hasPrivateFacts || p.hasPrivateSource(hosts)
	alone := p.PlaybookFor(nil, nil)
	alone.Plays[0].Tasks = nil
	hosts = p.withStandIns(hosts, runs)
	runs = append([]*plan.Run{plan.Of(p.Project, alone)}, runs...)
	target := &store.Target{Name: name, Groups: map[string]store.Set{}}
	names := map[string]bool{}
	kept := p.keptFor(hosts)
	indexed := p.indexesInventories()
	worldOf := func(run *storedRun) *vars.World {
		world := vars.NewWorld(run.Run, hosts)
		world.ForSnapshot = true
		p.recordNeeds(world, &run.unneeded)
		world.Share(&kept.results)
		world.FactsOf = p.factsOf
		world.Inventories = p.inventories
		if indexed {
			world.OfHosts = p.ofHosts
		}
		return world
	}
	all := parallel.Map(runs, func(run *plan.Run) *storedRun {
		stored := &storedRun{Run: run}
		stored.world = worldOf(stored)
		return stored
	})
	for _, run := range all {
		world := run.world
		for _, play := range run.Plays {
			if ctx.Err() != nil { // a group_by before it is evaluated for every host
				return ctx.Err()
			}
			if err := world.Overrun(play); err != nil {
				p.fail(err)
				return nil
			}
			for _, host := range world.HostsOf(play) {
				names[host] = true
			}
		}
	}
	target.Hosts = slices.SortedFunc(maps.Keys(names), store.CompareNames)
	target.Own = make([]map[string]string, len(names))
	members := map[string][]string{}
	for _, host := range target.Hosts {
		members["all"] = append(members["all"], host)
		if hosts.Host(host) != nil {
			for _, group := range hosts.Host(host).Groups()[1:] {
				members[group.Name] = append(members[group.Name], host)
			}
		}
	}
	for group, hosts := range members {
		target.Groups[group] = target.SetOf(hosts)
	}
	for _, run := range all {
		p.addRun(target, run, run.world)
	}
	tasks := p.layOutTasks(target, all)
	values := newTableWith(target, kept.answers)
	p.resolveRuns(ctx, values, all, worldOf)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	p.Targets = append(p.Targets, tasks.takeRows(values.finish()))
	return nil
}

// mostKept is the size of [vars.Results] from which the next inventory starts afresh, so that memory does not grow
// with the number of inventories. It comes to about 50 MiB.
const mostKept = 400_000

// keptWork is what has been evaluated for some inventories. Most of it holds for the next one too.
type keptWork struct {
	results vars.Results
	answers *answerPool
	// inventories must outlive the results.
	inventories []*inventory.Inventory
}

func (p *ansibleProject) keptFor(hosts *inventory.Inventory) *keptWork {
	if p.kept == nil || p.kept.results.Size() >= mostKept {
		p.kept = &keptWork{answers: newAnswerPool()}
	}
	p.kept.inventories = append(p.kept.inventories, hosts)
	return p.kept
}

var groupName = lazy.Regexp(`^[\w-]+$`)

// withStandIns gives an inventory without hosts one for each group that has variables or plays, so that their values
// are still seen.
// If its hosts are private, it also gets those that public host_vars name.
func (p *ansibleProject) withStandIns(hosts *inventory.Inventory, runs []*plan.Run) *inventory.Inventory {
	if len(hosts.Hosts()) > 0 {
		return hosts
	}
	groups := []string{"all"}
	dirs := append(slices.Clone(hosts.Dirs), p.Root)
	for _, run := range runs {
		dirs = append(dirs, run.Book.Dir)
		for _, play := range run.Plays {
			groups = append(
				groups,
				strings.FieldsFunc(
					anyTag().ReplaceAllString(hostPattern(play), "*"),
					func(r rune) bool { return strings.ContainsRune(",:& ", r) },
				)...)
		}
	}
	for _, dir := range dirs {
		groups = append(groups, p.ownersIn(filepath.Join(dir, "group_vars"))...)
	}
	private := p.hasPrivateSource(hosts)
	hosts = hosts.Clone()
	for i := 0; private && i < len(dirs); i++ {
		for _, host := range p.ownersIn(filepath.Join(dirs[i], "host_vars")) {
			hosts.Join(host)
		}
	}
	for _, group := range slices.Compact(slices.Sorted(slices.Values(groups))) {
		if groupName().MatchString(group) && group != "localhost" {
			hosts.Join("("+group+")", group)
		}
	}
	return hosts
}

func (p *ansibleProject) hasPrivateSource(hosts *inventory.Inventory) bool {
	return slices.ContainsFunc(hosts.Dynamic, func(path string) bool { return p.Loader.Load(path).Withheld() })
}

// ownersIn lists the groups or hosts that have public variables in a folder.
func (p *ansibleProject) ownersIn(dir string) (owners []string) {
	entries, _ := p.Loader.ReadDir(dir) // it need not exist
	for _, entry := range entries {
		owner := entry.Name()
		if extension := filepath.Ext(owner); slices.Contains(varfile.Extensions, extension) {
			owner = strings.TrimSuffix(owner, extension)
		}
		files := p.Loader.Find(dir, owner, varfile.Extensions)
		if slices.ContainsFunc(files, func(f *varfile.File) bool { return !f.Withheld() }) &&
			!strings.HasPrefix(owner, ".") {
			owners = append(owners, owner)
		}
	}
	return owners
}

// playName tells a play from the others of its target, in a way that a migration keeps.
func (p *ansibleProject) playName(target *store.Target, play *plan.Play) store.Play {
	named := store.Play{Book: p.name(play.Run.Book.File.Abs)}
	switch {
	case play.Run.Invented:
		named.Book = p.name(play.Roles[len(play.Roles)-1].Role.Dir)
		named.Name = "role"
	case named.Book != "":
		named.Name = anyTag().ReplaceAllString(cmp.Or(source.Text(source.Get(play.Node, "name")), hostPattern(play)), "…")
	}
	for n, name := 2, named.Name; slices.ContainsFunc(target.Plays, func(other store.Play) bool { return other.Book == named.Book && other.Name == named.Name }); n++ {
		named.Name = fmt.Sprintf("%s #%d", name, n)
	}
	return named
}

// hostPattern gives a play's hosts as they are written, with commas between the items of a list.
func hostPattern(play *plan.Play) string {
	var patterns []string
	for _, pattern := range source.Scalars(source.Get(play.Node, "hosts")) {
		patterns = append(patterns, pattern.Value)
	}
	return strings.Join(patterns, ",")
}
