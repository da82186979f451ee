package golden

import (
	"path"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/golden/store"
)

// sameNotice reports whether two texts of notify are one name, and a list of that name alone.
func sameNotice(texts [2]string) bool {
	isListOf := func(list, name string) bool {
		return strings.HasPrefix(name, `"`) && !store.HasUnknown(name) && list == "["+name+"]"
	}
	return isListOf(texts[0], texts[1]) || isListOf(texts[1], texts[0])
}

// noteRenamed reports whether a copy task writes what it did from files that have other names, and notes those.
func (c *taskComparison) noteRenamed(before, now *action) bool {
	old := filesOf([]*action{before})
	current := filesOf([]*action{now})
	same := func(a, b writtenFile) bool {
		isPublic := a.From != before.home && b.From != now.home
		return isPublic && a.Text == b.Text && !store.HasUnknown(a.text) && nameIsNotUsed(a, b)
	}
	if before.Module != "copy" || now.Module != "copy" || len(old) == 0 || !slices.EqualFunc(old, current, same) {
		return false
	}
	if strings.Contains(now.cell("mode").Text, "preserve") { // the files may have other modes
		return false
	}
	for i := range old {
		c.seen.renamed[c.show(old[i].source)] = c.show(current[i].source)
	}
	c.seen.renamers[c.placeOf(now.playedTask)] = true
	return true
}

// nameIsNotUsed reports whether a file gets the same path under both its names. If dest is a folder on the host, the
// file is put there under its own name, so dest must be named as the file is, or have a file's extension.
func nameIsNotUsed(before, now writtenFile) bool {
	old := path.Base(before.source)
	current := path.Base(now.source)
	dest := path.Base(now.dest)
	if old == current || dest == old || dest == current {
		return true
	}
	extension := path.Ext(dest)
	return extension != "" && extension != ".d" && extension != dest &&
		(extension == path.Ext(old) || extension == path.Ext(current))
}

// renamedSources returns the files that are gone or new only because a copy task reads one under another name.
func (e *explanations) renamedSources(gone, added []store.Source) map[string]bool {
	byName := map[string]store.Source{}
	for _, s := range added {
		byName[e.show(s.Name)] = s
	}
	found := map[string]bool{}
	for _, old := range gone {
		current, isNew := byName[e.renamed[e.show(old.Name)]]
		if isNew && old.File.String() == current.File.String() && current.Uses != nil && !current.Uses.Mentions(old.Name) {
			found[old.Name] = true
			found[current.Name] = true
		}
	}
	return found
}
