package reach

import (
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A nameIndex knows, by their names alone, which values read which.
type nameIndex struct {
	names  map[string]*name
	varies func(name string) bool
	// affected holds, for each set of a role, its names and all whose values may come to read one of them.
	affected map[*varfile.Set]nameSet
	// ofAnyRole is the same for the magic variables that depend on the role.
	ofAnyRole nameSet
}

// A name is what is known of a variable's name everywhere.
type name struct {
	text   string
	number int
	varies bool
	reads  int
	// ofRole is set for a magic variable that depends on the role, and readers holds the names whose values may read it.
	ofRole  bool
	readers []*name
}

// A nameSet has a bit for the number of each name.
type nameSet []uint64

func (set nameSet) has(n *name) bool {
	return n.number/64 < len(set) && set[n.number/64]&(1<<(n.number%64)) != 0
}

func (set *nameSet) add(n *name) { *entry(set, n.number/64) |= 1 << (n.number % 64) }

func (set nameSet) with(other nameSet) nameSet {
	set = append(set, make(nameSet, max(0, len(other)-len(set)))...)
	for i, bits := range other {
		set[i] |= bits
	}
	return set
}

func (x *nameIndex) name(text string) *name {
	n := x.names[text]
	if n == nil {
		n = &name{
			text:   text,
			number: len(x.names),
			varies: x.varies != nil && x.varies(text),
			ofRole: strings.Contains(text, "role") && facts.IsMagic(text),
		}
		x.names[text] = n
	}
	return n
}

func (x *nameIndex) setVarying(varies func(name string) bool) {
	x.varies = varies
	for text, n := range x.names {
		n.varies = varies(text)
	}
}

func (a *Analysis) linkNames() {
	for _, text := range slices.Sorted(maps.Keys(a.Definitions)) {
		reader := a.name(text)
		for _, v := range a.Definitions[text] {
			for _, s := range a.sitesOfValue(v.File, v.Value) {
				for _, read := range s.reads {
					if readers := read.name.readers; len(readers) == 0 || readers[len(readers)-1] != reader {
						read.name.readers = append(readers, reader)
					}
				}
			}
		}
	}
	magic := &varfile.Set{}
	for text, n := range a.names {
		if n.ofRole {
			magic.Add(&varfile.Var{Name: text})
		}
	}
	a.ofAnyRole = a.affectedBy(magic)
	for _, run := range a.Runs {
		for _, use := range run.Uses {
			a.noteAffected(use.Keyword, use.Params)
			a.noteAffected(use.Defaults...)
			a.noteAffected(use.Vars...)
		}
	}
}

func (x *nameIndex) noteAffected(sets ...*varfile.Set) {
	for _, set := range sets {
		if len(set.All()) > 0 && x.affected[set] == nil {
			x.affected[set] = x.affectedBy(set)
		}
	}
}

func (x *nameIndex) affectedBy(set *varfile.Set) nameSet {
	var queue []*name
	for _, v := range set.All() {
		queue = append(queue, x.name(v.Name))
	}
	affected := make(nameSet, len(x.names)/64+1)
	for ; len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !affected.has(n) {
			affected.add(n)
			queue = append(queue, n.readers...)
		}
	}
	return affected
}

// Mentions reports whether the project defines, reads or binds a name anywhere.
func (a *Analysis) Mentions(name string) bool { return a.names[name] != nil || a.IsMacro(name) }
