package vfs

import (
	"io/fs"
	"strings"
	"time"
)

// A node is a file, link or folder of a [Layer], and its own [fs.FileInfo].
type node struct {
	name     string
	mode     fs.FileMode
	read     func() (string, error) // nil for a folder
	children []*node
}

func (n *node) Name() string       { return n.name }
func (n *node) Mode() fs.FileMode  { return n.mode }
func (n *node) IsDir() bool        { return n.mode.IsDir() }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) Sys() any           { return nil }

func (n *node) Size() int64 {
	text, _ := n.text() // opening the file reports the failure
	return int64(len(text))
}

func (n *node) text() (string, error) {
	if n.IsDir() {
		return "", nil
	}
	return n.read()
}

func (n *node) open() (fs.File, error) {
	text, err := n.text()
	if err != nil {
		return nil, err
	}
	// The copy keeps the text, so that asking for its size reads nothing again.
	opened := *n
	opened.read = func() (string, error) { return text, nil }
	return openNode{strings.NewReader(text), &opened}, nil
}

type openNode struct {
	*strings.Reader
	info fs.FileInfo
}

func (f openNode) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f openNode) Close() error               { return nil }
