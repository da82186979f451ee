package impact

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A comparison collects the nodes that differ in themselves.
type comparison struct {
	sides   [2]*side
	seeds   []node
	digests map[*yaml.Node]eval.Digest
	// regrouped holds the inventories whose hosts or groups differ.
	regrouped map[string]bool
}

// differences compares the changed files. It fails if one of them changes the project's structure, or may.
func differences(sides [2]*side, changed []string) (c *comparison, ok bool) {
	c = &comparison{sides: sides, digests: map[*yaml.Node]eval.Digest{}, regrouped: map[string]bool{}}
	known := [2]map[string][]*varfile.File{sides[0].filesByRealPath(), sides[1].filesByRealPath()}
	for _, path := range changed {
		c.seeds = append(c.seeds, node{kind: fileBytes, name: path})
		before := known[0][path]
		now := known[1][path]
		if sides[0].isData(path, before) && sides[1].isData(path, now) {
			if sides[0].Loader.IsFile(path) != sides[1].Loader.IsFile(path) {
				c.seeds = append(c.seeds, listing)
			}
			continue
		}
		if len(before) == 0 || len(before) != len(now) {
			return nil, false
		}
		for i := range before {
			if !c.compareFile([2]*varfile.File{before[i], now[i]}) {
				return nil, false
			}
		}
	}
	return c, true
}

func (s *side) filesByRealPath() map[string][]*varfile.File {
	byPath := map[string][]*varfile.File{}
	for _, f := range s.Files() {
		path := s.Loader.Real(f.Abs)
		byPath[path] = append(byPath[path], f)
	}
	return byPath
}

// isData reports whether a file, which the project may know under some names, means nothing until a task or lookup
// reads it. Settings, inventories, plugins and links do not pass for that.
func (s *side) isData(path string, known []*varfile.File) bool {
	if s.Loader.Real(path) != path {
		return false
	}
	if len(known) > 0 {
		return !slices.ContainsFunc(known, func(f *varfile.File) bool { return s.Kind(f) != ansible.TemplateFile })
	}
	inInventory := slices.ContainsFunc(s.Inventories, func(inventory string) bool {
		return ansible.Inside(path, s.Loader.Real(inventory))
	})
	name := "/" + filepath.ToSlash(strings.TrimPrefix(path, s.Root))
	if inInventory || strings.Contains(name, "_vars/") || strings.HasPrefix(filepath.Base(path), ".") {
		return false
	}
	return slices.Contains([]string{".md", ".rst", ".txt", ".j2"}, filepath.Ext(path)) ||
		filepath.Base(path) != "ansible.cfg" && (strings.Contains(name, "/files/") || strings.Contains(name, "/templates/"))
}

func (c *comparison) compareFile(files [2]*varfile.File) bool {
	kind := c.sides[0].Kind(files[0])
	if kind != c.sides[1].Kind(files[1]) || files[0].Abs != files[1].Abs {
		return false
	}
	for _, f := range files {
		if f.Err != nil || f.Hidden() || f.Vaulted() {
			return false
		}
		if _, err := f.YAML(); err != nil && kind != ansible.InventoryFile {
			return false
		}
	}
	switch kind {
	case ansible.VarsFile:
		return c.compareSets(files[0].Vars(), files[1].Vars())
	case ansible.InventoryFile:
		return c.compareInventories(files)
	case ansible.TasksFile:
		return c.compareTasks(files)
	case ansible.PlaybookFile:
		return c.comparePlays(files) && c.compareTasks(files)
	}
	return false
}

// compareSets adds the variables that two sets do not define alike.
func (c *comparison) compareSets(before, now *varfile.Set) bool {
	for _, set := range []*varfile.Set{before, now} {
		if set != nil && (set.Sealed != nil || set.Doubt != "") {
			return false
		}
		for _, v := range set.All() {
			old := before.Get(v.Name)
			current := now.Get(v.Name)
			if old == nil || current == nil || c.digest(old.Value) != c.digest(current.Value) {
				c.seeds = append(c.seeds, variable(v.Name))
			}
		}
	}
	return true
}

// comparePlays allows plays to differ only in their tasks and their plain variables.
func (c *comparison) comparePlays(files [2]*varfile.File) bool {
	before := c.sides[0].Playbook(files[0]).Plays
	now := c.sides[1].Playbook(files[1]).Plays
	return slices.EqualFunc(before, now, func(old, current *ansible.Play) bool {
		return c.digestOfPlay(old) == c.digestOfPlay(current) && c.compareSets(old.Vars, current.Vars)
	})
}

func (c *comparison) digestOfPlay(play *ansible.Play) eval.Digest {
	digest := c.digestWithout(play.Node, func(key string) bool { return key == "vars" || listsTasks(key) })
	for _, v := range play.Vars.All() {
		// In scoped source such a value may load a file, ask a question, or pass a name on.
		if scoped.ExprSignAt(source.Text(v.Value)) >= 0 {
			digest = digest.Then(eval.Of(v.Name)).Then(c.digest(v.Value))
		}
	}
	return digest
}

// compareTasks gives the tasks that a file starts and ends with in both versions the same places. Those between are
// edited.
func (c *comparison) compareTasks(files [2]*varfile.File) bool {
	var tasks [2][]*ansible.Task
	var digests [2][]eval.Digest
	for i, s := range c.sides {
		tasks[i] = s.TasksIn(files[i])
		digests[i] = c.digestsOfTasks(s, files[i], nil)
	}
	shorter := min(len(tasks[0]), len(tasks[1]))
	head := 0
	for head < shorter && digests[0][head] == digests[1][head] {
		head++
	}
	tail := 0
	for head+tail < shorter && digests[0][len(tasks[0])-1-tail] == digests[1][len(tasks[1])-1-tail] {
		tail++
	}
	if head+tail+1 == max(len(tasks[0]), len(tasks[1])) && len(tasks[0]) == len(tasks[1]) &&
		c.differInArguments(files, tasks[0][head], tasks[1][head], head) {
		c.seeds = append(c.seeds, node{kind: taskWork, name: files[0].Abs, place: head})
		head++
	}
	for i, s := range c.sides {
		for j, task := range tasks[i] {
			switch fromEnd := len(tasks[i]) - j; {
			case j < head:
				s.places[task] = j
			case fromEnd <= tail:
				s.places[task] = head + fromEnd
			case changesStructure(s, task):
				return false
			default:
				s.places[task] = edited
				c.addEdited(s, task)
			}
		}
	}
	return true
}

// differInArguments reports whether the task at an index keeps its list, its module and its keywords. It then runs where
// it did.
func (c *comparison) differInArguments(files [2]*varfile.File, before, now *ansible.Task, index int) bool {
	var digests [2]eval.Digest
	for i, task := range []*ansible.Task{before, now} {
		s := c.sides[i]
		if task.ModuleKey == nil || task.Module == ansible.BlockModule || len(task.Assignments()) > 0 ||
			task.IsSet() || task.Module == "set_fact" || changesStructure(s, task) {
			return false
		}
		digests[i] = c.digestsOfTasks(s, files[i], task)[index]
	}
	return before.Module == now.Module && digests[0] == digests[1]
}

func (c *comparison) addEdited(s *side, task *ansible.Task) {
	c.seeds = append(c.seeds, s.gate(task))
	for _, v := range slices.Concat(task.Vars.All(), task.Applied.All()) {
		c.seeds = append(c.seeds, variable(v.Name))
	}
}

// changesStructure reports whether a task brings in others, or changes what is known of hosts merely by being there.
func changesStructure(s *side, task *ansible.Task) bool {
	module := task.Module
	others := []string{"meta", "setup", "hostname", "getent", "group_by", "add_host"}
	return task.CallsRole() || task.Target() != nil || strings.Contains(module, "include") ||
		strings.Contains(module, "import") || slices.Contains(others, module) || strings.HasSuffix(module, "_facts") ||
		strings.HasSuffix(module, "ohai") || strings.HasSuffix(module, "facter") || s.FactModules()[module] != nil
}

// digestsOfTasks digests each task of a file with the list that it stands in, and without those below it. It leaves out
// the arguments of bare, which may be nil.
func (c *comparison) digestsOfTasks(s *side, f *varfile.File, bare *ansible.Task) []eval.Digest {
	lists := map[*ansible.Task]eval.Digest{}
	mark := func(owner eval.Digest, sections ...[]*ansible.Task) {
		for i, section := range sections {
			for _, task := range section {
				lists[task] = owner.Then(eval.Of(i))
			}
		}
	}
	if s.Kind(f) == ansible.PlaybookFile {
		for i, play := range s.Playbook(f).Plays {
			mark(eval.Of(i), play.PreTasks, play.Roles, play.Tasks, play.PostTasks, play.Handlers)
		}
	}
	for _, task := range s.TasksIn(f) {
		mark(lists[task], task.Block, task.Rescue, task.Always)
	}
	var digests []eval.Digest
	for _, task := range s.TasksIn(f) {
		own := c.digestWithout(task.Node, func(key string) bool {
			return holdsTasks(key) && task.Module == ansible.BlockModule || task == bare && key == task.ModuleKey.Value
		})
		digests = append(digests, lists[task].Then(own).Then(eval.Of([2]bool{len(task.Rescue) > 0, len(task.Always) > 0})))
	}
	return digests
}

// digestWithout digests a mapping without some of its keys.
func (c *comparison) digestWithout(n *yaml.Node, leftOut func(key string) bool) (digest eval.Digest) {
	if source.Resolve(n).Kind != yaml.MappingNode {
		return c.digest(n)
	}
	for key, value := range source.Pairs(n) {
		if !leftOut(key.Value) {
			digest = digest.Then(c.digest(key)).Then(c.digest(value))
		}
	}
	return digest
}

// digest is the same for nodes that differ only in their places and comments.
func (c *comparison) digest(n *yaml.Node) eval.Digest {
	n = source.Resolve(n)
	if n == nil {
		return 0
	}
	if known, ok := c.digests[n]; ok {
		return known
	}
	c.digests[n] = 0 // against a cycle
	digest := eval.Of(n.Kind).Then(eval.Of(n.Style)).Then(eval.Of(n.Tag)).Then(eval.Of(n.Value))
	for _, child := range n.Content {
		digest = digest.Then(c.digest(child))
	}
	c.digests[n] = digest
	return digest
}
