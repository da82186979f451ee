package varfile

import (
	"strings"

	"github.com/varmigrate/varmigrate/internal/source"
)

const (
	largeSize = 1 << 20
	headSize  = 128 << 10
)

// Large reports whether a file costs too much to parse just to see what it is.
func (f *File) Large() bool { return len(f.Text) > largeSize }

// Head returns the first lines of a large file, as a file of their own.
func (f *File) Head() *File {
	text := f.Text[:min(len(f.Text), headSize)]
	return NewFile(source.New(f.Path, text[:strings.LastIndex(text, "\n")+1]), f.Abs)
}
