// Package yaml_test compares how varmigrate reads YAML with how Ansible's libraries do.
package yaml_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

var corpus = flag.String("corpus", "", "a folder whose YAML files are compared too")

var accepted = []string{
	"k: [https://example.org/list?arch=arm64, a?b, 'x':y, a:b]",
	"k: {url: http://h:80/?a=b, bare}",
	`k: "a\/b \e \x41 \u00e9 \_"`,
	"%YAML 1.2\n---\nk: yes\n...\n%YAML 1.2 # again\n---\nk: 010\n",
	"\ufeff%YAML 1.1\r\n---\r\nk: v\r\n",
	"a: 'x'# c\nb: [1]#c\nc: |#c\n  t\nd: \"y\"#é\ne: {f: 1,#c\n  g: 2}\n",
	"k: |\n  a\n  ",
	"k: |+\n  a\n\n ",
	"k: >\n  a\n     ",
	"k: |\n  a\n  \t",
	"k: |\n  a",
	"k: |2\n  \ta\n",
	"a:\n  b: [\n1,\n2\n]\n  c: {\nd: 1\n}\n",
	"a:\n  b: \"one\ntwo\"\n  c: 'one\n\ttwo'\n",
	"a:\t1\t# c\nb: [1,\t2]\n",
	"k: [yes, No, on, OFF, y, n, ~, null, '', 010, 0o10, 0x1F, 0b11, 1_000, 1:30, 1.5, 1e3, 1.0e+3, .5, -.inf, -0, +1, 09]",
	"k: [2024-01-02, 2024-1-2, 1.2.3, 0., 1:2:3.5]",
	"k: [!!str 1, !!int '2', !!float 3, ! 4]",
	"k: [-, -a, a-, --]\nl: -1\nm: ?x\nn: :x\n",
	"a: 1\nb: 2\na: 3\n",
	"a: &a {x: 1, y: 2}\nb: &b-2 {y: 3, z: 4}\nc: {x: 0, <<: [*a, *b-2]}\nd:\n  <<: *a\n  <<: *b-2\n",
	"a: &k key\n*k: 1\nb: {*k : 2}\n",
	"? " + strings.Repeat("k", 1100) + "\n: v\n",
	"a: b\u0085c: d\n",
	"a: 1\rb: 2\r",
	"---\n...\n",
	"--- # c\na: 1\n... # c\n",
	"# nothing\n",
	`{"rate": 1e-05, "big": 1E3, "half": 1.5e3, "zero": -0}`,
	"\ufeff{\"rate\": 1e-05}",
	`{"a": NaN, "b": [Infinity,-Infinity], "c": "a NaN", "d": 1e-05}`,
	"{rate: 1e-05}",
}

var refused = []string{
	"a: b: c\n",
	"a:\n\tb: 1\n",
	"k: |\n  \ta\n",
	"k: &a.b 1\n",
	"k: [::1]\n",
	"k: *missing\n",
	"k: {" + strings.Repeat("k", 1100) + ": v}\n",
	"k: caf\xe9\n",
	"k: \"\\q\"\n",
	"k: {{ a }} b\n",
	"%YAML 2.0\n---\nk: v\n",
}

type reading struct {
	Error  string
	Trees  []string
	Values []string
}

func TestOwnTexts(t *testing.T) {
	texts := slices.Concat(accepted, refused)
	dir := t.TempDir()
	var paths []string
	for i, text := range texts {
		paths = append(paths, filepath.Join(dir, fmt.Sprintf("%d.yml", i)))
		if err := os.WriteFile(paths[i], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	ours, theirs := readBoth(t, paths)
	for i, text := range texts {
		if wanted := i < len(accepted); wanted != (theirs[i].Error == "") || wanted != (ours[i].Error == "") {
			t.Errorf("%.80q: our error is %q, and PyYAML's %q", text, ours[i].Error, theirs[i].Error)
		} else if problem := difference(ours[i], theirs[i]); problem != "" {
			t.Errorf("%.80q: %s", text, problem)
		}
	}
}

func TestCorpus(t *testing.T) {
	if *corpus == "" {
		t.Skip("give -corpus DIR")
	}
	var paths []string
	err := filepath.WalkDir(*corpus, func(path string, entry fs.DirEntry, err error) error {
		if extension := filepath.Ext(
			path,
		); err == nil && entry.Type().IsRegular() &&
			(extension == ".yml" || extension == ".yaml") {
			path, err = filepath.Abs(path)
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	ours, theirs := readBoth(t, paths)
	var readable, same, lenient int
	for i, path := range paths {
		if theirs[i].Error != "" {
			if ours[i].Error == "" {
				lenient++
				t.Logf("%s: only PyYAML refuses it", path)
			}
			continue
		}
		readable++
		if problem := difference(ours[i], theirs[i]); problem != "" {
			t.Errorf("%s: %s", path, problem)
		} else {
			same++
		}
	}
	t.Logf("PyYAML reads %d of %d files. We read %d of those the same, and accept %d of the others.",
		readable, len(paths), same, lenient)
}

// difference compares the values too, where PyYAML can build them.
func difference(ours, theirs reading) string {
	switch {
	case theirs.Error != "":
		return ""
	case ours.Error != "":
		return "refused: " + ours.Error
	case !slices.Equal(ours.Trees, theirs.Trees):
		return fmt.Sprintf("got the tree %.300q, want %.300q", ours.Trees, theirs.Trees)
	case len(theirs.Values) > 0 && !slices.Equal(ours.Values, theirs.Values):
		return fmt.Sprintf("got the value %.300q, want %.300q", ours.Values, theirs.Values)
	}
	return ""
}

func readBoth(t *testing.T, paths []string) (ours, theirs []reading) {
	t.Helper()
	tool := exec.CommandContext(t.Context(), "go", "run", "./internal/tools/readyaml")
	tool.Dir = program.Root
	return read(t, tool, paths), read(t, ansible.Command(t, "python3", "testdata/read.py"), paths)
}

func read(t *testing.T, cmd *exec.Cmd, paths []string) []reading {
	t.Helper()
	cmd.Stdin = strings.NewReader(strings.Join(paths, "\n") + "\n")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	readings := make([]reading, len(paths))
	decoder := json.NewDecoder(bytes.NewReader(out))
	for i := range readings {
		if err := decoder.Decode(&readings[i]); err != nil {
			t.Fatal(err)
		}
	}
	return readings
}
