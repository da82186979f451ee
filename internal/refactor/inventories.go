package refactor

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

var inventoryExtensions = []string{"", ".ini", ".cfg", ".yml", ".yaml", ".json", ".inv", ".inventory", ".hosts"}

// otherInventories lists those that have the name, and that the settings or -i leave out. A run may be given any.
func (s *search) otherInventories() (files []*varfile.File) {
	for _, path := range s.Paths {
		if !slices.Contains(inventoryExtensions, filepath.Ext(path)) {
			continue
		}
		f := s.Loader.Load(path)
		if s.Kind(f) == 0 && s.RoleOf(f) == nil && hasWord(f.Text, s.name) && inventory.Resembles(f) {
			files = append(files, f)
		}
	}
	return files
}

func (s *search) definitionsInInventory(f *varfile.File) {
	if root := f.Root(); root != nil && root.Kind == yaml.MappingNode {
		s.definitionsInGroups(f, root)
		return
	}
	hosts, _ := inventory.Load(s.Loader, []string{f.Abs}, inventory.Ignored{}) // lint reports its faults
	for _, group := range hosts.Groups() {
		s.defineOnLines(group.Vars, vars.InventoryGroup)
	}
	for _, host := range hosts.Hosts() {
		s.defineOnLines(host.Vars, vars.HostLine)
	}
}

// definitionsForMolecule goes through the inventories that molecule makes from its settings.
func (s *search) definitionsForMolecule() {
	for _, path := range s.Paths {
		if !workspace.IsData(path) || !strings.Contains(s.relative(path), "molecule") {
			continue
		}
		f := s.Loader.Load(path)
		given := source.Get(f.Root(), "provisioner", "inventory")
		s.definitionsInGroups(f, source.Get(given, "hosts"))
		for group, variables := range source.Pairs(source.Get(given, "group_vars")) {
			level := vars.InventoryGroupVars
			if group.Value == "all" {
				level = vars.InventoryAll
			}
			s.defineKeys(f, variables, level)
		}
		for _, variables := range source.Pairs(source.Get(given, "host_vars")) {
			s.defineKeys(f, variables, vars.InventoryHostVars)
		}
	}
}

func (s *search) definitionsInGroups(f *varfile.File, groups *yaml.Node) {
	for _, group := range source.Pairs(groups) {
		s.defineKeys(f, source.Get(group, "vars"), vars.InventoryGroup)
		for _, host := range source.Pairs(source.Get(group, "hosts")) {
			s.defineKeys(f, host, vars.HostLine)
		}
		s.definitionsInGroups(f, source.Get(group, "children"))
	}
}

func (s *search) defineOnLines(sets []*varfile.Set, level vars.Level) {
	for _, set := range sets {
		v := set.Get(s.name)
		for _, other := range set.All() {
			if v == nil || other.Name != s.name || v.File.Path == "" {
				continue
			}
			start := atLine(other.File, other.Line).Start
			offsets := []int{0}
			if level == vars.HostLine {
				offsets = keysOnHostLine(v.File.Text[start:lineAround(v.File.Text, start).End], s.name)
			}
			for _, offset := range offsets {
				s.definitions = append(s.definitions, Definition{spelling(v.File, start+offset, s.name), level})
			}
		}
	}
}

// keysOnHostLine lists where words start with name=, as a shell splits them. If none is written plainly, it gives the
// line's end.
func keysOnHostLine(line, name string) (offsets []int) {
	var quote byte
	for at := 0; at < len(line) && (quote != 0 || line[at] != '#'); at++ {
		switch c := line[at]; {
		case c == '\\' && quote != '\'':
			at++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == ' ' || c == '\t':
			if word := strings.TrimLeft(line[at+1:], `"'`); strings.HasPrefix(word, name+"=") {
				offsets = append(offsets, len(line)-len(word))
			}
		}
	}
	if offsets == nil {
		return []int{len(line)}
	}
	return offsets
}
