package analysis

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/lint"
)

func findingsOf(t *testing.T, a *Analysis, path string) string {
	t.Helper()
	return spelt(plain(must(a.Findings(t.Context(), path)).Findings[path]))
}

func TestHalfTypedFileLeavesOthersAlone(t *testing.T) {
	files := enter(t, "testdata/project.txtar")
	a := New(".")
	before := findingsOf(t, a, webTemplate)
	for _, typed := range []string{"extra: '", "extra: '{{ list", "extra"} {
		a.SetText(webDefaults, strings.Replace(files[webDefaults], "timeout", typed+"\ntimeout", 1))
		exact := must(must(a.Snapshot(t.Context())).Findings(t.Context(), webTemplate))
		if spelt(plain(exact.Findings[webTemplate])) == before {
			t.Fatalf("%q does not disturb the template", typed)
		}
		if got := findingsOf(t, a, webTemplate); got != before {
			t.Errorf("after %q:\ngot  %s\nwant %s", typed, got, before)
		}
		if own := findingsOf(t, a, webDefaults); !strings.Contains(own, `"rule":"syntax"`) {
			t.Errorf("after %q the file itself has %s", typed, own)
		}
		index := must(must(a.Mended(t.Context())).Index(webDefaults))
		if defined := index.Definitions["greeting"]; len(defined) != 1 || defined[0].Line != 6 {
			t.Errorf("after %q the mended file defines greeting as %v", typed, defined)
		}
	}
}

func TestSavedFaultIsNotHalfTyped(t *testing.T) {
	files := enter(t, "testdata/project.txtar")
	faulty := files[webDefaults] + "odd: \"{{ 1 + }}\"\n"
	save(t, webDefaults, faulty)
	a := New(".")
	a.SetText(webDefaults, faulty+"timeuot: 1\n")
	if got := findingsOf(t, a, webTemplate); strings.Contains(got, "timeuot") {
		t.Errorf("the new definition is not seen: %s", got)
	}
}

func TestMendKeepsPlaces(t *testing.T) {
	for _, c := range []struct{ typed, readable, want string }{
		{"a: 1\nb: 'x\nc: 3\n", "a: 1\nb: x\nc: 3\n", "a: 1\nb: x \nc: 3\n"},
		{"a: 1\nb: 'x\nc: 3\n", "a: 1\nb: 'x'\nc: 3\n", "a: 1\n     \nc: 3\n"},
		{"a: 1\nbb\nc: 3\n", "a: 1\nc: 3\n", "a: 1\n  \nc: 3\n"},
		{"a: 1\r\nb: 'x\r\nc: 3\r\n", "a: 1\r\nb: x\r\nc: 3\r\n", "a: 1\r\nb: x \r\nc: 3\r\n"},
		{"{{ a }}\n{{ b", "{{ a }}\n", "{{ a }}\n    "},
	} {
		if got := mend(c.typed, c.readable); got != c.want {
			t.Errorf("mend(%q, %q) = %q, want %q", c.typed, c.readable, got, c.want)
		}
	}
}

func TestDiskIsFollowedWithoutEvents(t *testing.T) {
	files := enter(t, "testdata/project.txtar")
	if out, err := exec.CommandContext(t.Context(), "git", "init", "-q").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	a := New(".")
	const added = "roles/web/vars/main.yml"
	for _, c := range []struct {
		path, text string
		undefined  bool
	}{
		{added, "timeuot: 1\n", false},
		{added, "timeuox: 1\n", true}, // of the same size, and maybe in the same tick of the clock
		{"group_vars/db.yml", "timeuot: 1\n", false},
		{".git/info/exclude", "web.conf.j2\ndb.yml\n", false},
		{".git/info/exclude", "", false},
		{"group_vars/db.yml", "", true},
		{".varmigrate.yaml", "exclude: [roles/web/templates]\n", false},
	} {
		findingsOf(t, a, webTemplate)
		if a.CheckDisk(t.Context()) {
			t.Errorf("a change is seen before %s is written", c.path)
		}
		save(t, c.path, c.text)
		if !a.CheckDisk(t.Context()) {
			t.Errorf("writing %q to %s is not seen", c.text, c.path)
		}
		if got := findingsOf(t, a, webTemplate); strings.Contains(got, "defines timeuot") != c.undefined {
			t.Errorf("after %q in %s: %s", c.text, c.path, got)
		}
	}
	a.SetText(webTasks, files[webTasks])
	findingsOf(t, a, webTasks)
	save(t, webTasks, "[]\n")
	if a.CheckDisk(t.Context()) {
		t.Error("saving an open file has all read again")
	}
	a.DropText(webTasks)
	if got := findingsOf(t, a, webTasks); got != "" {
		t.Errorf("the closed file has %s", got)
	}
}

func liveHeap() uint64 {
	runtime.GC()
	runtime.GC() // the first leaves what pools hold
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestMemoryIsLevel(t *testing.T) {
	files := enter(t, "testdata/project.txtar")
	a := New(".")
	edit := func(from, to int) (parsedTexts int) {
		for i := from; i < to; i++ {
			path := []string{webTemplate, webDefaults, webTasks, webTemplate, webTasks}[i%5]
			typed := []string{"{{ a%d }}", `b: "{{ b%d }}"`, `- include_tasks: "{{ c }}%d.yml"`, "{{ d%d", "- e%d: '"}[i%5]
			a.SetText(path, files[path]+fmt.Sprintf(typed, i)+"\n")
			must(a.Findings(t.Context(), webTemplate, webDefaults, webTasks))
		}
		return must(must(a.Snapshot(t.Context())).project(".")).ParsedTexts()
	}
	textsBefore := edit(0, 100)
	heapBefore := liveHeap()
	if texts := edit(100, 1100); texts > textsBefore {
		t.Errorf("the parsed texts grow from %d to %d", textsBefore, texts)
	}
	// One version of this project takes more than that.
	const slack = 200 << 10
	if heap := liveHeap(); heap > heapBefore+slack {
		t.Errorf("the heap grows from %d to %d bytes", heapBefore, heap)
	}
	kept := a.parsed.Files()
	if err := os.RemoveAll("roles/db"); err != nil {
		t.Fatal(err)
	}
	a.ChangedOnDisk()
	findingsOf(t, a, webTasks)
	if got := a.parsed.Files(); got != kept-2 {
		t.Errorf("%d of %d files are kept after two were removed", got, kept)
	}
}

func TestCancelledWorkLeavesNoTrace(t *testing.T) {
	enter(t, "testdata/project.txtar")
	a := New(".")
	s := must(a.Snapshot(t.Context()))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Findings(ctx, webTasks); !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
	if _, want := coldLint(t, nil); findingsOf(t, a, webTasks) != spelt(want[webTasks]) {
		t.Error("the findings differ after a cancelled run")
	}
}

func TestFixAllMakesTheFixesOfLint(t *testing.T) {
	files := enter(t, "testdata/project.txtar")
	want := must(lint.Paths(t.Context(), []string{webTasks}, lint.Options{Fix: true})).Changes[0].Text
	edits := must(must(New(".").Snapshot(t.Context())).FixAll(t.Context(), webTasks))
	if got := must(source.Apply(files[webTasks], edits)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
