package rules

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// inventories holds those of a project, each with the folders of the playbooks that it is taken to be for.
type inventories struct {
	project  *ansibleProject
	all      []*pairedInventory
	hostSets map[playInRun]*hostSet
	// groups holds the names of all their groups, in order.
	groups []string
}

// A playInRun is a play with the folder of the playbook that imports it, which decides its inventories.
type playInRun struct {
	play *ansible.Play
	dir  string
}

type pairedInventory struct {
	*inventory.Inventory
	playbookDirs []string
	// owners holds, for each pattern, its hosts and their groups.
	owners map[string]map[string]bool
}

func (hosts *pairedInventory) selects(pattern, owner string) bool {
	if hosts.owners[pattern] == nil {
		owners := map[string]bool{}
		for _, host := range hosts.Match(pattern) {
			owners[host.Name] = true
			for _, group := range host.Groups() {
				owners[group.Name] = true
			}
		}
		hosts.owners[pattern] = owners
	}
	return hosts.owners[pattern][owner]
}

func readInventories(project *ansibleProject) *inventories {
	var dirs []string
	for _, run := range project.Runs {
		if !run.Invented {
			dirs = append(dirs, run.Book.Dir)
		}
	}
	dirs = slices.Compact(slices.Sorted(slices.Values(dirs)))
	found := &inventories{project: project, hostSets: map[playInRun]*hostSet{}}
	for _, sources := range project.InventoryChoices() {
		found.all = append(
			found.all,
			&pairedInventory{
				project.LoadInventory(sources),
				project.PlaybookDirsFor(sources[0], dirs),
				map[string]map[string]bool{},
			},
		)
		for _, group := range project.LoadInventory(sources).Groups() {
			found.groups = append(found.groups, group.Name)
		}
	}
	slices.Sort(found.groups)
	return found
}

// A hostSet is the hosts that a play may run on.
type hostSet struct {
	pattern string
	terms   []string
	paired  []*pairedInventory
	// ownDirs holds the folders whose group_vars and host_vars the play reads under any inventory.
	ownDirs []string
	// readers holds, for each file that was asked about, the inventories under which the play reads it.
	readers map[*varfile.File][]*pairedInventory
}

func (all *inventories) hostsOf(play *plan.Play) *hostSet {
	key := playInRun{play.Play, play.Run.Book.Dir}
	if known := all.hostSets[key]; known != nil {
		return known
	}
	a := &hostSet{
		pattern: hostsPattern(play.Node),
		paired:  all.all,
		ownDirs: []string{play.Book.Dir},
		readers: map[*varfile.File][]*pairedInventory{},
	}
	a.terms = strings.FieldsFunc(a.pattern, func(r rune) bool { return strings.ContainsRune(",: ", r) })
	if play.Run.Invented {
		a.ownDirs = append(a.ownDirs, all.project.Root)
	} else {
		a.paired = slices.DeleteFunc(slices.Clone(all.all), func(hosts *pairedInventory) bool {
			return !slices.Contains(hosts.playbookDirs, play.Run.Book.Dir)
		})
	}
	all.hostSets[key] = a
	return a
}

// has reports whether one of the hosts has a definition of the inventory.
func (a *hostSet) has(d *vars.Candidate) bool {
	named := func() bool { return d.Owner == "all" || slices.Contains(a.terms, d.Owner) }
	if len(a.paired) == 0 {
		return slices.Contains(a.ownDirs, d.InventoryDir()) && (named() || slices.Contains(a.terms, "all"))
	}
	return slices.ContainsFunc(
		a.readersOf(d),
		func(hosts *pairedInventory) bool { return named() || hosts.selects(a.pattern, d.Owner) },
	)
}

func (a *hostSet) readersOf(d *vars.Candidate) []*pairedInventory {
	readers, known := a.readers[d.File]
	if known {
		return readers
	}
	dir := d.InventoryDir()
	for _, hosts := range a.paired {
		if slices.Contains(a.ownDirs, dir) || slices.Contains(hosts.Dirs, dir) || slices.Contains(hosts.Files, d.File) {
			readers = append(readers, hosts)
		}
	}
	a.readers[d.File] = readers
	return readers
}

func hostsPattern(play *yaml.Node) (pattern string) {
	for _, n := range source.Scalars(source.Get(play, "hosts")) {
		pattern += n.Value + ","
	}
	return pattern
}
