package compile

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// checkMissedKeys finds the keys of loaded files that a name misses, although stock Ansible would give them to it.
// Whoever wrote such a key meant an override.
func (c *compiler) checkMissedKeys() {
	reported := map[*varfile.Var]bool{}
	for _, read := range c.Reads {
		if read.Guessed {
			continue
		}
		if read.Qualified() {
			c.checkUnreadKeys(read, reported)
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

// checkUnreadKeys is for a name with a scope, which may be meant to pass a key by. It is not if nothing reads the key.
func (c *compiler) checkUnreadKeys(read *reach.Read, reported map[*varfile.Var]bool) {
	asksForOneSource := slices.ContainsFunc(read.Chain, func(from scoped.Source) bool {
		return from.Namespace != "" || from.Role != "" || from.Scope == scoped.Defaults
	})
	if asksForOneSource || c.erasable[read.Number] {
		return
	}
	for _, view := range read.Views {
		for _, key := range view.Today() {
			if key.Load == nil || reported[key.Var] || c.isRead(key) {
				continue
			}
			reported[key.Var] = true
			fault := unreadKeyError(read, key)
			if key.Enclosed() {
				c.Errors = append(c.Errors, fault)
			} else {
				c.Warnings = append(c.Warnings, fault)
			}
		}
	}
}

func (c *compiler) isRead(key *vars.Candidate) bool {
	isKey := func(other *vars.Candidate) bool { return other.Var == key.Var }
	return slices.ContainsFunc(c.Reads, func(read *reach.Read) bool {
		return read.Name == key.Name && slices.ContainsFunc(read.Views, func(view reach.View) bool {
			return slices.ContainsFunc(view.Under(read.Name, read.Chain), isKey)
		})
	})
}

func unreadKeyError(read *reach.Read, key *vars.Candidate) *source.Error {
	qualified := key.Name
	if key.Namespace() != "" {
		qualified = key.Namespace() + "." + key.Name
	}
	if key.Level == vars.VarsFiles || key.Namespace() == "" {
		qualified = "Play." + qualified
	}
	written := read.Node.Range().In(read.Site.Text)
	line, _ := read.Site.Position(read.Node.Range().Start)
	return &source.Error{
		Path: key.File.Path,
		Line: key.Line,
		Message: fmt.Sprintf("nothing reads this key, and it does not override the %s that %s:%d reads; "+
			"read it there as %s ?? %s, or remove it", written, read.Site.File.Path, line, qualified, written),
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
