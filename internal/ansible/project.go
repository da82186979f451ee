// Package ansible is the host for Ansible. It finds a project's playbooks, roles and inventories, and the expressions
// in them.
package ansible

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible/ansiblecfg"
	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Project is a folder of Ansible content.
//
// [Open] finds the files whose place or text shows what they are, and [Settle] adds those that the playbooks lead to.
// Until then the project belongs to one goroutine. Afterwards it is immutable and safe for concurrent use, and no
// answer depends on what was asked before.
type Project struct {
	Root     string
	Loader   *varfile.Loader
	Settings *config.Settings
	// Release is the one whose rules apply.
	Release release.Release
	// onMachine is [Options.OnMachine].
	onMachine bool

	// Paths lists every file below Root that git and the settings do not exclude.
	Paths     []string
	Playbooks []*Playbook
	// Inventories holds the sources that were named or, failing that, those that were found.
	Inventories      []string
	inventoriesNamed bool
	Extra            []*varfile.Set
	// FactModules gives the project's own modules that return facts, by name.
	FactModules func() map[string]*varfile.File

	// These grow until the project is settled, and are only read afterwards.
	kinds    map[*varfile.File]Kind
	onlyText map[*varfile.File]bool
	roles    map[string]*Role
	problems map[source.Error]bool
	sorted   []*varfile.File
	// definingFiles counts the known files that may define variables.
	definingFiles int

	revision   *Revision
	settleOnce sync.Once
	settled    bool
	// built is the result of the function that settled the project.
	built any

	collections   map[string]string // the folder of each namespace.name
	requiredRoles func() map[string]bool
	// usualInventories holds the sources that count without -i, and extraFiles the files of Extra.
	usualInventories []string
	extraFiles       []*varfile.File

	// These remember what has been read or looked up.
	templates    *Templates
	earlierSites map[*varfile.File]sitesOfKind
	// earlierSearches holds the answers of the version before, if that had the same paths.
	earlierSearches map[search][]*varfile.File
	readBooks       memo[*varfile.File, *Playbook]
	playbooks       memo[*varfile.File, *Playbook]
	taskLists       memo[*varfile.File, []*Task]
	roleCalls       memo[*varfile.File, []*Task]
	written         memo[*varfile.File, []*Task]
	sites           memo[*varfile.File, func() []*Site]
	definitions     memo[int, map[string][]*varfile.Var] // by definingFiles
	configs         memo[string, ansiblecfg.Config]
	withMainFile    memo[string, bool]
	placements      memo[string, placement]
	searches        memo[search, []*varfile.File]
	rolePatterns    memo[roleName, []*Role]
	namedRoles      memo[roleName, *Role]
	otherRoles      memo[string, *Role] // those that the settled project does not list
	inventories     memo[string, *inventory.Inventory]
	returnedFacts   memo[factOfModule, *ReturnedFact]
	pluginFiles     memo[[2]string, []*varfile.File]
}

// A Kind is what Ansible does with a file.
type Kind int

// The kinds of file.
const (
	PlaybookFile Kind = iota + 1
	TasksFile
	VarsFile
	MetaFile
	TemplateFile
	InventoryFile
)

// Empty reports whether nothing of Ansible's was found.
func (p *Project) Empty() bool { return len(p.Playbooks) == 0 && len(p.roles) == 0 }

// Kind returns what a file is used as, or 0.
func (p *Project) Kind(f *varfile.File) Kind { return p.kinds[f] }

// KnownFiles counts the files whose use is known.
func (p *Project) KnownFiles() int { return len(p.kinds) }

// Malformed says why a file that must be YAML cannot be read as such, or returns nil.
func (p *Project) Malformed(f *varfile.File) error {
	if kind := p.kinds[f]; kind == TemplateFile || kind == InventoryFile || f.Vaulted() {
		return nil
	}
	_, err := f.YAML()
	return err
}

// Files lists the files whose use is known, in order.
func (p *Project) Files() []*varfile.File {
	if p.sorted == nil && !p.settled {
		p.sorted = slices.Clip(
			slices.SortedFunc(maps.Keys(p.kinds), func(a, b *varfile.File) int { return cmp.Compare(a.Path, b.Path) }),
		)
	}
	return p.sorted
}

// Roles lists the roles that are known, in order.
func (p *Project) Roles() []*Role { return slices.SortedFunc(maps.Values(p.roles), compareRoles) }

func compareRoles(a, b *Role) int { return cmp.Compare(a.Dir, b.Dir) }

// Owns reports whether a file is the project's own, and so may be edited.
func (p *Project) Owns(f *varfile.File) bool {
	_, found := slices.BinarySearch(p.Paths, f.Abs)
	return found
}

// Inside reports whether a path is dir or below it.
func Inside(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (path == dir || rest != "" && rest[0] == filepath.Separator)
}

// Problems lists the faults of the project.
func (p *Project) Problems() []source.Error {
	return slices.SortedFunc(maps.Keys(p.problems), func(a, b source.Error) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Message, b.Message))
	})
}

// LoadInventory reads inventory sources once, and notes their files as the project's.
func (p *Project) LoadInventory(sources []string) *inventory.Inventory {
	return p.inventories.get(strings.Join(sources, "\x00"), func() *inventory.Inventory {
		loaded, errs := inventory.Load(p.Loader, sources, p.ignoredIn(sources))
		for _, err := range errs {
			p.Report(err)
		}
		for _, f := range loaded.Files {
			p.Use(f, InventoryFile)
		}
		return loaded
	})
}
