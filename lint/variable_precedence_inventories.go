package lint

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/inventory"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/vars"
)

// inventories holds those of a project, each with the folders of the playbooks that it is taken to be for.
type inventories struct {
	project *ansibleProject
	all     []*pairedInventory
	reached map[reachKey]bool
	// groups holds the names of all their groups, in order.
	groups []string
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

type reachKey struct {
	play  *ansible.Play
	file  *varfile.File
	owner string
}

func readInventories(project *ansibleProject) *inventories {
	var dirs []string
	for _, run := range project.Runs {
		if !run.Invented {
			dirs = append(dirs, run.Book.Dir)
		}
	}
	dirs = slices.Compact(slices.Sorted(slices.Values(dirs)))
	found := &inventories{project: project, reached: map[reachKey]bool{}}
	for _, sources := range project.InventoryChoices() {
		found.all = append(found.all, &pairedInventory{project.LoadInventory(sources), project.PlaybookDirsFor(sources[0], dirs), map[string]map[string]bool{}})
		for _, group := range project.LoadInventory(sources).Groups() {
			found.groups = append(found.groups, group.Name)
		}
	}
	slices.Sort(found.groups)
	return found
}

// reaches reports whether a play runs on a host that has a definition of the inventory.
func (all *inventories) reaches(d vars.Candidate, play *plan.Play) bool {
	key := reachKey{play.Play, d.File, d.Owner}
	reached, ok := all.reached[key]
	if ok {
		return reached
	}
	pattern, dir := hostsPattern(play.Node), d.InventoryDir()
	terms := strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune(",: ", r) })
	besidePlaybook := dir == play.Book.Dir || play.Run.Invented && dir == all.project.Root
	named := d.Owner == "all" || slices.Contains(terms, d.Owner)
	paired := false
	for _, hosts := range all.all {
		if !play.Run.Invented && !slices.Contains(hosts.playbookDirs, play.Run.Book.Dir) {
			continue
		}
		if paired = true; besidePlaybook || slices.Contains(hosts.Dirs, dir) || slices.Contains(hosts.Files, d.File) {
			reached = reached || named || hosts.selects(pattern, d.Owner)
		}
	}
	all.reached[key] = reached || !paired && besidePlaybook && (named || slices.Contains(terms, "all"))
	return all.reached[key]
}

func hostsPattern(play *yaml.Node) (pattern string) {
	for _, n := range source.Scalars(source.Get(play, "hosts")) {
		pattern += n.Value + ","
	}
	return pattern
}
