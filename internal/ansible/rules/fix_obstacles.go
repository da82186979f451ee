package rules

import (
	"fmt"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/callers"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// OutsideLink returns a link through which another project reads one of this one's files, or "".
func (p *ansibleProject) OutsideLink(f *varfile.File) string {
	if !ansible.Inside(f.Abs, p.Root) {
		return ""
	}
	return p.workspace.LinkedFromOutside(f.Abs, workspace.Root{Dir: p.Root})
}

// Obstacle says what must be done before a rule's fix can be made in a file, or returns "".
func (p *ansibleProject) Obstacle(rule *check.Rule, f *varfile.File) string {
	switch {
	case p.Kind(f) == 0:
		return ""
	case p.machineConflict != "":
		return p.machineConflict
	case rule.LocalFix || !ansible.Inside(f.Abs, p.Root):
		return ""
	}
	reached, err := p.outsideCallers()
	if err != nil {
		return "the projects around this one cannot be read, so mend " + err.Error()
	}
	if caller, ok := reached[f.Abs]; ok {
		const format = "%s reaches this file too, so lint the folder %s, which holds both"
		return fmt.Sprintf(format, caller.Path, caller.Folder)
	}
	return ""
}

// callerSearches holds what other projects reach in each project, by its root. A search is made once for all rounds,
// since no fix changes what reaches a file.
type callerSearches map[string]callerSearch

type callerSearch struct {
	callers map[string]callers.Caller
	err     error
}

func (p *ansibleProject) outsideCallers() (map[string]callers.Caller, error) {
	search, done := p.callerSearches[p.Root]
	if !done {
		search.callers, search.err = callers.Outside(p.workspace, p.Root)
		p.callerSearches[p.Root] = search
	}
	return search.callers, search.err
}
