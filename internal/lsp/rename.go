package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/refactor"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

func (s *server) prepareRename(ctx context.Context, v *view, params positionParams) (*prepareRenameResult, error) {
	found, err := s.variableAt(ctx, v, params, v.analysis.Mended)
	if found == nil {
		return nil, err
	}
	name := found.document.lines().rangeOf(found.place.Start, found.place.End)
	return &prepareRenameResult{Range: name, Placeholder: found.name}, nil
}

// rename works on the files exactly as they are, since a half-typed line may hold the name too.
func (s *server) rename(ctx context.Context, v *view, params renameParams) (*workspaceEdit, error) {
	found, err := s.variableAt(ctx, v, params.positionParams, v.analysis.Snapshot)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, failure(codeRequestFailed, "there is no Ansible variable here, or the file does not parse")
	}
	if params.NewName == found.name {
		return nil, nil
	}
	renaming, err := found.rename(params.NewName)
	if err != nil {
		return nil, err
	}
	edit := &workspaceEdit{}
	l := v.locator()
	for _, change := range renaming.Changes {
		if err := s.addEdits(edit, l, change.File, change.Edits); err != nil {
			return nil, err
		}
	}
	if err := s.unchanged(ctx, v); err != nil {
		return nil, err
	}
	notes := renaming.Notes
	if len(renaming.Mentions) > 0 {
		notes = append(notes, "these mentions are left as they are:\n"+listOf(renaming.Mentions))
	}
	if len(notes) > 0 {
		message := fmt.Sprintf("Renaming %s: %s", found.name, strings.Join(notes, "\n"))
		s.notify(ctx, "window/showMessage", messageParams{Type: messageInfo, Message: message})
	}
	return edit, nil
}

// rename returns a refusal as an error that names the places.
func (v *variable) rename(newName string) (*refactor.Renaming, error) {
	options := refactor.Options{Workspace: v.snapshot.Workspace}
	for _, root := range options.Workspace.AnsibleRoots() {
		if ansible.Inside(v.document.real, root.Dir) {
			options.Root = root
		}
	}
	// What could not be walked may hold the name, and a migration that was cut off has yet to be made whole.
	unfinished := workspace.Unfinished([]string{options.Root.Dir})
	if err := cmp.Or(unfinished, errors.Join(options.Workspace.Problems...)); err != nil {
		return nil, fmt.Errorf("%s is not renamed:\n%w", v.name, err)
	}
	renaming, err := refactor.Rename(v.index, v.name, newName, options)
	if err != nil || len(renaming.Refusals) == 0 {
		return renaming, err
	}
	refusal := listOf(renaming.Refusals)
	if !options.Root.Holds(options.Root.Dir) {
		refusal += "\nTo edit the whole project, open the folder " + options.Root.Dir
	}
	return nil, fmt.Errorf("%s is not renamed:\n%s", v.name, refusal)
}

// mostRemarks is as many as a pop-up can show.
const mostRemarks = 10

func listOf(remarks []refactor.Remark) string {
	var lines []string
	for _, remark := range remarks[:min(len(remarks), mostRemarks)] {
		lines = append(lines, remark.String())
	}
	if more := len(remarks) - mostRemarks; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, which the command varmigrate rename lists", more))
	}
	return strings.Join(lines, "\n")
}
