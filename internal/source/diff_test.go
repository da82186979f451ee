package source

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestDiff(t *testing.T) {
	f := New("./d/a b", "1\n2\n3\n4\n5\n6\n7\n8\n9")
	want := "--- a/d/a b\t\n+++ b/d/a b\t\n@@ -1,4 +1,4 @@\n-1\n+x\n 2\n 3\n 4\n" +
		"@@ -6,4 +6,4 @@\n 6\n 7\n 8\n-9\n\\ No newline at end of file\n+9\n"
	if got := f.Diff("x" + f.Text[1:] + "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := f.Diff(f.Text); got != "" {
		t.Errorf("no change gave %q", got)
	}
}

func TestGitAppliesDiffs(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	random := rand.New(rand.NewPCG(1, 2))
	text := func(lines int) string {
		var out strings.Builder
		for range random.IntN(lines) {
			out.WriteString([]string{"a\n", "a\n", "b\n", "b\r\n", "\n", "-- c\n", "d", "\ufeff", "\r"}[random.IntN(9)])
		}
		return out.String()
	}
	names := []string{"a", "a b", "é", "a'b"}
	if runtime.GOOS != "windows" {
		names = append(names, "a\"b c", "a\tb", "a\nb", `a\b`, "a ")
	}
	dir := t.TempDir()
	patch := ""
	want := map[string]string{}
	for i := range 300 {
		lines := []int{3, 12, 40, 40, 3000}[i%5]
		middle := text(lines)
		f := New(fmt.Sprint(i, names[i%len(names)]), text(lines)+middle+text(3))
		must(t, os.WriteFile(filepath.Join(dir, f.Path), []byte(f.Text), 0o600))
		want[f.Path] = text(lines) + middle + text(3)
		patch += f.Diff(want[f.Path])
	}
	git := exec.Command("git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn")
	git.Dir = dir
	git.Stdin = strings.NewReader(patch)
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for name, text := range want {
		if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != text {
			t.Errorf("%q holds %.80q, %v; want %.80q", name, got, err, text)
		}
	}
}

func TestDiffStaysSmallOnRepeatedLines(t *testing.T) {
	const block, count = "- a\n- b\n- old\n- c\n- d\n- e\n- f\n- g\n", 5000
	// With both spellings on both sides, no line can be set aside at the start.
	for _, tail := range []string{"", "- old\n- new\n"} {
		text := strings.Repeat(block, count)
		diff := New("f", text+tail).Diff(strings.ReplaceAll(text, "old", "new") + tail)
		if got := strings.Count(diff, "\n-- ") + strings.Count(diff, "\n+- "); got != 2*count {
			t.Errorf("%d lines differ, want %d", got, 2*count)
		}
	}
}
