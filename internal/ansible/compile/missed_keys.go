package compile

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// checkMissedKeys finds the keys of loaded files that a naked name misses, although stock Ansible would give them to
// it.
// Whoever wrote such a key meant an override.
func (c *compiler) checkMissedKeys() {
	reported := map[*varfile.Var]bool{}
	for _, read := range c.Reads {
		if read.Guessed || read.Qualified() {
			continue
		}
		for _, view := range read.Views {
			for _, key := range missedKeys(read, view) {
				if !reported[key.Var] && !c.tellsApart(read.Site.File, key) {
					reported[key.Var] = true
					c.Errors = append(c.Errors, missedKeyError(read, key))
				}
			}
		}
	}
}

// tellsApart reports whether a file also reads a key through its namespace alone, and so means something else by the
// naked name.
func (c *compiler) tellsApart(f *varfile.File, key *vars.Candidate) bool {
	return slices.ContainsFunc(c.Reads, func(read *reach.Read) bool {
		return read.Site.File == f && read.Name == key.Name && len(read.Chain) == 1 &&
			read.Chain[0].Namespace == key.Namespace()
	})
}

func missedKeys(read *reach.Read, view reach.View) []*vars.Candidate {
	if !slices.ContainsFunc(view.All, (*vars.Candidate).Enclosed) {
		return nil
	}
	seen := view.At.Select(view.All, read.Name, read.Chain, view.From)
	return slices.DeleteFunc(slices.Clone(view.Today()), func(key *vars.Candidate) bool {
		return !key.Enclosed() ||
			slices.ContainsFunc(seen, func(other *vars.Candidate) bool { return other.Var == key.Var })
	})
}

func missedKeyError(read *reach.Read, key *vars.Candidate) *source.Error {
	qualified := key.Namespace() + "." + key.Name
	remedy := fmt.Sprintf("read it there as %s ?? %s", qualified, key.Name)
	if key.Level == vars.VarsFiles {
		remedy = fmt.Sprintf(`pass it on in the play's vars, as %s: "{{= Play.%s }}"`, key.Name, qualified)
	}
	line, _ := read.Site.Position(read.Node.Range().Start)
	return &source.Error{
		Path: key.File.Path,
		Line: key.Line,
		Message: fmt.Sprintf("this key is %s, so it does not override the %s that %s:%d reads; %s, or rename it",
			qualified, key.Name, read.Site.File.Path, line, remedy),
	}
}
