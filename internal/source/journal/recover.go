package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/gitfiles"
)

// An Outcome is what became of a migration that was cut off.
type Outcome string

// The outcomes. A migration that had not begun has none.
const (
	Finished Outcome = "finished"
	Undone   Outcome = "undone"
)

// Recover makes the files of a journal all old or all new, keeps every edit made since, and removes the journal.
// If it cannot do all of that, the journal stays. dir is its real path.
func Recover(dir string) (Outcome, error) {
	root := filepath.Dir(dir)
	unlock, free := source.LockAlone(root)
	defer unlock()
	if !free {
		return "", errors.New("another varmigrate is writing here; wait until it ends")
	}
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return "", nil
	} else if !source.OwnedByUser(info) || gitfiles.Tracks(dir) {
		return "", fmt.Errorf("%s is another user's, or came with the repository, so it is not followed; remove it", Folder)
	}
	if !IsPending(dir) {
		return "", source.RemoveHidden(dir)
	}
	files, err := readFiles(dir)
	if err != nil {
		return "", fmt.Errorf("%s cannot be followed: %w; restore the project's files and remove it", Folder, err)
	}
	outcome, texts, err := settle(files)
	if err != nil {
		return "", err
	}
	for i, f := range files {
		if texts[i] == f.now.Text {
			continue
		}
		if err := f.now.Write(texts[i]); err != nil {
			return "", err
		}
	}
	return outcome, source.RemoveHidden(dir)
}

// readFiles returns the files of a journal as they are now, without those that have been removed.
func readFiles(dir string) ([]file, error) {
	data, err := readInside(dir, changesFile)
	if err != nil {
		return nil, err
	}
	var recorded record
	if err := json.Unmarshal(data, &recorded); err != nil {
		return nil, err
	}
	if recorded.Format != format {
		return nil, fmt.Errorf("it has the format %d", recorded.Format)
	}
	begun := int64(len(recorded.Changes))
	if info, err := os.Stat(filepath.Join(dir, progressFile)); err == nil {
		begun = info.Size()
	}
	var files []file
	for i, change := range recorded.Changes {
		path, err := pathInProject(filepath.Dir(dir), change.Path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		now, err := source.Read(path)
		if err != nil && !errors.Is(err, source.ErrNotUTF8) {
			return nil, err
		}
		files = append(files, file{Change: change.restored(), now: now, begun: int64(i) < begun})
	}
	return files, nil
}

func readInside(dir, name string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	return root.ReadFile(name)
}

// pathInProject refuses what no migration records: a path that leaves the project, passes a link or enters .git.
func pathInProject(root, name string) (string, error) {
	local, err := filepath.Localize(name)
	inGit := slices.ContainsFunc(
		strings.Split(name, "/"),
		func(part string) bool { return strings.EqualFold(part, ".git") },
	)
	if err != nil || inGit {
		return "", fmt.Errorf("%q is not a file of the project", name)
	}
	path := filepath.Join(root, local)
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil && resolved != path {
		return "", fmt.Errorf("%q is behind a link", name)
	}
	return path, err
}
