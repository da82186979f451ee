package rewrite

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/nearest"
	"github.com/varmigrate/varmigrate/internal/project"
)

// Options adjust a run. The zero value runs every pass and makes only the rewrites that keep behaviour.
type Options struct {
	// Only and Skip choose passes by name.
	Only, Skip []string
	// Unsafe also applies suggestions, which may change behaviour.
	Unsafe bool
	// ArgoVersion is the Argo release to write for, such as 4.0.5 or 3.7. It overrides the settings.
	// With neither, a rewrite must hold on every release from 3.6 on.
	ArgoVersion string
	// Delims is an opening and a closing delimiter with a blank between them, such as "@( )". In Helm charts, expr is
	// then written between these, and `varmigrate compile -` turns them into Argo's after rendering.
	Delims string

	// Scoped turns the Ansible passes on. They also run if the settings say so, or the project holds scoped source
	// already.
	Scoped bool
	// Qualify is all or changed: which names gain their scope. ShortScopes writes H for Host, and so on.
	Qualify     string
	ShortScopes bool
	// Inventories and ExtraVars are as for ansible-playbook, and AnsibleVersion is 2.20 or 2.14. They override the
	// settings.
	Inventories, ExtraVars []string
	AnsibleVersion         string
	// IgnoreMachine gives the same result on every machine. Without it, an Ansible project is left alone if the
	// environment or the user's own settings change a rule such as hash_behaviour.
	IgnoreMachine bool

	// Stdin is read for the path "-", and is taken to be a file called StdinName.
	Stdin     io.Reader
	StdinName string
}

// A Pass is one kind of rewrite.
type Pass struct{ Name, Doc string }

// Passes lists the passes.
func Passes() []Pass {
	return append([]Pass{argoTagsPass, argoWhenPass, expressionsPass, goLiteralsPass}, ansiblePasses...)
}

func (o Options) runs(pass Pass) bool {
	return (len(o.Only) == 0 || slices.Contains(o.Only, pass.Name)) && !slices.Contains(o.Skip, pass.Name)
}

func (o Options) validate() error {
	var names []string
	for _, pass := range Passes() {
		names = append(names, pass.Name)
	}
	for _, name := range slices.Concat(o.Only, o.Skip) {
		if !slices.Contains(names, name) {
			return unknownName("pass", name, names)
		}
	}
	if _, err := helm.ParseDelims(o.Delims); o.Delims != "" && err != nil {
		return err
	}
	_, badArgo := argo.ParseReleases(o.ArgoVersion)
	_, badAnsible := ansible.ParseVersion(o.AnsibleVersion)
	return cmp.Or(badArgo, badAnsible, project.CheckQualify(o.Qualify))
}

func unknownName(what, name string, known []string) error {
	if near, ok := nearest.Name(name, known); ok {
		return fmt.Errorf("there is no %s %q; did you mean %s?", what, name, near)
	}
	return fmt.Errorf("there is no %s %q; choose from %s", what, name, strings.Join(known, ", "))
}
