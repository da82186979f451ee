package report

import (
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/golden"
)

func goldenTextOf(t *testing.T, r *golden.Report) string {
	t.Helper()
	var out strings.Builder
	if err := Golden(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestSummaryNeverHidesWhatWasNotCompared(t *testing.T) {
	for _, r := range []*golden.Report{
		{NotCompared: []golden.NotCompared{{File: "filter_plugins/loud.py", Reason: "it is code"}}},
		{NotCompared: []golden.NotCompared{{File: "a.py"}}, Unknown: []golden.UnknownChange{{Name: "x"}}},
		{Format1: true},
	} {
		summary, _, _ := strings.Cut(goldenTextOf(t, r), "\n\n")
		if strings.Contains(summary, "No file") || !strings.Contains(summary, "not be compared") && !r.Format1 {
			t.Error(summary)
		}
	}
}

func TestOneEditIsToldOnce(t *testing.T) {
	on := golden.Where{Target: "hosts.ini", Hosts: []string{"h1"}}
	got := goldenTextOf(t, &golden.Report{
		Values: []golden.ValueChange{{Name: "size", Before: "1", After: "2", Certain: true, File: "site.yml", Where: on}},
		Tasks: []golden.TaskChange{
			{Name: "Size", File: "site.yml", Line: 3, Argument: "size", Before: "1", After: "2", Where: on},
			{Name: "Key", File: "site.yml", Line: 6, Argument: golden.TaskRuns, Before: "yes", After: "no", Where: on},
		},
		Expressions: []golden.ExpressionChange{
			{File: "site.yml", Line: 4, Label: "Size: set_fact.size", Before: "{{ n }}", After: "{{ n + 1 }}"},
			{File: "site.yml", Line: 8, Label: "Key: when", Before: "n > 0", After: "n > 1\x1b"},
		},
	})
	want := `This changes 1 task and 1 value on 1 host.
Values: 0 compared, 0 could not be known.

Tasks:
site.yml:6: Key
  stops running on h1
  when:
    - n > 0
    + n > 1\x1b

Values:
size: 1 -> 2 on h1 (site.yml)
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestMarkdownFoldsTheTail(t *testing.T) {
	r := &golden.Report{}
	for _, name := range strings.Fields("a b c d e f g h i j k l") {
		r.Files = append(r.Files, golden.FileChange{Dest: "/" + name, Diff: "@@ -1 +1 @@\n-```\n+@all\n"})
	}
	var out strings.Builder
	if err := GoldenMarkdown(&out, r); err != nil {
		t.Fatal(err)
	}
	open, folded, _ := strings.Cut(out.String(), "<details><summary>5 more</summary>")
	if !strings.Contains(open, "````diff\n/a") || !strings.Contains(folded, "````diff\n/h") {
		t.Error(out.String())
	}
}

func TestManyReadersOfOneInputShareAnEntry(t *testing.T) {
	r := &golden.Report{}
	for _, name := range strings.Fields("a b c d e") {
		r.Unknown = append(r.Unknown, golden.UnknownChange{Name: name, Inputs: []string{"vault.yml"}})
	}
	if got := goldenTextOf(t, r); !strings.HasSuffix(got, ":\n5 values read vault.yml\n  a, b, c, d, e\n") {
		t.Error(got)
	}
}
