package plan

import (
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Verbatim holds the files whose braces something takes for plain text: it copies them, reads them, or renders them
// with other delimiters. No rewrite or fix may change one.
type Verbatim map[*varfile.File]TextUse

// A TextUse says how far the braces of a file are text.
type TextUse int

const (
	// AlsoText is for a file that Ansible evaluates too, or whose use is in doubt. An expr tag in it is compiled.
	AlsoText TextUse = iota + 1
	// OnlyText is for a file that nothing is seen to read as Jinja. A {{= in it is no expr tag.
	OnlyText
)

// VerbatimIn finds the verbatim files of some runs, in a project that is not yet settled.
func VerbatimIn(project *ansible.Project, runs []*Run) Verbatim {
	return newUseFinder(project, runs).verbatim()
}

func (u *useFinder) verbatim() Verbatim {
	u.findUses(raw)
	manifests := argoManifests(u.project)
	verbatim := Verbatim{}
	var undecided []*varfile.File
	for f, known := range u.asText {
		verbatim[f] = AlsoText
		// Any other file has tags only if something turns out to render it.
		hasTags := u.project.Kind(f) != 0 || scoped.ExprSignAt(f.Text) >= 0
		if known == certain && hasTags {
			undecided = append(undecided, f)
		}
	}
	if len(undecided)+len(manifests) > 0 {
		u.findUses(rendered)
	}
	for _, f := range undecided {
		if !u.evaluated(f) {
			verbatim[f] = OnlyText
		}
	}
	for _, f := range manifests {
		if !u.evaluated(f) || u.asText[f] == certain {
			verbatim[f] = OnlyText
		}
	}
	for _, path := range u.project.Settings.Verbatim {
		for _, f := range append(u.project.Below(path), u.project.Loader.Load(path)) {
			if kind := u.project.Kind(f); kind == 0 || kind == ansible.TemplateFile {
				verbatim[f] = OnlyText
			}
		}
	}
	return verbatim
}

// Hide takes the sites from the files that are only text, so that nothing reads or edits a tag in one.
func (v Verbatim) Hide(project *ansible.Project) {
	for f, use := range v {
		if use == OnlyText {
			project.TakeAsText(f)
		}
	}
}

// HoldsScopedSource is [ansible.Project.HoldsScopedSource], but passes over a {{= in a file that is only text.
func HoldsScopedSource(project *ansible.Project) bool {
	Settle(project)
	return project.HoldsScopedSource()
}
