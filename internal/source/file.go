// Package source reads files, maps YAML scalars back to their bytes, edits
// them in place, and shows or saves the result.
package source

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"syscall"
	"unicode/utf8"
)

// MaxSize is the size in bytes of the largest file that is read.
const MaxSize = 64 << 20

const byteOrderMark = "\ufeff"

// File is the text of one file as it was read. It is safe for concurrent use.
type File struct {
	Path string // as shown to the user
	Text string

	indexOnce sync.Once
	index     *lineIndex
}

// New returns a file with the given text, without touching the disk.
func New(path, text string) *File {
	return &File{Path: path, Text: text}
}

// Read reads a regular file. Its error is an [*Error]. If that matches
// [ErrNotUTF8], the file is returned too, with its bytes as they are.
func Read(path string) (*File, error) {
	// Opening a named pipe would otherwise wait for ever.
	return ReadWith(path, func() (fs.File, error) { return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) })
}

// ReadWith is [Read] for the file that open gives, shown as path.
func ReadWith(path string, open func() (fs.File, error)) (*File, error) {
	in, err := open()
	if err != nil {
		return nil, SystemError(path, "cannot be read", err)
	}
	defer func() { _ = in.Close() }()
	switch info, err := in.Stat(); {
	case err != nil:
		return nil, SystemError(path, "cannot be read", err)
	case !info.Mode().IsRegular():
		return nil, &Error{Path: path, Message: "is not a regular file"}
	case info.Size() > MaxSize:
		return nil, tooLarge(path)
	default:
		return read(path, in, int(info.Size()))
	}
}

// ReadFrom is [Read] for a stream, such as standard input, shown as path.
func ReadFrom(path string, in io.Reader) (*File, error) { return read(path, in, 0) }

var copyBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func read(path string, in io.Reader, size int) (*File, error) {
	buffer := copyBuffers.Get().(*[32 << 10]byte)
	defer copyBuffers.Put(buffer)
	var text strings.Builder
	text.Grow(size)
	if _, err := io.CopyBuffer(&text, io.LimitReader(in, MaxSize+1), buffer[:]); err != nil {
		return nil, SystemError(path, "cannot be read", err)
	}
	if text.Len() > MaxSize {
		return nil, tooLarge(path)
	}
	f := New(path, text.String())
	return f, f.checkEncoding()
}

func tooLarge(path string) error {
	return &Error{Path: path, Message: fmt.Sprintf("is larger than the limit of %d MiB", MaxSize>>20), cause: ErrTooLarge}
}

func (f *File) checkEncoding() error {
	if utf8.ValidString(f.Text) {
		return nil
	}
	if strings.HasPrefix(f.Text, "\xff\xfe") || strings.HasPrefix(f.Text, "\xfe\xff") {
		return &Error{Path: f.Path, Message: "is UTF-16 text; save it as UTF-8", cause: ErrNotUTF8}
	}
	offset := 0
	for {
		r, size := utf8.DecodeRuneInString(f.Text[offset:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		offset += size
	}
	// The rest may be megabytes of an image, whose lines nobody will ask for.
	start := New(f.Path, f.Text[:offset+1])
	err := start.ErrorAt(offset, fmt.Sprintf("byte 0x%02X is not UTF-8; save the file as UTF-8", f.Text[offset]))
	err.cause = ErrNotUTF8
	return err
}

// Position returns the line and column of a byte offset, both from 1. Columns
// count characters, and a byte-order mark is not one.
func (f *File) Position(offset int) (line, column int) {
	return f.lines().position(offset)
}

func (f *File) lines() *lineIndex {
	f.indexOnce.Do(func() { f.index = newLineIndex(f.Text, editorBreak) })
	return f.index
}

// ErrorAt returns an error placed at a byte offset.
func (f *File) ErrorAt(offset int, message string) *Error {
	line, column := f.Position(offset)
	return &Error{Path: f.Path, Line: line, Column: column, Message: message}
}

// LineStart returns the offset of a line, counted from 1, or the end of the text if there is no such line.
func (f *File) LineStart(n int) int { return f.lines().offset(n, 1) }

// Line returns the text of a line, counted from 1, without its line break or a byte-order mark.
func (f *File) Line(n int) string {
	return strings.TrimRight(f.Text[f.lines().offset(n, 1):f.lines().offset(n+1, 1)], "\r\n")
}
