package releases

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/program"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

func TestMain(m *testing.M) {
	os.Exit(program.Main(m))
}

var probeName = regexp.MustCompile(`(?m)^    ((?:p|maybe|unordered)_\w+):`)

// probeTask prints a variable as JSON inside other text, which no release converts.
const probeTask = `    - {name: %[1]s, debug: {msg: "PROBE %[1]s {{ %[1]s | to_json | b64encode }}"}, ignore_errors: true}` + "\n"

var printed = regexp.MustCompile(`"msg": "PROBE (\w+) ([\w+/=]+)"`)

func TestExplainGivesEachReleaseItsOwnValues(t *testing.T) {
	probes, err := os.ReadFile(filepath.Join("testdata", "probes.yml"))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	var playbook strings.Builder
	playbook.Write(probes)
	for _, match := range probeName.FindAllStringSubmatch(string(probes), -1) {
		names = append(names, match[1])
		fmt.Fprintf(&playbook, probeTask, match[1])
	}
	for _, c := range []struct {
		release ansible.Release
		native  bool
	}{{ansible.Old, false}, {ansible.Old, true}, {ansible.FirstNative, false}, {ansible.Current, false}} {
		t.Run(fmt.Sprintf("%s native %t", c.release.Series, c.native), func(t *testing.T) {
			t.Parallel()
			dir := projects.Project{Files: map[string]string{
				"site.yml":         playbook.String(),
				"hosts":            "h1 ansible_connection=local\n",
				"host_vars/h1.yml": `needy: "{{ missing }}"`,
				"ansible.cfg":      fmt.Sprintf("[defaults]\ninventory = hosts\njinja2_native = %t\n", c.native),
			}}.Write(t)
			values := run(t, c.release, dir)
			for _, name := range names {
				check(t, dir, c.release.Series, name, values)
			}
		})
	}
}

// run returns the values of the probes that did not fail.
func run(t *testing.T, release ansible.Release, dir string) map[string]any {
	t.Helper()
	cmd := release.Command(t, "ansible-playbook", "site.yml")
	cmd.Dir = dir
	cmd.Env = append(cmd.Env, "ANSIBLE_CONFIG="+filepath.Join(dir, "ansible.cfg"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	values := map[string]any{}
	for _, match := range printed.FindAllStringSubmatch(string(out), -1) {
		text, err := base64.StdEncoding.DecodeString(match[2])
		if err != nil {
			t.Fatal(err)
		}
		var value any
		if err := json.Unmarshal(text, &value); err != nil {
			t.Fatal(err)
		}
		values[match[1]] = value
	}
	return values
}

func check(t *testing.T, dir, version, name string, values map[string]any) {
	t.Helper()
	result := program.Run(t, dir, "", "explain", name, "--format=json", "--playbook=site.yml", "--host=h1",
		"--task="+name, "--ansible-version="+version)
	var got struct {
		Value   any
		Certain bool
		Error   string
	}
	if err := json.Unmarshal([]byte(result.Stdout), &got); err != nil {
		t.Errorf("%s: explain exits %d with no answer: %s", name, result.Status, result.Stderr)
		return
	}
	want, ran := values[name]
	switch {
	case !got.Certain && strings.HasPrefix(name, "p_"):
		t.Errorf("%s: explain is not certain of %#v, and Ansible gives %#v\n%s", name, got.Value, want, got.Error)
	case !got.Certain:
	case strings.HasPrefix(name, "unordered_"):
		t.Errorf("%s: explain is certain of %#v, which changes from run to run", name, got.Value)
	case !ran:
		t.Errorf("%s: explain is certain of %#v, but Ansible fails", name, got.Value)
	case !reflect.DeepEqual(got.Value, want):
		t.Errorf("%s: explain is certain of %#v, but Ansible gives %#v", name, got.Value, want)
	}
}
