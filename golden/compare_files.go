package golden

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/secret"
)

// A writtenFile is one that an action writes.
type writtenFile struct {
	store.Value
	// dest and text have the host's own values in them.
	dest, text, source string
	certain            bool
	// noLog is that keyword of its task.
	noLog string
	task  *playedTask
}

// A fileStep is a change without its hosts, and without the lines around it, in which those may differ.
type fileStep struct{ dest, source, status, changedLines string }

type fileSighting struct {
	hosts store.Set
	// diff is that of the first of the hosts.
	diff    string
	certain bool
}

type fileDiff struct{ hunks, changedLines string }

func filesOf(actions []*action) (files []writtenFile) {
	for _, a := range actions {
		for i, cell := range a.cells {
			if !cell.IsFile() {
				continue
			}
			file := writtenFile{Value: cell, source: cell.From, certain: cell.Kind == store.Certain}
			file.noLog = a.noLog()
			file.task = a.playedTask
			file.dest, file.text = store.SplitFile(strings.TrimPrefix(a.texts[i], cell.Name+"\x00"))
			if file.source == a.home { // the task holds the text
				file.source = cmp.Or(a.File, a.home)
			}
			files = append(files, file)
		}
	}
	return files
}

// compareFiles pairs files by where they go, whichever tasks write them.
func (c *taskComparison) compareFiles(before, now []*action, hosts store.Set) {
	changed := func(old, current writtenFile) { c.addFile(old, current, FileChanged, hosts) }
	// Those that are the same on the first of the hosts may still differ on the others.
	whole := func(f writtenFile) [2]string { return [2]string{f.dest, f.text} }
	gone, added := pairOff(filesOf(before), filesOf(now), whole, changed)
	gone, added = pairOff(gone, added, func(f writtenFile) [2]string { return [2]string{f.dest, f.From} }, changed)
	gone, added = pairOff(gone, added, func(f writtenFile) string { return f.dest }, changed)
	for _, f := range gone {
		c.addFile(f, writtenFile{source: f.source, certain: true}, FileRemoved, hosts)
	}
	for _, f := range added {
		c.addFile(writtenFile{certain: true}, f, FileAdded, hosts)
	}
}

func (c *taskComparison) addFile(before, now writtenFile, status string, hosts store.Set) {
	for texts, where := range c.differences(before.Value, now.Value, hosts) {
		oldDest, old := store.SplitFile(texts[0])
		dest, current := store.SplitFile(texts[1])
		if status == FileChanged && old == current {
			continue // the task's dest is reported
		}
		if status == FileChanged && (store.SameButForMasks("file", old, current) ||
			hiddenByOne(before.noLog, now.noLog, [2]string{old, current})) {
			continue
		}
		c.seen.texts[earlier][old] = true
		c.seen.texts[later][current] = true
		if now.task != nil {
			c.seen.writers[c.placeOf(now.task)] = true
		}
		diff := c.diff(old, current)
		step := fileStep{store.WithoutDigests(cmp.Or(dest, oldDest)), now.source, status, diff.changedLines}
		seen := c.files[step]
		if seen == nil {
			seen = &fileSighting{certain: true}
			c.files[step] = seen
		}
		if seen.hosts.Empty() || firstOf(where) < firstOf(seen.hosts) {
			seen.diff = diff.hunks
		}
		seen.hosts = seen.hosts.Or(where)
		seen.certain = seen.certain && before.certain && now.certain
	}
}

func (c *taskComparison) diff(before, now string) fileDiff {
	key := [2]string{before, now}
	if _, known := c.diffs[key]; !known {
		c.diffs[key] = unifiedDiff(before, now)
	}
	return c.diffs[key]
}

func unifiedDiff(before, now string) fileDiff {
	old := slices.Collect(strings.Lines(before))
	current := slices.Collect(strings.Lines(now))
	var text, changed strings.Builder
	var edits []udiff.Edit
	done := 0
	for _, d := range lcs.DiffLines(old, current) {
		removed := old[d.Start:d.End]
		added := current[d.ReplStart:d.ReplEnd]
		removedText := strings.Join(maskAlike(removed, added), "")
		addedText := strings.Join(maskAlike(added, removed), "")
		text.WriteString(strings.Join(old[done:d.Start], ""))
		edits = append(edits, udiff.Edit{Start: text.Len(), End: text.Len() + len(removedText), New: addedText})
		text.WriteString(removedText)
		changed.WriteString(removedText + "\x00" + addedText + "\x00")
		done = d.End
	}
	text.WriteString(strings.Join(old[done:], ""))
	whole, _ := udiff.ToUnified("a", "b", text.String(), edits, udiff.DefaultContextLines) // the edits are in order
	return fileDiff{
		hunks:        store.WithoutDigests(strings.TrimPrefix(whole, "--- a\n+++ b\n")),
		changedLines: store.WithoutDigests(changed.String()),
	}
}

// maskAlike masks the rest of each line that starts as one of the others does up to a masked part. So a value that only
// one side masks is shown on neither.
func maskAlike(lines, others []string) []string {
	var starts []string
	for _, other := range others {
		if start, masked := store.BeforeMask(other); masked && !slices.Contains(starts, start) {
			starts = append(starts, start)
		}
	}
	lines = slices.Clone(lines)
	for i, line := range lines {
		if _, masked := store.BeforeMask(line); masked || line == notSet {
			continue
		}
		for _, start := range starts {
			if rest, found := strings.CutPrefix(line, start); found {
				lines[i] = start + secret.Masked + rest[len(strings.TrimSuffix(rest, "\n")):]
			}
		}
	}
	return lines
}

func (c *taskComparison) reportFiles() {
	first := len(c.Files)
	for step, seen := range c.files {
		c.Files = append(c.Files, FileChange{
			Dest:    step.dest,
			Source:  c.show(step.source),
			Status:  step.status,
			Diff:    seen.diff,
			Certain: seen.certain,
			Where:   c.where(seen.hosts),
		})
	}
	slices.SortFunc(c.Files[first:], func(a, b FileChange) int {
		return cmp.Or(
			cmp.Compare(a.Dest, b.Dest),
			slices.CompareFunc(a.Hosts, b.Hosts, store.CompareNames),
			cmp.Compare(a.Source, b.Source),
			cmp.Compare(a.Status, b.Status),
			cmp.Compare(a.Diff, b.Diff),
		)
	})
}
