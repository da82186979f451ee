package projects

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
)

// CacheVariable names a folder in which [Project.Readings] keeps Ansible's answers between runs. Without it nothing is
// kept.
const CacheVariable = "VARMIGRATE_ANSIBLE_ANSWERS"

// A Reading is what one probe printed for one host. A probe that runs twice has two.
type Reading struct {
	Probe, Host string
	Value       any // decoded JSON
}

var printed = regexp.MustCompile(`(?m)^(?:ok|changed): \[([^\]]+)\] => \{`)

// Run runs ansible-playbook in dir with the ansible.cfg that lies there, if any, and returns the readings in order.
func Run(t testing.TB, dir string, args ...string) []Reading {
	t.Helper()
	// With one fork, the hosts take their turns in the same order on every run.
	cmd := ansible.Command(t, "ansible-playbook", append([]string{"--connection=local", "--forks=1"}, args...)...)
	cmd.Dir = dir
	if _, err := os.Stat(filepath.Join(dir, "ansible.cfg")); err == nil {
		cmd.Env = append(cmd.Env, "ANSIBLE_CONFIG="+filepath.Join(dir, "ansible.cfg"))
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("ansible-playbook: %v\n%s\n%s", err, out[max(0, len(out)-3000):], &stderr)
	}
	var readings []Reading
	for _, at := range printed.FindAllSubmatchIndex(out, -1) {
		var result struct{ Msg any }
		if err := json.NewDecoder(bytes.NewReader(out[at[1]-1:])).Decode(&result); err != nil {
			t.Fatalf("reading ansible-playbook's output: %v\n%s", err, out)
		}
		message, _ := result.Msg.(map[string]any)
		if probe, ok := message["probe"].(string); ok {
			readings = append(readings, Reading{probe, string(out[at[2]:at[3]]), message["value"]})
		}
	}
	return readings
}

// Readings runs the project as it was generated.
func (p Project) Readings(t testing.TB) []Reading {
	t.Helper()
	run := func() []Reading { return Run(t, p.Write(t), slices.Concat([]string{Playbook}, p.Args, p.LateArgs)...) }
	if os.Getenv(CacheVariable) == "" {
		return run()
	}
	path := filepath.Join(os.Getenv(CacheVariable), fmt.Sprintf("%x.json", sha256.Sum256(fmt.Appendf(nil, "%q", p))))
	var readings []Reading
	if kept, err := os.ReadFile(path); err == nil && json.Unmarshal(kept, &readings) == nil {
		return readings
	}
	readings = run()
	text, err := json.Marshal(readings)
	if err == nil {
		err = os.WriteFile(path, text, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return readings
}

// Outputs runs site.yml, and returns the files that it writes into the folder named by the variable out.
func Outputs(t testing.TB, dir string, args ...string) map[string]string {
	t.Helper()
	out := t.TempDir()
	Run(t, dir, append([]string{"-i", "inventory", Playbook, "-e", "out=" + out}, args...)...)
	return Read(t, out)
}
