package capture

import (
	"cmp"
	"errors"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// rootMark stands for the folder of the tree.
const rootMark = "(root)"

// A plainKey is the name of a variable, as the key under which its cells are remembered.
type plainKey string

// An innerKey is what the cells of an inner question depend on, apart from what they ask of their context.
type innerKey struct {
	name, suffix string
	// target is set for a read in scoped source, which is stored there if it finds no definition.
	target string
}

func (r *resolver) answer(host string, q question) *answered {
	if q.task != nil {
		defer r.world.ForgetValuesAt(host, q.end)
		return r.taskAnswer(host, q)
	}
	end := r.world.At(host, q.end)
	switch {
	case q.name == "":
		return r.values.intern(r.sealedFiles(end))
	case q.elsewhere == nil:
		if found := r.cellsAtEnd(end, q.name); found.public {
			return found.answered
		}
		return noCells
	case q.chain == nil && !r.differsInside(host, q):
		return noCells
	}
	var all []*answered
	for _, step := range q.elsewhere {
		at := r.world.At(host, step)
		if q.chain == nil || !readsAsAnsibleDoes(at, q) && !at.Runs().Never() {
			all = append(all, r.innerCells(at, q))
		}
	}
	all = slices.Compact(all)
	if len(all) == 1 {
		return all[0]
	}
	var cells []store.Cell
	for _, answer := range all {
		cells = append(cells, answer.cells...)
	}
	return r.values.intern(joined(cells))
}

// plainCells are those of a variable under its own name, with whether that may be shown.
type plainCells struct {
	*answered
	public bool
}

func (r *resolver) plainCells(at *vars.Context, name string) plainCells {
	return vars.Remember(at, plainKey(name), func() plainCells {
		cells := r.cells(at, name, "", nil)
		return plainCells{r.values.intern(cells), len(cells) > 0 && hasPublicDefinition(at, name)}
	})
}

// A lastAtEnd is the variable that was last asked for at the end of a play. The questions about it inside roles follow.
type lastAtEnd struct {
	at         *vars.Context
	name       string
	found      plainCells
	provenance eval.Provenance
}

func (r *resolver) cellsAtEnd(end *vars.Context, name string) plainCells {
	last := &r.lastAtEnd
	if last.at != end || last.name != name {
		*last = lastAtEnd{at: end, name: name}
		last.provenance = r.world.Track(func() { last.found = r.plainCells(end, name) })
	}
	r.world.Note(last.provenance)
	return last.found
}

// differsInside reports whether a variable has another value inside its role than at the end of the play.
func (r *resolver) differsInside(host string, q question) bool {
	atEnd := r.cellsAtEnd(r.world.At(host, q.end), q.name)
	return slices.ContainsFunc(q.elsewhere, func(step *plan.Step) bool {
		inside := r.plainCells(r.world.At(host, step), q.name)
		return inside != atEnd && !slices.Equal(valuesIn(inside.cells), valuesIn(atEnd.cells))
	})
}

// innerCells answers a question whose suffix spells its role or its chain.
func (r *resolver) innerCells(at *vars.Context, q question) *answered {
	key := innerKey{name: q.name, suffix: q.suffix}
	if q.chain != nil {
		key.target = r.values.Name
	}
	return vars.Remember(at, key, func() *answered {
		return r.values.intern(r.cells(at, q.name, q.suffix, q.chain))
	})
}

func readsAsAnsibleDoes(at *vars.Context, q question) bool {
	byScope := likeliest(possible(at.Ranked(q.name, q.chain, nil)))
	return sameDefinition(byScope, likeliest(possible(at.Candidates(q.name))))
}

func hasPublicDefinition(at *vars.Context, name string) bool {
	for candidate := range at.Candidates(name) {
		if publicDefinition(candidate) {
			return true
		}
	}
	return false
}

func sameDefinition(a, b vars.Candidate) bool {
	return a.Var == b.Var || a.Var != nil && b.Var != nil && a.Level == b.Level && a.Value == b.Value
}

// valuesIn gives the values of some cells, however certain they are.
func valuesIn(cells []store.Cell) (all []string) {
	for _, cell := range cells {
		if cell.Kind != store.Doubt {
			all = append(all, cell.Name, cell.Text)
		}
	}
	return all
}

// possible lists the definitions that may win, strongest first.
func possible(candidates iter.Seq[vars.Candidate]) (may []vars.Candidate) {
	for candidate := range candidates {
		if !candidate.Never() && !candidate.Guess {
			may = append(may, candidate)
			if candidate.Always() {
				break
			}
		}
	}
	return may
}

func likeliest(may []vars.Candidate) vars.Candidate {
	for _, candidate := range may {
		if candidate.Holds {
			return candidate
		}
	}
	return vars.Candidate{}
}

// ownDefinition reports whether the project writes the value, and not Ansible or the host.
func ownDefinition(c vars.Candidate) bool {
	return (c.Value != nil || c.Load != nil || c.Level == vars.Prompt) && c.Level != vars.Fact && c.Level != vars.Register
}

// publicDefinition reports whether a definition may be shown. A variable that has none is not even named.
func publicDefinition(c vars.Candidate) bool { return ownDefinition(c) && !c.File.Hidden() }

// publicHome returns where the strongest definition of a name that may be shown is stored.
func (r *resolver) publicHome(at *vars.Context, name string) string {
	for candidate := range at.Candidates(name) {
		if publicDefinition(candidate) && !candidate.Guess {
			return r.home(candidate.File)
		}
	}
	return r.home(at.Place().Play.Book.File)
}

// cells gives a variable in a context. Without a chain it is the one that Ansible picks, even if scoped source has it
// in a namespace.
func (r *resolver) cells(at *vars.Context, name, suffix string, chain []scoped.Source) (cells []store.Cell) {
	may := possible(at.Candidates(name))
	if chain != nil {
		may = possible(at.Ranked(name, chain, nil))
	} else if !slices.ContainsFunc(may, ownDefinition) {
		return nil
	}
	winner := likeliest(may)
	variable := spellName(name)
	if winner.Enclosed() && chain == nil {
		chain = []scoped.Source{{Namespace: winner.Namespace()}}
	}
	from := r.values.Name
	if len(may) > 0 {
		if f := cmp.Or(winner.Var, may[0].Var).File; f.Hidden() {
			from = r.publicHome(at, name)
		} else {
			from = r.home(f)
		}
	}
	t := at.Variable(name, chain)
	leaves, known := r.leavesOf(t, name, winner)
	kind := store.Certain
	if !known || len(may) > 1 || len(may) == 1 && !may[0].Always() {
		kind = store.Likely
		cells = r.alternatives(may, winner, leaves, name, suffix)
		cells = append(
			cells,
			store.Cell{Name: variable + suffix, Kind: store.Doubt, Text: r.inputs(at, t, may), From: from},
		)
	}
	for _, l := range leaves {
		cells = append(cells, l.cell(variable, suffix, kind, from))
	}
	return joined(cells)
}

// leavesOf takes the likeliest value apart, and reports whether it is certain.
func (r *resolver) leavesOf(t *vars.Trace, name string, winner vars.Candidate) (leaves []leaf, known bool) {
	_, undefined := errors.AsType[*jinja.Undefined](t.Err)
	switch {
	case t.Err != nil && slices.Contains(t.Doubts, vars.WithheldDoubt):
		return []leaf{{text: store.Private}}, false
	case t.Unknown() || t.Err != nil && len(t.Doubts) > 0:
		return []leaf{{text: store.Unknown}}, false
	case undefined || winner.Var == nil:
		return []leaf{{text: store.Undefined}}, false
	case t.Err != nil:
		return []leaf{{text: store.Fails}}, false
	}
	leaves = r.mask.leaves(t.Value, leaf{secret: r.mask.Covers(name)}, nil)
	known = t.Certain()
	if len(t.Inputs) == 0 && !r.writtenOf(winner).templated {
		return leaves, known
	}
	secrets := r.secretsOf(t)
	located := t.ReadsLocation()
	fromVault := slices.Contains(t.Doubts, vars.VaultDoubt)
	for i := range leaves {
		l := &leaves[i]
		written := r.writtenOf(winner).at(l.keys)
		if written != nil && len(written.reads) == 0 && !written.templated {
			continue
		}
		l.secret = l.secret || secrets.reach(written)
		text := l.text
		l.text = replacePath(l.text, strings.Trim(spell(r.TreeRoot), `"`), rootMark)
		// What is made of a ciphertext's digest, or of a part of a path, is not the real value.
		if fromVault && !strings.Contains(text, "(vaulted ") && len(leaves) == 1 ||
			located && l.text == text && (len(leaves) == 1 || r.outsideIn(text)) {
			l.text = store.Unknown
			known = false
		}
	}
	// A key that the definition does not spell out may be made of a secret.
	return hidingKeys(leaves, func(l leaf) bool {
		above := r.writtenOf(winner).at(l.keys[:len(l.keys)-1])
		return (above == nil || above.members[l.keys[len(l.keys)-1]] == nil) && secrets.reach(above)
	}), known
}

// outsideIn reports whether a text holds the path of a folder above the tree, or of an inventory outside it.
func (r *resolver) outsideIn(text string) bool {
	return slices.ContainsFunc(append(slices.Clone(r.Inventories), r.TreeRoot), func(path string) bool {
		above := filepath.Dir(r.Loader.Real(path))
		return len(above) > 1 && strings.Contains(text, above)
	})
}

// alternatives gives what is written out in each definition that may win, so that a change to it shows although the
// value is not known.
func (r *resolver) alternatives(
	may []vars.Candidate,
	winner vars.Candidate,
	shown []leaf,
	name, suffix string,
) (cells []store.Cell) {
	for _, candidate := range may {
		if !publicDefinition(candidate) {
			continue
		}
		from := r.home(candidate.File)
		for _, l := range hidingKeys(r.writtenOf(candidate).leaves, func(leaf) bool { return r.mask.Covers(name) }) {
			resolved := candidate.Var == winner.Var && !slices.ContainsFunc(shown, func(other leaf) bool {
				return strings.HasPrefix(l.path, other.path) &&
					(strings.Contains(other.text, store.Unknown) || other.text == store.Undefined ||
						other.text == store.Private || other.text == store.Fails)
			})
			l.secret = l.secret || r.mask.Covers(name)
			if !resolved {
				cells = append(
					cells,
					l.cell(spellName(name), suffix+" (as written in "+path.Base(from)+")", store.Likely, from),
				)
			}
		}
	}
	return cells
}

// inputs lists the names that a value which cannot be known may depend on.
func (r *resolver) inputs(at *vars.Context, t *vars.Trace, may []vars.Candidate) string {
	var names []string
	for _, candidate := range may {
		names = append(names, r.writtenOf(candidate).reads...)
		if candidate.Step != nil && candidate.Level != vars.Register {
			names = append(names, r.stepReads(candidate.Step)...)
		}
		if candidate.Load != nil {
			names = append(names, r.readsIn(candidate.Load.Node)...)
		}
	}
	names = slices.DeleteFunc(
		names,
		func(name string) bool { return name == t.Name || name != "hostvars" && !r.defined(name) },
	)
	for i, name := range names {
		names[i] = spellName(name)
	}
	if slices.ContainsFunc(t.Doubts, func(doubt string) bool { return strings.Contains(doubt, "is encrypted") }) {
		for _, sealed := range r.sealedFiles(at) {
			names = append(names, sealed.Name)
		}
	}
	return spellReads(names)
}

// sealedFiles gives each encrypted file that may define a host's variables as a value.
func (r *resolver) sealedFiles(at *vars.Context) (cells []store.Cell) {
	for candidate := range at.Candidates("") {
		if f := candidate.File; candidate.Guess && f.Vaulted() && !f.Hidden() && !candidate.Never() {
			cells = append(cells, r.sealedCell(f))
		}
	}
	return joined(cells)
}

func (r *resolver) sealedCell(f *varfile.File) store.Cell {
	return cached(&r.sealedCells, f, func() store.Cell {
		return store.Cell{
			Name: `"` + r.name(f.Abs) + `"`,
			Kind: store.Likely,
			Text: vars.VaultedAs(f.Text),
			From: r.home(f),
		}
	})
}

// home returns where a file's values are stored: with the inventory, unless the file is the project's.
func (r *resolver) home(f *varfile.File) string {
	return cached(&r.homes, f, func() string {
		name := r.name(f.Abs)
		if name != "" && !strings.HasPrefix(name, outside) {
			return store.Home(name)
		}
		return path.Join(r.name(r.Root), cmp.Or(name, ExtraVarsHome))
	})
}
