package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/internal/seeded"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tempFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a b.yaml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestReadNamesOtherEncodings(t *testing.T) {
	for text, want := range map[string]string{"\xff\xfea\x00": "UTF-16", "\xfe\xff\x00a": "UTF-16", "a\nb\xe9": ":2:2: byte 0xE9"} {
		f, err := Read(tempFile(t, text))
		if !errors.Is(err, ErrNotUTF8) || !strings.Contains(err.Error(), want) || f.Text != text {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	large := tempFile(t, "")
	must(t, os.Truncate(large, MaxSize+1))
	for path, want := range map[string]string{large: "limit of 64 MiB", t.TempDir(): "not a regular file", large + "x": "cannot be read"} {
		_, err := Read(path)
		if e, ok := errors.AsType[*Error](err); !ok || e.Path != path || !strings.Contains(e.Message, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Read(large + "x"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v hides its cause", err)
	}
}

func TestPositionAgreesWithCounting(t *testing.T) {
	texts := joined(30, "a", "é", "😀", "\n", "\r\n", "\u2028", strings.Repeat("é😀a", 20))
	seeded.Check(t, 200, func(t *rapid.T) {
		bom := rapid.SampledFrom([]string{"", byteOrderMark}).Draw(t, "bom")
		text := texts.Draw(t, "text")
		f := New("f", bom+text)
		line := 1
		column := 1
		for i, r := range text + "$" {
			if l, c := f.Position(len(bom) + i); l != line || c != column || f.lines().offset(l, c) != len(bom)+i {
				t.Fatalf("byte %d is at %d:%d, want %d:%d", i, l, c, line, column)
			}
			column++
			if r == '\n' {
				line = line + 1
				column = 1
			}
		}
	})
}

func TestApply(t *testing.T) {
	got, err := Apply("abc", []Edit{{2, 3, "C"}, {0, 1, ""}, {2, 2, "1"}, {2, 2, "2"}})
	if got != "b12C" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for _, edits := range [][]Edit{{{0, 2, ""}, {1, 3, ""}}, {{0, 2, ""}, {1, 1, "x"}}, {{2, 1, ""}}, {{-1, 1, ""}}, {{3, 4, ""}}} {
		if _, err := Apply("abc", edits); err == nil {
			t.Errorf("%v was accepted", edits)
		}
	}
}

func TestWriteKeepsModeAndLink(t *testing.T) {
	path := tempFile(t, "old")
	must(t, os.Chmod(path, 0o751))
	before, err := os.Stat(path)
	must(t, err)
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(path, link))
	f, err := Read(link)
	must(t, err)
	must(t, f.Write("new"))

	wantAlone(t, path, "new")
	if after, err := os.Stat(path); err != nil || after.Mode() != before.Mode() {
		t.Errorf("the mode is %v, %v", after.Mode(), err)
	}
	if _, err := os.Readlink(link); err != nil {
		t.Errorf("the link is gone: %v", err)
	}
}

func TestWriteRefuses(t *testing.T) {
	path := tempFile(t, "old")
	if err := New(path, "odd").Write("new"); !errors.Is(err, errChanged) {
		t.Errorf("a changed file gave %v", err)
	}
	wantAlone(t, path, "old")
	must(t, os.Chmod(path, 0o444))
	if err := New(path, "old").Write("new"); !errors.Is(err, errReadOnly) {
		t.Errorf("a read-only file gave %v", err)
	}
	wantAlone(t, path, "old")
}

func wantAlone(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("the file holds %q, %v; want %q", got, err, want)
	}
	if entries, err := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the folder holds %v, %v", entries, err)
	}
}
