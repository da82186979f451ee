package rewrite

import (
	"io"

	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/pass/driver"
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
	// Plain writes govaluate's rules as people do, such as id in ids. They are then exact only if the program runs
	// them with exprlib.CompileGovaluate. It overrides the settings, and changes no other dialect.
	Plain bool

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
	var passes []Pass
	for _, p := range driver.Passes() {
		passes = append(passes, Pass(p))
	}
	return passes
}

// validated gives the options as the passes take them.
func (o Options) validated() (pass.Options, error) {
	chosen := pass.Options{
		Only:           o.Only,
		Skip:           o.Skip,
		Unsafe:         o.Unsafe,
		ArgoVersion:    o.ArgoVersion,
		Delims:         o.Delims,
		Plain:          o.Plain,
		Scoped:         o.Scoped,
		Qualify:        o.Qualify,
		ShortScopes:    o.ShortScopes,
		Inventories:    o.Inventories,
		ExtraVars:      o.ExtraVars,
		AnsibleVersion: o.AnsibleVersion,
		IgnoreMachine:  o.IgnoreMachine,
	}
	return chosen, driver.Validate(chosen)
}
