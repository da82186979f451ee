package lint

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

const (
	releasesArchives = "testdata/releases*.txtar"
	failed           = "failed"
)

// A probe is a task of those archives. Its comment says "fix RULE", "repair RULE" or "keep RULE".
type probe struct{ name, action, rule, text string }

var probeLine = regexp.MustCompile(`^    - \{(.*)\} # (fix|repair|keep) ([\w-]+)$`)

// loadProbes names each probe after its line.
func loadProbes(t *testing.T, archive string) (projects.Project, map[int]probe) {
	t.Helper()
	project := projects.FromArchive(t, archive)
	probes := map[int]probe{}
	lines := strings.Split(project.Files[projects.Playbook], "\n")
	for i, line := range lines {
		if match := probeLine.FindStringSubmatch(line); match != nil {
			p := probe{name: fmt.Sprint("line ", i+1), action: match[2], rule: match[3], text: match[1]}
			probes[i+1] = p
			lines[i] = fmt.Sprintf("    - {name: %s, %s}", p.name, p.text)
		}
	}
	project.Files[projects.Playbook] = strings.Join(lines, "\n")
	return project, probes
}

// outcomes runs a project, and gives what each task printed.
func outcomes(t *testing.T, release ansible.Release, dir string, settings ...string) map[string]string {
	t.Helper()
	cmd := release.Command(t, "ansible-playbook", "-i", "inventory", projects.Playbook, "-e", "given=3 given_flag=false")
	cmd.Dir = dir
	cmd.Env = append(cmd.Env, settings...)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("ansible-playbook %s: %v\n%s", release.Series, err, out)
	}
	printed := map[string]string{}
	tasks, _, _ := strings.Cut(string(out), "PLAY RECAP")
	for _, task := range strings.Split(tasks, "\nTASK [")[1:] {
		name, rest, _ := strings.Cut(task, "]")
		_, rest, _ = strings.Cut(rest, "\n")
		printed[name] = strings.Join(strings.Fields(rest), " ")
		if strings.Contains(rest, "...ignoring") {
			printed[name] = failed
		}
	}
	return printed
}

func TestFixesKeepTheResultsOnBothSidesOf219(t *testing.T) {
	t.Parallel()
	archives, _ := filepath.Glob(releasesArchives) // the pattern is sound
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			t.Parallel()
			runProbes(t, archive)
		})
	}
}

func runProbes(t *testing.T, archive string) {
	t.Helper()
	project, probes := loadProbes(t, archive)
	original := project.Write(t)
	fixed := project.Write(t)
	findings := findingsIn(t, original)
	for line, p := range probes {
		if !slices.ContainsFunc(findings, func(f finding) bool {
			return filepath.Base(f.File) == projects.Playbook && f.Line == line && f.Rule == p.rule &&
				f.Fixable == (p.action != "keep")
		}) {
			t.Errorf("%s: want %s %s: %s", p.name, p.action, p.rule, p.text)
		}
	}
	fix(t, fixed)
	fixedLines := strings.Split(projects.Read(t, fixed)[projects.Playbook], "\n")

	const lenient = "ANSIBLE_ALLOW_BROKEN_CONDITIONALS=true"
	oldBefore := outcomes(t, ansible.Old, original)
	oldAfter := outcomes(t, ansible.Old, fixed)
	newBefore := outcomes(t, ansible.Current, original, lenient)
	newAfter := outcomes(t, ansible.Current, fixed, lenient)
	for _, line := range slices.Sorted(maps.Keys(probes)) {
		p := probes[line]
		wantOld := oldBefore[p.name]
		wantNew := newBefore[p.name]
		if p.action == "repair" {
			// What failed on a release is to give there what it gives on the other.
			if wantOld == failed {
				wantOld = newAfter[p.name]
			}
			if wantNew == failed {
				wantNew = wantOld
			}
		}
		if wantOld == "" || p.action == "repair" && wantNew == failed || oldAfter[p.name] != wantOld ||
			newAfter[p.name] != wantNew {
			t.Errorf("%s\nbecame %s\non 2.17: %s, then %s\non 2.20: %s, then %s",
				p.text, fixedLines[line-1], oldBefore[p.name], oldAfter[p.name], newBefore[p.name], newAfter[p.name])
		}
	}
}

// The rules that fix Ansible are those that do so in their own tests.
func TestEveryAnsibleFixRunsOnBothReleases(t *testing.T) {
	t.Parallel()
	probed := map[string]bool{}
	archives, _ := filepath.Glob(releasesArchives) // the pattern is sound
	for _, archive := range archives {
		_, probes := loadProbes(t, archive)
		for _, p := range probes {
			probed[p.rule] = probed[p.rule] || p.action != "keep"
		}
	}
	_, valueProbes := loadValueProbes(t)
	for _, p := range valueProbes {
		probed[p.rule] = true
	}
	for _, p := range renamedProbes {
		probed[p.rule] = true
	}
	fixing := map[string]bool{}
	paths, _ := filepath.Glob("../../lint/testdata/*.txtar") // the pattern is sound
	for _, path := range paths {
		sample := projects.FromArchive(t, path)
		for _, f := range findingsIn(t, sample.Write(t)) {
			if f.Fixable && strings.Contains(sample.Files[f.File], "hosts:") {
				fixing[f.Rule] = true
			}
		}
	}
	if len(fixing) == 0 {
		t.Fatal("no rule is seen to fix a playbook")
	}
	for rule := range fixing {
		if !probed[rule] && !slices.Contains(repairsOnly, rule) {
			t.Errorf("%s fixes Ansible, and no task in %s runs that fix", rule, releasesArchives)
		}
	}
}
