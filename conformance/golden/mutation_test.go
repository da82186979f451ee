// Package golden changes one thing in a generated project, and requires a report from golden check whenever the real
// ansible-playbook then does something else.
package golden

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/program"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

var (
	projectCount = flag.Int("projects", 1, "how many projects to mutate, each in every way")
	firstSeed    = flag.Uint64("seed", 1, "the seed of the first project")
	runAll       = flag.Bool("run-all", false, "run Ansible also on the mutants that are reported, to count them")
)

func TestMain(m *testing.M) { os.Exit(program.Main(m)) }

// What golden check says of a mutant.
const (
	silent          = "nothing"
	onlyNotCompared = "only not_compared"
	aChange         = "a change"
)

func TestMutants(t *testing.T) {
	counts := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+uint64(*projectCount); seed++ {
		project := projects.GenerateWriting(seed)
		original := sync.OnceValue(func() string {
			result := resultOf(t, project, project.Write(t))
			if !strings.Contains(result, "reloaded") || !strings.Contains(result, "app.conf -rw-r-----") {
				t.Fatalf("project %d does not run to its end:\n%s", seed, result)
			}
			return result
		})
		random := rand.New(rand.NewPCG(seed-1, 1))
		for _, mutation := range mutations {
			m, ok := mutation.mutate(project.Files, random)
			if !ok {
				continue
			}
			dir := commitAndMutate(t, project, m)
			said := review(t, project, dir)
			// A mutant that is reported passes whatever Ansible does.
			did := "was not run"
			if said == silent || *runAll {
				did = "did the same"
				if result := resultOf(t, project, dir); result != original() {
					did = "did something else"
					if said == silent {
						t.Errorf("project %d, %s: no report. Ansible gave\n%s\nand then\n%s", seed, m, original(), result)
					}
				}
			}
			if m.name == "add a comment" && said != silent {
				t.Errorf("project %d, %s: golden reports %s", seed, m, said)
			}
			outcome := fmt.Sprintf("Ansible %s, and golden reports %s", did, said)
			t.Logf("project %d, %s: %s", seed, m, outcome)
			counts[outcome]++
		}
	}
	for outcome, count := range counts {
		t.Logf("%3d times %s", count, outcome)
	}
}

func commitAndMutate(t *testing.T, project projects.Project, m mutant) (dir string) {
	t.Helper()
	dir = project.Write(t)
	for _, args := range []string{"init -q -b main", "add .", "-c user.name=a -c user.email=a@example.com commit -qm a"} {
		git := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		git.Dir = dir
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
	path := filepath.Join(dir, m.file)
	var err error
	switch m.name {
	case removeFile:
		err = os.Remove(path)
	case makeExecutable:
		err = os.Chmod(path, 0o755)
	default:
		err = os.WriteFile(path, []byte(m.text), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func review(t *testing.T, project projects.Project, dir string) string {
	t.Helper()
	args := slices.Concat([]string{"golden", "check", "--base", "main", "--format", "json"}, project.Args)
	result := program.Run(t, dir, "", args...)
	if result.Status == 0 {
		return silent
	}
	var report map[string]any
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("golden check gave status %d: %v\n%s", result.Status, err, result.Stderr)
	}
	for key, value := range report {
		if list, _ := value.([]any); len(list) > 0 && key != "not_compared" && key != "notes" {
			return aChange
		}
	}
	return onlyNotCompared
}

// outcomeLine leaves out warnings and errors, which name the temporary folder and quote the source.
var outcomeLine = regexp.MustCompile(`(?m)^(?:(?:ok|changed|fatal|failed): \[[^\]]+\]| {4,}["\d].*|\S+ +: ok=.*)`)

// resultOf runs a project, and describes what each task printed and the files that were written.
func resultOf(t *testing.T, project projects.Project, dir string) string {
	t.Helper()
	out := t.TempDir()
	options := []string{"--connection=local", "--forks=1", projects.Playbook, "-e", projects.OutVariable + "=" + out}
	cmd := ansible.Command(t, "ansible-playbook", slices.Concat(options, project.Args)...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Env,
		"ANSIBLE_CONFIG="+filepath.Join(dir, "ansible.cfg"),
		"ANSIBLE_PYTHON_INTERPRETER="+filepath.Join(filepath.Dir(cmd.Path), "python3"),
		"ANSIBLE_PIPELINING=true",
	)
	printed, err := cmd.Output()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	lines := outcomeLine.FindAllString(strings.ReplaceAll(string(printed), dir, ""), -1)
	lines = append(lines, fmt.Sprint("status ", cmd.ProcessState.ExitCode()))
	written, err := os.ReadDir(out)
	if err != nil {
		t.Fatal(err)
	}
	texts := projects.Read(t, out)
	for _, entry := range written {
		info, err := entry.Info()
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, fmt.Sprintf("%s %s %q", entry.Name(), info.Mode(), texts[entry.Name()]))
	}
	return strings.Join(lines, "\n")
}
