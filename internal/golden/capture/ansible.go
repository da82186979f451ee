package capture

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/effects"
	"github.com/varmigrate/varmigrate/internal/ansible/impact"
	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// An ansibleProject is what the inventories of one project share.
type ansibleProject struct {
	*capture
	*ansible.Project
	mask                     *mask
	needs                    *needs
	facts                    map[string]*vars.Facts // by group
	hasPrivateFacts          bool
	inventories              *vars.Inventories
	definitions              map[string][]*varfile.Var
	textsByNamespaces, homes sync.Map
	fileNames, sealedCells   sync.Map
	effects                  *effects.Evaluator
	kept                     *keptWork
	chosenRuns               []*plan.Run
	chosenInventories        [][]string
	// impact says what can differ from the other version. Nothing else need be worked out. It is the part of
	// wholeImpact for the inventory that is being evaluated.
	impact, wholeImpact *impact.Impact
}

// openAnsible returns nil for a project that is too large to follow, which is among the errors of the result.
func (c *capture) openAnsible(found *workspace.Workspace, root workspace.Root) (*ansibleProject, error) {
	opened, err := found.Open(
		root,
		ansible.Options{Inventories: c.Inventories, ExtraVars: c.ExtraVars, Version: c.AnsibleVersion},
	)
	if err != nil {
		return nil, err
	}
	p := &ansibleProject{capture: c, Project: opened}
	runs, badRuns := p.runs()
	choices, badChoices := p.choices()
	if err := cmp.Or(badRuns, badChoices, p.readFacts()); err != nil {
		return nil, err
	}
	if overflow := cmp.Or(plan.Overflow(runs), tooManyComputedNames(runs)); overflow != nil {
		p.fail(overflow)
		return nil, nil
	}
	p.inventories = vars.ReadInventories(opened)
	p.definitions = p.Definitions()
	p.needs = &needs{index: xref.New(opened)}
	c.maskToo(secret.NoLog(p.needs.index))
	p.mask = c.maskFor(root.Dir)
	p.effects = effects.New(p.mask.Names)
	p.chosenRuns = runs
	p.chosenInventories = choices
	return p, nil
}

// addInventories evaluates each inventory with the runs that it is for.
func (p *ansibleProject) addInventories(ctx context.Context) error {
	defer func() { p.kept = nil }()
	runs := p.chosenRuns
	choices := p.chosenInventories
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
		paired := slices.DeleteFunc(
			slices.Clone(runs),
			func(run *plan.Run) bool { return run.Invented || !slices.Contains(near, run.Book.Dir) },
		)
		unpaired = slices.DeleteFunc(unpaired, func(run *plan.Run) bool { return slices.Contains(paired, run) })
		p.impact = p.wholeImpact.InInventory(sources)
		if err := p.addInventory(ctx, p.inventoryName(sources), p.LoadInventory(sources), paired); err != nil {
			return err
		}
	}
	if len(unpaired) == 0 && (len(choices) > 0 || !p.Loader.IsDir(filepath.Join(p.Root, "group_vars"))) {
		return nil
	}
	p.impact = p.wholeImpact
	return p.addInventory(ctx, path.Join(p.name(p.Root), "no-inventory"), p.LoadInventory(nil), unpaired)
}

func (p *ansibleProject) runs() ([]*plan.Run, error) {
	named, err := p.matching(p.Settings.Golden.Playbooks, "playbooks")
	var runs []*plan.Run
	for _, path := range named {
		f := p.Loader.Load(path)
		if f.Withheld() {
			continue
		}
		if !ansible.IsPlaybook(f) {
			return nil, &source.Error{Path: f.Path, Message: "this is no playbook, but the setting golden.playbooks names it"}
		}
		runs = append(runs, plan.Of(p.Project, p.Playbook(f)))
	}
	if len(named) == 0 && err == nil {
		// A file of tasks that no playbook reaches has no values of its own.
		runs = slices.DeleteFunc(
			plan.All(p.Project),
			func(run *plan.Run) bool { return len(run.Plays) == 0 || run.Invented && len(run.Plays[0].Roles) == 0 },
		)
		// An installed role that no playbook uses is none of the project's.
		runs = slices.DeleteFunc(runs, func(run *plan.Run) bool {
			roles := run.Plays[0].Roles
			return run.Invented && p.IsPrivate(p.name(roles[len(roles)-1].Role.Dir))
		})
	}
	return runs, err
}

func (p *ansibleProject) choices() ([][]string, error) {
	if named := p.Settings.Golden.Inventories; len(named) > 0 && len(p.capture.Inventories) == 0 {
		sources, err := p.matching(named, "inventories")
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
	case strings.HasPrefix(name, outside) || !store.Scope{p.name(p.Root)}.Holds(name):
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
		if f.Withheld() {
			p.hasPrivateFacts = true
			continue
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

// ofHosts reports whether an inventory or the given facts may define a name.
func (p *ansibleProject) ofHosts(name string) bool {
	for _, given := range p.facts {
		if given.Gives(name) {
			return true
		}
	}
	return p.inventories.MayDefine(name)
}

func (p *ansibleProject) factsOf(groups []*inventory.Group) (facts *vars.Facts) {
	for _, group := range groups {
		facts = p.facts[group.Name].Over(facts)
	}
	return facts
}
