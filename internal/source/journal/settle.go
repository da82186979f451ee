package journal

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/varmigrate/varmigrate/internal/source"
)

// A file is a change, with the text that is on disk now.
type file struct {
	Change
	now *source.File
	// begun is set if the migration got as far as this file.
	begun bool
}

func (f file) edited() bool { return f.now.Text != f.Old && f.now.Text != f.New }

// migrated reports whether the file holds its change, with or without later edits.
func (f file) migrated() bool {
	if !f.edited() {
		return f.now.Text == f.New
	}
	// A file that was written may have been restored before it was edited. Then no word that the change brought is left.
	old := wordsOf(f.Old)
	now := wordsOf(f.now.Text)
	brought := false
	for word := range wordsOf(f.New) {
		if !old[word] && now[word] {
			return f.begun
		}
		brought = brought || !old[word]
	}
	return f.begun && !brought
}

func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		words[word] = true
	}
	return words
}

// settle chooses the way out, and gives the text that each file then has.
// It undoes if it can, so that the migration is planned again with the user's edits in view.
func settle(files []file) (Outcome, []string, error) {
	var unmigrated, editedNew, editedOld []string
	restored := false
	for i, f := range files {
		switch migrated := f.migrated(); {
		case migrated && f.edited():
			editedNew = append(editedNew, f.Path)
		case !migrated:
			unmigrated = append(unmigrated, f.Path)
			// The last that was begun may not have been written.
			restored = restored || i+1 < len(files) && files[i+1].begun
			if f.edited() {
				editedOld = append(editedOld, f.Path)
			}
		}
	}
	finish := len(unmigrated) == 0 || len(editedNew) > 0 && len(editedOld) == 0 && !restored
	if finish {
		return Finished, finishedTexts(files), nil
	}
	texts, conflicts := undoneTexts(files)
	switch {
	case len(conflicts) == 0:
		return Undone, texts, nil
	case len(editedOld) == 0:
		return Finished, finishedTexts(files), nil
	}
	return "", nil, fmt.Errorf(
		"a migration was cut off here, and can be neither undone, since migrated lines of %s have been edited, "+
			"nor finished, since %s has been too; take back one of these edits and run this again, "+
			"or remove %s to keep the files as they are",
		strings.Join(conflicts, ", "),
		strings.Join(editedOld, ", "),
		Folder,
	)
}

func finishedTexts(files []file) (texts []string) {
	for _, f := range files {
		if f.edited() {
			texts = append(texts, f.now.Text)
		} else {
			texts = append(texts, f.New)
		}
	}
	return texts
}

// undoneTexts also names the files in which an edit stands in the way.
func undoneTexts(files []file) (texts, conflicts []string) {
	for _, f := range files {
		text, ok := f.undone()
		if !ok {
			conflicts = append(conflicts, f.Path)
		}
		texts = append(texts, text)
	}
	return texts, conflicts
}

// undone takes the change out of the file, and keeps the edits on other lines.
func (f file) undone() (text string, ok bool) {
	if !f.migrated() {
		return f.now.Text, true
	}
	edits, ok := udiff.Merge(udiff.Lines(f.New, f.Old), udiff.Lines(f.New, f.now.Text))
	text, err := udiff.Apply(f.New, edits)
	return text, ok && err == nil
}
