// Package store holds what a tree means, and stores that as txtar files. docs/golden.md has the format.
package store

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// A State is all that the snapshots of a tree hold. Its paths are from the tree's root, with slashes.
type State struct {
	Targets     []*Target
	Expressions []Expression
	Findings    []Finding
	Sources     []Source
	// Format1 holds the sources whose snapshots have format 1, which knows no tasks, digests or written forms.
	Format1 []string
}

// A Target is what values are resolved for: an inventory, a hiera.yaml or an Argo manifest.
type Target struct {
	Name string
	// Hosts holds hosts or facts files, in the order of [CompareNames]. A manifest has one, without a name.
	Hosts  []string
	Groups map[string]Set
	// Own holds, for each host, the texts that its placeholders stand for.
	Own    []map[string]string
	Plays  []Play
	Values []Value
	// HasTasks is set if the parts of its plays are known, as they are not in format 1.
	HasTasks bool
}

// NewManifest returns a target whose values do not depend on a host.
func NewManifest(name string) *Target {
	return &Target{Name: name, Hosts: []string{""}, Own: []map[string]string{nil}, Plays: []Play{{Hosts: SetOf(0)}}}
}

// IsManifest reports whether the target is as [NewManifest] makes it.
func (t *Target) IsManifest() bool { return len(t.Hosts) == 1 && t.Hosts[0] == "" }

// A Play is a play of a playbook. The one without either stands for the target alone.
type Play struct {
	Book, Name string
	Hosts      Set
	// Parts holds its tasks and then its handlers, in order.
	Parts []*Part
}

// A Kind says how well a value is known. It is also the sign between a name and its text.
type Kind string

// The kinds. A Doubt has no text: it says that a variable cannot be known, and what it reads.
const (
	Certain Kind = "="
	Likely  Kind = "~"
	Doubt   Kind = "?"
)

// A Cell is a variable, or one leaf of a mapping, with its value.
type Cell struct {
	Name string
	Kind Kind
	// Text is JSON, or words in brackets. For a Doubt it is the names that are read, with a tab between two.
	Text string
	// From is the file of the definition, as [Home] gives it.
	From string
}

// A Value is a cell with where it holds: in each of the plays, on those of the hosts that the play runs on.
type Value struct {
	Cell
	Plays, Hosts Set
}

// An Expression is a tag or a condition as its author wrote it. Label says whose it is.
type Expression struct {
	Home, Label, Text string
	// Forms holds a [FormDigest] of each form that it is compared by, its own first.
	Forms []string
	// Migrated is set for one of format 1, which has no forms. Its text is what rewrite made of it.
	Migrated bool
	Place
}

// A Finding is one of lint's.
type Finding struct {
	Home, Rule, Subject string
	// In is the first form of the expression that it is in, if any.
	In string
	Place
	Severity, Message string // not stored
}

// A Place is not stored, so only a state that was made from source has it.
type Place struct {
	File string
	Line int
}

var (
	taskFolder = lazy.Regexp(`^((?:.*/)?(?:tasks|handlers))/`)
	roleFolder = lazy.Regexp(`^((?:.*/)?roles/.+?)/(?:tasks|handlers|defaults|vars|templates|meta|files)(?:/|$)`)
	hostFolder = lazy.Regexp(`^((?:.*/)?host_vars)/`)
)

// Home returns the name under which a file's contents are stored. All the files of a tasks folder share one, so that a
// task can move.
func Home(file string) string {
	if match := taskFolder().FindStringSubmatch(file); match != nil {
		return match[1]
	}
	return file
}

// sourceOf returns the role, folder or file whose snapshot holds a home.
func sourceOf(home string) string {
	for _, folder := range []*regexp.Regexp{roleFolder(), hostFolder()} {
		if match := folder.FindStringSubmatch(home); match != nil {
			return match[1]
		}
	}
	return home
}

// Variable returns the variable that a cell's name starts with.
func Variable(name string) string {
	if len(name) > 1 && (name[0] == '"' || name[0] == '\'') {
		return name[:strings.IndexByte(name[1:], name[0])+2]
	}
	if end := strings.IndexAny(name, ".[ "); end > 0 {
		return name[:end]
	}
	return name
}

// A Scope is some folders and files. The root is ".".
type Scope []string

// Holds reports whether a path is in the scope.
func (s Scope) Holds(name string) bool {
	return slices.ContainsFunc(
		s,
		func(dir string) bool { return dir == "." || strings.HasPrefix(path.Clean(name)+"/", dir+"/") },
	)
}

// Split parts the state into what is in a scope and what is not.
func (s *State) Split(scope Scope) (in, out *State) {
	in, out = &State{}, &State{}
	side := func(name string) *State {
		if scope.Holds(name) {
			return in
		}
		return out
	}
	for _, t := range s.Targets {
		side(t.Name).Targets = append(side(t.Name).Targets, t)
	}
	for _, e := range s.Expressions {
		side(e.Home).Expressions = append(side(e.Home).Expressions, e)
	}
	for _, f := range s.Findings {
		side(f.Home).Findings = append(side(f.Home).Findings, f)
	}
	for _, file := range s.Sources {
		side(file.Name).Sources = append(side(file.Name).Sources, file)
	}
	for _, source := range s.Format1 {
		side(source).Format1 = append(side(source).Format1, source)
	}
	return in, out
}

// With returns a state that holds what both do. Of two targets with one name, it has the receiver's.
func (s *State) With(other *State) *State {
	others := slices.DeleteFunc(slices.Clone(other.Targets), func(t *Target) bool { return s.Target(t.Name) != nil })
	return &State{
		Targets:     slices.Concat(s.Targets, others),
		Expressions: slices.Concat(s.Expressions, other.Expressions),
		Findings:    slices.Concat(s.Findings, other.Findings),
		Sources:     slices.Concat(s.Sources, other.Sources),
		Format1:     slices.Concat(s.Format1, other.Format1),
	}
}

// Target finds a target by its name, or returns nil.
func (s *State) Target(name string) *Target {
	for _, t := range s.Targets {
		if t.Name == name {
			return t
		}
	}
	return nil
}
