package analysis

import (
	"context"
	"maps"
	"math"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// A version is one text of a file. A file is half-typed while it has more faults than its last readable version, so a
// fault that was saved long ago does not count.
type version struct {
	text   string
	faults int
}

// faultsIn counts the parts of a file whose definitions and reads are lost because they do not parse.
func (s *Snapshot) faultsIn(path string) int {
	const all = math.MaxInt
	f := s.File(path)
	project, _ := s.project(path) // the findings report bad settings
	if project == nil || project.Kind(f) == 0 {
		if !workspace.IsData(path) {
			return 0
		}
		if _, err := f.YAML(); err != nil || project != nil && ansible.MayBePlaybook(f.Text) {
			return all // a playbook is none while a new play lacks its hosts
		}
		return 0
	}
	if project.Malformed(f) != nil {
		return all
	}
	faults := 0
	for _, site := range project.Sites(f) {
		if site.Err != nil {
			faults++
		}
	}
	if project.Kind(f) == ansible.InventoryFile {
		for _, problem := range project.Problems() {
			if problem.Path == f.Path {
				faults++
			}
		}
	}
	return faults
}

// halfTyped returns the current snapshot, and the last readable text of each file that is half-typed in it.
func (a *Analysis) halfTyped(ctx context.Context) (*Snapshot, texts, error) {
	exact, err := a.current(ctx)
	if err != nil {
		return nil, nil, err
	}
	readable := map[string]version{}
	before := texts{}
	for path, text := range exact.texts {
		now := version{text, exact.faultsIn(path)}
		last, known := a.readable[path]
		if !known && now.faults > 0 {
			if last, err = a.saved(ctx, exact, path); err != nil {
				return nil, nil, err
			}
		}
		if now.faults > last.faults {
			before[path] = last.text
			now = last
		}
		readable[path] = now
	}
	a.readable = readable
	if len(before) == 0 {
		a.recent = []*Snapshot{exact}
	}
	return exact, before, nil
}

// saved returns the version of an open file that is on disk. That of a new file is empty.
func (a *Analysis) saved(ctx context.Context, exact *Snapshot, path string) (version, error) {
	text := ""
	if file, err := a.disk.Read(path); err == nil {
		text = file.Text
	}
	then, err := a.snapshotOf(ctx, exact.texts.with(path, text), exact.watch)
	if err != nil {
		return version{}, err
	}
	return version{text, then.faultsIn(path)}, nil
}

// lastReadable returns the current snapshot, and the one in which each half-typed file has its last readable text.
// They are the same if there is no such file.
func (a *Analysis) lastReadable(ctx context.Context) (exact, readable *Snapshot, err error) {
	if err := a.takeTurn(ctx); err != nil {
		return nil, nil, err
	}
	defer a.endTurn()
	exact, before, err := a.halfTyped(ctx)
	if err != nil || len(before) == 0 {
		return exact, exact, err
	}
	open := maps.Clone(exact.texts)
	maps.Copy(open, before)
	readable, err = a.snapshotOf(ctx, open, exact.watch)
	return exact, readable, err
}

// Mended is [Analysis.Snapshot] with the half-typed lines of each file taken back. All else in such a file is at the
// same offset and on the same line as in the editor.
func (a *Analysis) Mended(ctx context.Context) (*Snapshot, error) {
	if err := a.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer a.endTurn()
	exact, before, err := a.halfTyped(ctx)
	if err != nil || len(before) == 0 {
		return exact, err
	}
	open := maps.Clone(exact.texts)
	for path, readable := range before {
		// A fault in one value of a YAML file hides nothing else.
		if exact.faultsIn(path) == math.MaxInt || !workspace.IsData(path) {
			open[path] = mend(open[path], readable)
		}
	}
	return a.snapshotOf(ctx, open, exact.watch)
}

// mend puts the lines of a readable text in place of those that differ in a typed one, and fills them up with blanks.
// If they take more room than those, it leaves blanks alone.
func mend(typed, readable string) string {
	edit := editBetween(typed, readable)
	start := strings.LastIndexByte(typed[:edit.Start], '\n') + 1
	lines := typed[start:edit.End]
	old := typed[start:edit.Start] + edit.Text
	end := edit.End
	endsLine := func(text string) bool { return text == "" || strings.HasSuffix(text, "\n") }
	if !endsLine(lines) || !endsLine(old) {
		rest, _, _ := strings.Cut(typed[end:], "\n")
		rest = strings.TrimSuffix(rest, "\r")
		lines += rest
		old += rest
		end += len(rest)
	}
	breaks := strings.Count(lines, "\n") - strings.Count(old, "\n")
	blanks := len(lines) - len(old) - breaks
	if breaks < 0 || blanks < 0 {
		old = ""
		breaks = strings.Count(lines, "\n")
		blanks = len(lines) - breaks
	}
	// The blanks go before a line break, or they would indent the next line.
	body := strings.TrimRight(old, "\r\n")
	return typed[:start] + body + strings.Repeat(
		" ",
		blanks,
	) + old[len(body):] + strings.Repeat(
		"\n",
		breaks,
	) + typed[end:]
}
