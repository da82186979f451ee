package scoped

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

var (
	seeds     = flag.Uint64("projects", 12, "how many random projects to migrate")
	probeText = regexp.MustCompile(`probe: (probe\d+)\n\s+value: "(.*)"`)
)

// TestGeneratedProjects checks each probe twice, because erasing the scopes would hide a wrong one from Ansible.
func TestGeneratedProjects(t *testing.T) {
	var asked, inExpr, certain atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d readings: %d are of expr, and explain is certain of %d", asked.Load(), inExpr.Load(), certain.Load())
		if 100*inExpr.Load() < 70*asked.Load() || 100*certain.Load() < 80*asked.Load() || asked.Load() == 0 {
			t.Error("too few were put to the test")
		}
	})
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			p := projects.GenerateVaried(seed)
			want := p.Readings(t)
			dir := p.Write(t)
			migrate(t, dir, p.Args...)
			tags := probeTags(t, dir)
			for _, r := range want {
				if strings.HasPrefix(r.Probe, projects.Display) {
					continue
				}
				var got struct {
					Value   any
					Certain bool
				}
				where := []string{"--playbook", projects.Playbook, "--host", r.Host, "--task", r.Probe}
				args := slices.Concat([]string{"explain", tags[r.Probe], "--format=json"}, where, p.Args, p.LateArgs)
				if err := json.Unmarshal([]byte(succeed(t, dir, args...).Stdout), &got); err != nil {
					t.Fatal(err)
				}
				asked.Add(1)
				if strings.HasPrefix(tags[r.Probe], "{{=") {
					inExpr.Add(1)
				}
				if got.Certain {
					certain.Add(1)
				}
				if got.Certain && !reflect.DeepEqual(got.Value, r.Value) {
					t.Errorf("%q gives %v, and the original gave %v", args, got.Value, r.Value)
				}
			}
			compiled := projects.Project{Files: projects.Read(t, compile(t, dir)), Args: p.Args, LateArgs: p.LateArgs}
			if got := compiled.Readings(
				t,
			); !slices.EqualFunc(
				got,
				want,
				func(a, b projects.Reading) bool { return reflect.DeepEqual(a, b) },
			) {
				t.Errorf("compiled, it prints\n%v\nand the original printed\n%v", got, want)
			}
		})
	}
}

func probeTags(t *testing.T, dir string) map[string]string {
	t.Helper()
	tags := map[string]string{}
	for _, text := range projects.Read(t, dir) {
		for _, match := range probeText.FindAllStringSubmatch(text, -1) {
			tags[match[1]] = match[2]
		}
	}
	return tags
}
