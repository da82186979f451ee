package capture

import (
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// written is what can be told of a definition, or of a part of one, from its text alone.
type written struct {
	node      *yaml.Node
	templated bool
	reads     []string
	// templates holds the scalars with tags in them, one a line, and secret is set if those mention a masked name.
	templates string
	secret    bool
	members   map[string]*written
	// keyed is set if a whole definition has a masked key in it.
	keyed bool
	// shaped is set if it has a part with the shape of a secret.
	shaped bool
	// leaves holds the literal parts. Tags are left out of them, since those are among the expressions and a migration
	// changes them.
	leaves []leaf
}

// texts holds what has been read from definitions, by node. Runs with the same namespaces read a text alike.
type texts struct{ written, namesRead sync.Map }

func (p *ansibleProject) textsFor(world *vars.World) *texts {
	return cached(&p.textsByNamespaces, strings.Join(world.Namespaces(), " "), func() *texts { return &texts{} })
}

// cached returns what a map holds under a key, and makes that first if need be.
func cached[T any](known *sync.Map, key any, build func() T) T {
	value, ok := known.Load(key)
	if !ok {
		value, _ = known.LoadOrStore(key, build())
	}
	return value.(T)
}

func (r *resolver) writtenOf(c vars.Candidate) *written {
	if c.Var == nil || c.Value == nil {
		return &written{}
	}
	return cached(&r.written, c.Value, func() *written {
		w := r.read(c.Value)
		w.keyed = r.mask.Within(source.Resolve(c.Value))
		w.shaped = holdsShape(c.Value)
		value, err := jinja.FromYAMLNode(c.Value, r.withoutTags)
		if err == nil && c.Level != vars.Prompt {
			w.leaves = slices.DeleteFunc(r.mask.leaves(value, leaf{}, nil), func(l leaf) bool {
				return strings.Trim(strings.ReplaceAll(l.text, `\n`, ""), `"… `) == "" && l.text != `""`
			})
		}
		for i, l := range w.leaves {
			w.leaves[i].secret = l.secret || w.at(l.keys) != nil && w.at(l.keys).secret
		}
		return w
	})
}

func (r *resolver) withoutTags(n *yaml.Node) (any, bool) {
	if source.IsVaulted(n) {
		return vars.VaultedAs(n.Value), true
	}
	if !ansible.Templated(n.Value) {
		return nil, false
	}
	template, err := r.Template(n.Value)
	if err != nil {
		return n.Value, true
	}
	var text strings.Builder
	for _, part := range template.Parts {
		if plain, ok := part.(*ast.Text); ok {
			text.WriteString(plain.Value)
		} else {
			text.WriteString("…")
		}
	}
	return text.String(), true
}

// readsAFile matches the file lookup, by which keys and tokens are often read into variables of any name.
var readsAFile = lazy.Regexp(`\b(lookup|query|q)\(\s*['"](ansible\.\w+\.)?file['"]`)

func (r *resolver) read(n *yaml.Node) *written {
	w := &written{node: n, members: map[string]*written{}}
	parts := source.Items(n)
	n = source.Resolve(n)
	if n.Kind == yaml.ScalarNode && ansible.Templated(n.Value) {
		w.templated = true
		w.reads = r.readsIn(n)
		w.templates = n.Value
		w.secret = r.mask.Mentioned(n.Value) || holdsShape(n) || readsAFile().MatchString(n.Value)
	}
	add := func(part *written) *written {
		w.templated = w.templated || part.templated
		w.reads = append(w.reads, part.reads...)
		w.secret = w.secret || part.secret
		if part.templated {
			w.templates += "\n" + part.templates
		}
		return part
	}
	for _, item := range parts {
		add(r.read(item))
	}
	for key, value := range source.Pairs(n) {
		w.members[key.Value] = add(r.read(value))
	}
	w.reads = slices.Compact(slices.Sorted(slices.Values(w.reads)))
	return w
}

// at returns the part that gives the value under some keys, or nil if the definition has none.
func (w *written) at(keys []string) *written {
	if len(keys) == 0 || len(w.members) == 0 && w.templated {
		return w
	}
	if member := w.members[keys[0]]; member != nil {
		return member.at(keys[1:])
	}
	return nil
}

// readsIn remembers the names that the scalars of a node read.
func (r *resolver) readsIn(n *yaml.Node) []string {
	if n == nil {
		return nil
	}
	if known, ok := r.namesRead.Load(n); ok {
		return known.([]string)
	}
	names := r.needs.index.NamesInValue(n)
	r.namesRead.Store(n, names)
	return names
}

func (r *resolver) references(template *ast.Template) (all []scoped.Reference) {
	for _, references := range r.world.Reader().InTemplate(template) {
		all = append(all, references...)
	}
	return all
}

// stepReads lists the names that decide whether a step runs, and those that it loops over or has as its own.
func (r *resolver) stepReads(step *plan.Step) (names []string) {
	for at := range step.Lineage() {
		if at.Task != nil {
			_, over := at.Task.Loop()
			names = slices.Concat(
				names,
				r.readsIn(at.Task.Keyword("when")),
				r.readsIn(over),
				r.readsIn(at.Task.Keyword("vars")),
			)
		}
	}
	return names
}

// defined reports whether the project gives a name a value anywhere.
func (p *ansibleProject) defined(name string) bool {
	return p.definitions[name] != nil || len(p.inventories.Named(name)) > 0 ||
		slices.ContainsFunc(p.Extra, func(set *varfile.Set) bool { return set.Get(name) != nil })
}
