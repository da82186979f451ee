package render

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/program"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

func TestMain(m *testing.M) {
	os.Exit(program.Main(m))
}

// quickCopy stands in for the copy action, to which the template action hands its finished file. It saves two modules'
// runs for each file, and writes nothing outside the folder that the variable out names.
const quickCopy = `import os, shutil
from ansible.plugins.action import ActionBase

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        name = os.path.basename(self._task.args["dest"])
        shutil.copyfile(self._task.args["src"], os.path.join(task_vars["out"], name))
        return {}
`

// A comparison counts the files that Ansible wrote, and lists those of which render is not certain.
type comparison struct {
	written, agreed int
	uncertain       []string
}

// compare runs the site.yml of a folder, whose tasks write below the variable out, and renders it.
func compare(t *testing.T, release ansible.Release, project projects.Project) comparison {
	t.Helper()
	project.Files = maps.Clone(project.Files)
	project.Files["inventory"] = "h1 ansible_connection=local\n"
	dir := project.Write(t)
	out := t.TempDir()
	plugins := projects.Project{Files: map[string]string{"copy.py": quickCopy}}.Write(t)
	run := release.Command(t, "ansible-playbook", "-i", "inventory", "site.yml", "-e", "out="+out)
	run.Dir = dir
	run.Env = append(run.Env, "ANSIBLE_CONFIG="+filepath.Join(dir, "ansible.cfg"), "ANSIBLE_ACTION_PLUGINS="+plugins)
	log, err := run.CombinedOutput()
	if err != nil {
		t.Fatalf("ansible-playbook: %v\n%s", err, log)
	}
	return check(t, dir, projects.Read(t, out), "--ansible-version", release.Series)
}

// check renders a folder's site.yml. A file that is called certain must be among those that Ansible wrote, with the
// same bytes.
func check(t *testing.T, dir string, want map[string]string, flags ...string) comparison {
	t.Helper()
	args := append(
		[]string{"render", "--playbook", "site.yml", "-i", "inventory", "-e", "out=/out", "--show-secrets"},
		flags...)
	listed := program.Run(t, dir, "", append(args, "--format=json")...)
	var report struct {
		Files []struct {
			Host, Dest string
			Certain    bool
		}
	}
	if err := json.Unmarshal([]byte(listed.Stdout), &report); err != nil {
		t.Fatalf("render exits %d: %s", listed.Status, listed.Stderr)
	}
	rendered := t.TempDir() // JSON cannot hold every byte
	program.Run(t, dir, "", append(args, "-o", rendered)...)
	got := projects.Read(t, rendered)

	result := comparison{written: len(want)}
	for _, file := range report.Files {
		name := strings.TrimPrefix(file.Dest, "/out/")
		text := got[file.Host+file.Dest]
		switch wanted, written := want[name]; {
		case !file.Certain:
			if written {
				result.uncertain = append(result.uncertain, name)
			}
		case !written:
			t.Errorf("%s: render is certain of %q, but Ansible fails", name, text)
		case text != wanted:
			t.Errorf("%s:\nrender  %q\nAnsible %q", name, text, wanted)
		default:
			result.agreed++
		}
	}
	t.Logf("Ansible wrote %d of %d files; %d are certain and agree; not certain: %v",
		result.written, len(report.Files), result.agreed, result.uncertain)
	return result
}
