package vars

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Facts are given in place of those that a run would gather.
type Facts struct {
	byName map[string]*varfile.Var
	order  []string
}

// ReadFacts reads JSON or YAML as the setup module prints it, or a mapping of facts with or without the ansible_
// prefix.
func ReadFacts(f *varfile.File) (*Facts, error) {
	if _, err := f.YAML(); err != nil {
		return nil, err
	}
	set := f.Vars()
	if inner := set.Get(scoped.Facts); inner != nil {
		set = varfile.FromNode(f, inner.Value)
	}
	if len(set.All()) == 0 {
		return nil, errors.New(f.Path + ` holds no facts; write a mapping such as {"os_family": "Debian"}`)
	}
	given := &Facts{byName: map[string]*varfile.Var{}}
	for _, v := range set.All() {
		name := strings.TrimPrefix(v.Name, "ansible_")
		given.byName[name] = v
		given.order = append(given.order, name)
	}
	return given, nil
}

// Over returns the facts laid over others. Either may be nil.
func (f *Facts) Over(lower *Facts) *Facts {
	if f == nil || lower == nil {
		return cmp.Or(f, lower)
	}
	both := &Facts{byName: maps.Clone(lower.byName), order: slices.Concat(lower.order, f.order)}
	maps.Copy(both.byName, f.byName)
	return both
}

func (c *Context) givenFacts() *Facts {
	if c.world.FactsOf == nil || c.abstract() || c.hostless {
		return nil
	}
	if c.given == nil {
		var groups []*inventory.Group
		if host := c.world.stages[0].Host(c.Host); host != nil {
			groups = host.Groups()
		}
		c.given = new(c.world.FactsOf(groups))
	}
	return *c.given
}

// Gives reports whether the facts hold a name, without its prefix.
func (f *Facts) Gives(name string) bool { return f.get(name) != nil }

func (f *Facts) get(name string) *varfile.Var {
	if f == nil {
		return nil
	}
	return f.byName[name]
}

type localModule struct {
	step   *plan.Step
	source *varfile.File
}

// fromOtherModules returns the module, other than setup, that gives a fact which has no prefix as a variable.
func fromOtherModules(name string) string {
	switch {
	case name == "packages":
		return "package_facts"
	case name == "services":
		return "service_facts"
	case name == "mount_points" || name == "aggregate_mounts":
		return "mount_facts"
	case strings.HasPrefix(name, "getent_"):
		return "getent"
	}
	return ""
}

// modulesReturning lists, in order, the steps whose module is the project's own and may return a fact.
func (w *World) modulesReturning(name string) []localModule {
	returns := func(source *varfile.File) bool { return w.Project.FactReturnedBy(source, name) != nil }
	if !slices.ContainsFunc(w.writers.moduleSources, returns) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(w.writers.modules), func(m localModule) bool { return !returns(m.source) })
}

// IsFact reports whether a variable's name is that of a fact.
func IsFact(name string) bool {
	short, prefixed := strings.CutPrefix(name, "ansible_")
	return name == scoped.Facts || prefixed && facts.IsFact(short)
}

func (c *Context) facts(found []Candidate, name string) []Candidate {
	if c.hostless {
		return found
	}
	for _, module := range slices.Backward(c.world.modulesReturning(name)) {
		if c.mayFollow(module.step) {
			found = append(found, c.returnedBy(module, name))
		}
	}
	found = c.ofFailedTask(found, name)
	found = c.guessedFacts(found, name)
	found = c.addedToUnnamedHosts(found, name)
	short, prefixed := strings.CutPrefix(name, "ansible_")
	injected := c.world.Config.InjectFacts || name == scoped.LocalFacts
	switch given := c.givenFacts().get(short); {
	case name == scoped.Facts:
		return append(found, unwritten(name, Fact, yes))
	case given != nil && injected && (prefixed || given.Name == name && !facts.IsFact(name)):
		return append(
			found,
			Candidate{
				Var:     &varfile.Var{Name: name, File: given.File, Line: given.Line, Value: given.Value},
				Level:   Fact,
				Verdict: c.stillHolds(short),
			},
		)
	case injected && !c.abstract() && c.world.writers.factModules[fromOtherModules(name)]:
		return append(found, missingFact(name))
	case IsFact(name) && injected && (c.abstract() || c.gathered()):
		return append(found, missingFact(name))
	}
	return found
}

func missingFact(name string) Candidate {
	return unwritten(name, Fact, Verdict{Holds: true, Why: name + " is a fact, which --facts can supply"})
}

func (c *Context) returnedBy(module localModule, name string) Candidate {
	fact := c.world.Project.FactReturnedBy(module.source, name)
	mayReturn := maybe(true, "the module %s may return it as a fact", module.step.Task.Module)
	return Candidate{
		Var:     &varfile.Var{Name: name, File: module.source, Line: fact.Line, Value: fact.Value},
		Level:   Fact,
		Step:    module.step,
		Verdict: c.ran(module.step).and(mayReturn),
	}
}

func (c *Context) gathered() bool {
	for _, play := range c.world.Plays {
		gather := source.Get(play.Node, "gather_facts")
		if play.Start.Index <= c.Step.Index &&
			(gather == nil || ansible.IsTrue(gather) || ansible.Templated(gather.Value)) &&
			!c.inPlay(play).Never() {
			return true
		}
	}
	return slices.ContainsFunc(c.world.writers.gatherers, c.mayFollow)
}

var connectionVariables = strings.Fields(
	`ansible_host ansible_port ansible_user ansible_connection ansible_ssh_host ansible_ssh_port ansible_ssh_user
	ansible_timeout ansible_pipelining ansible_shell_executable ansible_become_user ansible_module_compression discovered_interpreter_python`,
)

// MayBeBuiltIn reports whether Ansible, or one of its own modules, may define a variable.
func MayBeBuiltIn(name string) bool {
	return strings.HasPrefix(name, "ansible_") || facts.IsMagic(name) || slices.Contains(connectionVariables, name) ||
		fromOtherModules(name) != "" ||
		slices.ContainsFunc(
			[]string{"template_", "facter_", "ohai_", "discovered_interpreter_"},
			func(prefix string) bool { return strings.HasPrefix(name, prefix) },
		)
}

// lastResort lists what Ansible may define by itself where nothing else does.
func (c *Context) lastResort(found []Candidate, name string) []Candidate {
	switch {
	case slices.Contains(connectionVariables, name):
		return append(found, unwritten(name, Connection, maybe(true, "%s comes from the connection's settings", name)))
	case fromOtherModules(name) != "" && c.world.writers.factModules[fromOtherModules(name)]:
		return append(found, missingFact(name))
	case !c.abstract() && IsFact(name) && c.world.Config.InjectFacts && !c.hostless && !c.gathered():
		return append(found, missingFact(name)) // a cache may hold it
	}
	return c.anyForeignFact(found, name)
}

func (c *Context) allFacts() any {
	given := c.givenFacts()
	if given == nil {
		return unknown("%s holds the facts, which --facts can supply", scoped.Facts)
	}
	all := &jinja.Mapping{}
	for _, name := range slices.Concat(facts.Names(), []string{"packages", "services", "getent_passwd", "getent_group"}) {
		all.Set(name, jinja.Lazy(func() any { return unknown("the fact %s is not among those given", name) }))
	}
	for _, name := range given.order {
		all.Set(name, literal(given.byName[name].Value))
		if holds := c.stillHolds(name); !holds.Sure {
			all.Set(name, jinja.Lazy(func() any { return unknown("%s", holds.Why) }))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.world.writers.factSources.cacheable)) {
		all.Set(name, jinja.Lazy(func() any { return unknown("a set_fact may store %s as a fact", name) }))
	}
	if foreign := c.world.writers.factSources.foreign; slices.ContainsFunc(foreign, c.mayFollow) {
		c.world.tracing.doubt("a module of a collection may add facts")
	}
	return all
}
