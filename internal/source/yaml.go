package source

import (
	"path/filepath"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
)

// YAML is a parsed YAML or JSON file. It is safe for concurrent use as long as
// its nodes are not modified.
type YAML struct {
	File      *File
	Documents []*yaml.Node // the root of each document's content
	JSON      bool         // whether the whole text is JSON

	// unedited is the file that this one was made from by edits, if it was.
	unedited *YAML

	mu      sync.Mutex
	index   *lineIndex // lines as the parser counts them
	places  map[*yaml.Node]place
	layouts map[*yaml.Node]*layout
}

// ParseYAML parses every document of a YAML or JSON file. Its error is an
// [*Error]. It refuses trees that would be too costly to walk through their
// aliases, so callers need no guard of their own.
func ParseYAML(f *File) (*YAML, error) {
	if err := f.checkEncoding(); err != nil {
		return nil, err
	}
	y := &YAML{File: f}
	documents, jsonErr := parseJSON(f)
	if documents != nil {
		y.Documents = documents
		y.JSON = true
	} else if err := y.decode(); err != nil {
		if jsonErr != nil && y.namedJSON() {
			return nil, jsonErr
		}
		return nil, err
	}
	if err := y.checkLimits(); err != nil {
		return nil, err
	}
	return y, nil
}

func (y *YAML) namedJSON() bool {
	return strings.EqualFold(filepath.Ext(y.File.Path), ".json")
}

// Offset returns the file offset of byte i of a scalar's decoded value. A byte
// that an escape or a line break stands for is at the start of that. For any
// other node, it returns where the node starts.
func (y *YAML) Offset(scalar *yaml.Node, i int) int {
	y.mu.Lock()
	defer y.mu.Unlock()
	scalar = Resolve(scalar)
	if scalar == nil {
		return 0
	}
	if start, ok := y.bareAt(scalar, y.afterProperties(scalar)); ok {
		return start + min(max(i, 0), len(scalar.Value))
	}
	l, err := y.layout(scalar)
	if err != nil {
		return y.start(scalar)
	}
	return l.offset(i)
}

// ErrorAt returns an error placed at a node.
func (y *YAML) ErrorAt(n *yaml.Node, message string) *Error {
	y.mu.Lock()
	defer y.mu.Unlock()
	return y.File.ErrorAt(y.start(n), message)
}

// start returns the offset of a node, or of its anchor or tag if it has one.
func (y *YAML) start(n *yaml.Node) int {
	return y.lines().offset(n.Line, n.Column)
}

func (y *YAML) lines() *lineIndex {
	if y.index == nil {
		if y.JSON || y.File.lines().ascii || !HasUnicodeBreak(y.File.Text) {
			y.index = y.File.lines()
		} else {
			y.index = newLineIndex(y.File.Text, yamlBreak)
		}
	}
	return y.index
}
