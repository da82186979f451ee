package analysis

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

var (
	editCount = flag.Int("edits", 400, "how many random edits to make")
	editSeed  = flag.Uint64("edits.seed", 1, "the seed of the random edits")
	editedDir = flag.String("edits.dir", "", "a project to edit in memory, in place of the test's own")
)

var (
	word = regexp.MustCompile(`[\w.]+`)
	// phrases may change what a file leads to.
	phrases = []string{
		"{{ lookup('file', 'templates/part.j2') }}", "{{ lookup('template', 'part.j2') }}", "{% include 'part.j2' %}",
		"{{ source_dir }}/part.j2", "templates/part.j2", "part.j2", "{{ banner }}", "{{= 1 }}", "{{ ", "'", ": ", "\n",
		"\n  notify: restart", "\n  no_log: true", "\n  loop_control: {odd: 1}", "\n  odd: 1", "\n- meta: flush_handlers\n",
	}
)

// editOf returns a text as it might be after some typing.
func editOf(random *rand.Rand, text string, words []string) string {
	spans := word.FindAllStringIndex(text, -1)
	if len(spans) == 0 {
		return "a: 1\n"
	}
	span := spans[random.IntN(len(spans))]
	lines := strings.SplitAfter(text, "\n")
	line := random.IntN(len(lines))
	switch random.IntN(10) {
	case 0:
		return strings.Join(slices.Delete(lines, line, line+1), "")
	case 1:
		return strings.Join(slices.Insert(lines, line, "# note\n"), "")
	case 2:
		return text[:span[1]] + "x" + text[span[1]:]
	case 3, 4:
		return text[:span[0]] + phrases[random.IntN(len(phrases))] + text[span[1]:]
	case 5:
		lines[line] = strings.TrimSuffix(lines[line], "\n") + phrases[random.IntN(len(phrases))] + "\n"
		return strings.Join(lines, "")
	}
	return text[:span[0]] + words[random.IntN(len(words))] + text[span[1]:]
}

func filesToEdit(t *testing.T) map[string]string {
	t.Helper()
	if *editedDir == "" {
		return enter(t, "testdata/project.txtar")
	}
	t.Chdir(*editedDir)
	files := map[string]string{}
	for _, f := range must(must(New(".").Snapshot(t.Context())).Index(".")).Files() {
		files[f.Path] = f.Text
	}
	return files
}

func TestEditsGiveWhatAColdLintDoes(t *testing.T) {
	files := filesToEdit(t)
	paths := slices.Sorted(maps.Keys(files))
	var words []string
	for _, path := range paths {
		words = append(words, word.FindAllString(files[path], -1)...)
	}
	random := rand.New(rand.NewPCG(*editSeed, 0))
	anyPath := func() string { return paths[random.IntN(len(paths))] }
	a := New(".")
	var lastBook *ansible.Playbook
	carried, findings := 0, 0
	for step := range *editCount {
		path := anyPath()
		text := editOf(random, files[path], words)
		switch action := random.IntN(20); {
		case action == 0 && *editedDir == "":
			save(t, path, text)
			a.CheckDisk(t.Context())
		case action == 1 && *editedDir == "":
			_ = os.Remove(path) // it may be gone already
			a.ChangedOnDisk()
		case action == 2 && *editedDir == "":
			for path, text := range files {
				save(t, path, text)
			}
			a.ChangedOnDisk()
		case action < 7:
			for _, path := range slices.Sorted(maps.Keys(a.texts)) {
				a.DropText(path)
			}
		default:
			a.SetText(path, text)
		}
		s := must(a.Snapshot(t.Context()))
		if random.IntN(10) == 0 {
			continue // as when the next keystroke cancels the work
		}
		asked := []string{path, anyPath()}
		got := must(s.Findings(t.Context(), asked...))
		cold, want := coldLint(t, s.texts)
		for _, path := range asked {
			findings += len(want[path])
			if got, want := spelt(plain(got.Findings[path])), spelt(want[path]); got != want {
				t.Fatalf("step %d, %s, with %q:\ngot  %s\nwant %s", step, path, s.texts, got, want)
			}
		}
		if project := must(s.project(".")); project != nil {
			if difference := compareModels(project, cold); difference != "" {
				t.Fatalf("step %d, with %q: %s", step, s.texts, difference)
			}
			// Only a layout that was carried over has the same invented playbook.
			runs := plan.Distinct(project)
			if last := runs[len(runs)-1]; last.Invented && last.Book == lastBook {
				carried++
			}
			lastBook = runs[len(runs)-1].Book
		}
	}
	t.Logf("%d layouts were carried over, and %d findings compared", carried, findings)
	if *editedDir == "" && (carried < *editCount/20 || findings < *editCount) {
		t.Error("the edits test too little")
	}
}

// compareModels returns a difference between a project and the one that is opened from nothing, or "".
func compareModels(project *ansible.Project, cold *workspace.Workspace) string {
	fresh := must(cold.Open(cold.AnsibleRoots()[0], ansible.Options{}))
	if got, want := outlineOf(project), outlineOf(fresh); got != want {
		return fmt.Sprintf("got\n%s\nwant\n%s", got, want)
	}
	anew := plan.Private(project)
	for i, run := range plan.Distinct(project) {
		if !run.Invented && !reflect.DeepEqual(run, anew[i]) {
			return "the run of " + run.Book.File.Path + " is not as it is laid out anew"
		}
	}
	return ""
}

func outlineOf(project *ansible.Project) string {
	lines := []string{fmt.Sprint(project.Problems())}
	for _, f := range project.Files() {
		lines = append(lines, fmt.Sprint(f.Path, " kind ", project.Kind(f), " sites ", len(project.Sites(f))))
	}
	for f, use := range plan.VerbatimOf(project) {
		lines = append(lines, fmt.Sprint(f.Path, " verbatim ", use, f == project.Loader.Load(f.Abs)))
	}
	for _, role := range project.Roles() {
		lines = append(lines, role.Name+" "+role.Dir)
	}
	for i, run := range plan.All(project) {
		lines = append(lines, fmt.Sprint("run ", i, run.Book.File.Path, len(run.Steps), len(run.Doubts)))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// A rule may skip the files that are not asked for. That must lose nothing in any file of any rule's cases.
func TestOneFileHasTheFindingsOfAFullRun(t *testing.T) {
	archives := must(filepath.Glob("../../../lint/testdata/*.txtar"))
	if len(archives) == 0 {
		t.Fatal("there are no cases")
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			files := enter(t, archive)
			compareEachFile(t, slices.Sorted(maps.Keys(files)))
		})
	}
	if *editedDir != "" {
		t.Run("dir", func(t *testing.T) { compareEachFile(t, slices.Sorted(maps.Keys(filesToEdit(t)))) })
	}
}

func compareEachFile(t *testing.T, paths []string) {
	t.Helper()
	_, want := coldLint(t, nil)
	s := must(New(".").Snapshot(t.Context()))
	for _, path := range paths {
		if len(want[path]) == 0 {
			continue
		}
		report := must(s.Findings(t.Context(), path))
		if got, want := spelt(plain(report.Findings[path])), spelt(want[path]); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", path, got, want)
		}
	}
}
