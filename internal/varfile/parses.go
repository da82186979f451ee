package varfile

import (
	"maps"
	"sync"

	"github.com/varmigrate/varmigrate/internal/source"
)

// Parses lets the loaders of two versions of a tree share the parsed form of each file whose text is the same.
// It keeps the latest text of each path, so it does not grow with edits. The zero value is empty, and it is safe for
// concurrent use.
type Parses struct {
	mu     sync.Mutex
	byPath map[string]sharedParse
}

type sharedParse struct {
	text  *source.File
	parse func() (*source.YAML, error)
}

// share makes a file that was just read use the text and the tree of an earlier one that is the same.
func (p *Parses) share(f *File) {
	p.mu.Lock()
	defer p.mu.Unlock()
	shared, known := p.byPath[f.Path]
	if !known || shared.text.Text != f.Text {
		text := f.File
		shared = sharedParse{text, sync.OnceValues(func() (*source.YAML, error) { return source.ParseYAML(text) })}
		if p.byPath == nil {
			p.byPath = map[string]sharedParse{}
		}
		p.byPath[f.Path] = shared
	}
	f.File = shared.text
	f.sharedParse = shared.parse
}

// KeepOnly forgets the files that a loader no longer has.
func (p *Parses) KeepOnly(l *Loader) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.byPath, func(path string, _ sharedParse) bool { return !l.IsFile(path) })
}

// Len counts the files that are kept.
func (p *Parses) Len() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.byPath)
}
