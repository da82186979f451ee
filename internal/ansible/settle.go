package ansible

import (
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Settle ends the building of a project, and returns what build returned. Only the first call runs build, which
// follows the playbooks to the files that they use. The package plan supplies it.
//
// From then on the project's files, their kinds, its roles, playbooks and problems are fixed: the methods in this file
// do nothing, and any number of goroutines may ask questions.
func Settle[T any](p *Project, build func() T) T {
	p.settleOnce.Do(func() {
		p.built = build()
		p.Files()
		p.settled = true
		p.revision = nil // or each version would keep all before it
	})
	return p.built.(T)
}

// Use records what a file is used as, unless that is known, and reports it if it cannot be read as such.
func (p *Project) Use(f *varfile.File, kind Kind) {
	if p.settled || p.kinds[f] != 0 {
		return
	}
	p.kinds[f] = kind
	p.sorted = nil
	if kind != TemplateFile {
		p.definingFiles++
	}
	if err := p.Malformed(f); err != nil {
		p.Report(err)
	}
}

// TakeAsText records that the braces in a file are not Ansible's. It then has no sites.
func (p *Project) TakeAsText(f *varfile.File) {
	if !p.settled {
		p.onlyText[f] = true
	}
}

// Report notes a fault of the project, once.
func (p *Project) Report(err error) {
	if p.settled {
		return
	}
	placed := source.Placed(err)
	p.problems[source.Error{Path: placed.Path, Line: placed.Line, Column: placed.Column, Message: placed.Message}] = true
}
