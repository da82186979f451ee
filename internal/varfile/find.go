package varfile

import (
	"path/filepath"
	"slices"
	"strings"
)

// Extensions are those of a file of variables, in the order in which group_vars tries them.
var Extensions = []string{"", ".yml", ".yaml", ".json"}

// Find returns the files that Ansible loads for a name in a folder: the first match alone, or all that is in it if that
// is a folder.
func (l *Loader) Find(dir, name string, extensions []string) []*File {
	if !l.IsDir(dir) && !strings.Contains(name, "..") { // most roles lack most folders
		return nil
	}
	for _, extension := range extensions {
		path := filepath.Join(dir, name+extension)
		switch found := l.entryAt(path); {
		case found.isDir:
			return l.below(path, map[string]bool{})
		case found.isFile:
			return []*File{l.Load(path)}
		}
	}
	return nil
}

func (l *Loader) below(dir string, seen map[string]bool) []*File {
	if seen[l.Real(dir)] {
		return nil // a link leads back
	}
	seen[l.Real(dir)] = true
	var files []*File
	entries, _ := l.ReadDir(dir) // an unreadable folder has nothing to load
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		extension := filepath.Ext(entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), ".") || strings.HasSuffix(entry.Name(), "~"):
		case l.IsDir(path) && extension == "":
			files = append(files, l.below(path, seen)...)
		case l.IsFile(path) && slices.Contains(Extensions, extension):
			files = append(files, l.Load(path))
		}
	}
	return files
}
