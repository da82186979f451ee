package passes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/callers"
	"github.com/varmigrate/varmigrate/internal/ansible/migrate"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

const calledElsewhere = "another project reaches the file; " +
	"migrate a folder that holds both, or give that project a copy"

// editLimits say which of a project's files may be migrated.
type editLimits struct {
	found *workspace.Workspace
	root  workspace.Root
	// contested holds the files that a link rules out, and callers those that another project reaches.
	contested map[string]bool
	callers   map[string]callers.Caller
}

// limitsOf also notes what is left alone without a report of its sites.
func limitsOf(found *workspace.Workspace, root workspace.Root, result *pass.Result) (*editLimits, error) {
	reached, err := callers.Outside(found, root.Dir)
	if err != nil {
		return nil, err
	}
	limits := &editLimits{found: found, root: root, contested: map[string]bool{}, callers: reached}
	installed := map[string]bool{}
	for _, entry := range found.Entries {
		abs := entry.Abs
		if !root.Holds(abs) {
			continue
		}
		if dir := found.Installed(abs); dir != "" {
			installed[found.Loader.Show(dir)] = true
		} else if entry.Aliases != nil {
			if link := cmp.Or(found.Contested(abs), found.LinkedFromOutside(abs, root)); link != "" {
				limits.contested[abs] = true
				result.Notes = append(result.Notes, entry.Path+" was not migrated, since "+pass.ContestedByLink+": "+link)
			}
		}
	}
	if len(installed) > 0 {
		names := strings.Join(slices.Sorted(maps.Keys(installed)), ", ")
		result.Notes = append(result.Notes, "what is installed was read, and is not edited: "+names+".")
	}
	return limits, nil
}

// wanted reports whether a file's sites are of concern.
func (l *editLimits) wanted(f *varfile.File) bool {
	return l.root.Holds(f.Abs) && !l.contested[f.Abs] && l.found.Installed(f.Abs) == ""
}

// kept says why a file takes no edit at all, not even one that the sites of others need.
func (l *editLimits) kept(f *varfile.File) *migrate.Refusal {
	if dir := l.found.Installed(f.Abs); dir != "" {
		return &migrate.Refusal{Cause: pass.Installed, Detail: l.found.Loader.Show(dir)}
	}
	if f.SignedBySops() {
		return &migrate.Refusal{Cause: pass.SignedBySops}
	}
	if caller, ok := l.callers[f.Abs]; ok {
		detail := fmt.Sprintf("%s reaches it, and the folder %s holds both", caller.Path, caller.Folder)
		return &migrate.Refusal{Cause: calledElsewhere, Detail: detail}
	}
	return nil
}
