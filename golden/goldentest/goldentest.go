// Package goldentest runs tests that are written as txtar archives.
//
// An archive holds input files and, under want/, the outputs they must give:
//
//	Any comment.
//	-- greeting.txt --
//	hello
//	-- want/greeting.txt --
//	HELLO
//
// With go test -update, the want/ files are rewritten from the real outputs.
package goldentest

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/txtar"
)

const wantPrefix = "want/"

var update = flag.Bool("update", false, "rewrite the want/ files of txtar archives from the real outputs")

// Run makes a subtest of each archive that glob matches, and fails if there is
// none. It unpacks the files outside want/ in a temporary folder and calls run,
// whose outputs, by name, must be exactly the archive's want/NAME files.
//
// The format cannot hold an output that lacks a final newline or has a line
// like "-- name --". Such an output fails the test, with or without -update.
func Run(t *testing.T, glob string, run func(t *testing.T, dir string) map[string]string) {
	t.Helper()
	paths, err := filepath.Glob(glob)
	if err != nil {
		t.Fatalf("%s: %v", glob, err)
	}
	if len(paths) == 0 {
		t.Fatalf("no archive matches %s", glob)
	}
	for _, path := range paths {
		// run may change the working directory.
		absolute, err := filepath.Abs(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), func(t *testing.T) {
			if err := runArchive(t, absolute, run); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		})
	}
}

func runArchive(t *testing.T, path string, run func(t *testing.T, dir string) map[string]string) error {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		return err
	}
	dir := t.TempDir()
	want, err := unpack(archive, dir)
	if err != nil {
		return err
	}
	got := run(t, dir)
	for _, name := range slices.Sorted(maps.Keys(got)) {
		if !storable(wantPrefix+name, got[name]) {
			return fmt.Errorf(
				"txtar cannot hold the output %q: it must end in a newline and have no line like \"-- name --\"",
				name,
			)
		}
	}
	switch {
	case maps.Equal(want, got):
		return nil
	case *update && !t.Failed():
		return os.WriteFile(path, withOutputs(archive, got), 0o666)
	}
	return errors.New("the outputs differ; if the new ones are right, run go test -update\n" + describe(want, got))
}

// unpack writes the inputs to dir and returns the wanted outputs.
func unpack(archive *txtar.Archive, dir string) (map[string]string, error) {
	want := map[string]string{}
	seen := map[string]bool{}
	for _, file := range archive.Files {
		if seen[file.Name] {
			return nil, fmt.Errorf("%s is in the archive twice", file.Name)
		}
		seen[file.Name] = true
		if name, ok := strings.CutPrefix(file.Name, wantPrefix); ok {
			want[name] = string(file.Data)
			continue
		}
		if !filepath.IsLocal(file.Name) {
			return nil, fmt.Errorf("%s is outside the test's folder", file.Name)
		}
		path := filepath.Join(dir, file.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, file.Data, 0o666); err != nil {
			return nil, err
		}
	}
	return want, nil
}

func storable(name, text string) bool {
	file := txtar.File{Name: name, Data: []byte(text)}
	back := txtar.Parse(txtar.Format(&txtar.Archive{Files: []txtar.File{file}})).Files
	return len(back) == 1 && back[0].Name == name && bytes.Equal(back[0].Data, file.Data)
}

// withOutputs keeps the order of the archive, and adds new outputs at its end.
func withOutputs(archive *txtar.Archive, outputs map[string]string) []byte {
	updated := &txtar.Archive{Comment: archive.Comment}
	rest := maps.Clone(outputs)
	for _, file := range archive.Files {
		if name, ok := strings.CutPrefix(file.Name, wantPrefix); ok {
			text, produced := rest[name]
			if !produced {
				continue
			}
			file.Data = []byte(text)
			delete(rest, name)
		}
		updated.Files = append(updated.Files, file)
	}
	for _, name := range slices.Sorted(maps.Keys(rest)) {
		updated.Files = append(updated.Files, txtar.File{Name: wantPrefix + name, Data: []byte(rest[name])})
	}
	return txtar.Format(updated)
}

func describe(want, got map[string]string) string {
	all := maps.Clone(want)
	maps.Copy(all, got)
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if _, ok := got[name]; !ok {
			fmt.Fprintf(&out, "missing output %s\n", name)
		} else if _, ok := want[name]; !ok {
			fmt.Fprintf(&out, "extra output %s\n", name)
		}
		out.WriteString(udiff.Unified(wantPrefix+name, "got/"+name, want[name], got[name]))
	}
	return out.String()
}
