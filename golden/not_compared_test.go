package golden_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/golden"
)

// An edit replaces old by text in a file. Without old it appends, and some texts are commands.
type edit struct{ file, old, text string }

func (e edit) make(t *testing.T) {
	t.Helper()
	var err error
	switch target, isLink := strings.CutPrefix(e.text, "link to "); {
	case isLink:
		_ = os.Remove(e.file) // it may be new
		err = os.Symlink(target, e.file)
	case e.text == "remove":
		err = os.Remove(e.file)
	case e.text == "chmod":
		err = os.Chmod(e.file, 0o755)
	default:
		before, _ := os.ReadFile(e.file) // it may be new
		after := string(before) + e.text
		if e.old != "" {
			after = strings.Replace(string(before), e.old, e.text, 1)
		}
		if after == string(before) {
			t.Fatalf("%s has no %q", e.file, e.old)
		}
		if err = os.MkdirAll(filepath.Dir(e.file), 0o755); err == nil {
			err = os.WriteFile(e.file, []byte(after), 0o644)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

func runGit(t *testing.T, args string) {
	t.Helper()
	words := strings.Fields("-c user.name=test -c user.email=test@example.com " + args)
	if out, err := exec.CommandContext(t.Context(), "git", words...).CombinedOutput(); err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, out)
	}
}

func commitReadFiles(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is needed")
	}
	project := string(must(os.ReadFile("testdata/read-files.txtar")))
	t.Chdir(t.TempDir())
	write(t, project)
	edit{"roles/web/files/current", "", "link to motd"}.make(t)
	if err := os.Chmod("inventory/cloud.py", 0o755); err != nil {
		t.Fatal(err)
	}
	runGit(t, "init -q -b main")
	runGit(t, "add .")
	if err := os.MkdirAll("roles/shared", 0o755); err != nil {
		t.Fatal(err)
	}
	runGit(t, "update-index --add --cacheinfo 160000,"+strings.Repeat("1", 40)+",roles/shared")
	must(golden.Update(t.Context(), []string{"."}, golden.Options{}))
	runGit(t, "add .varmigrate")
	runGit(t, "commit -q -m first")
}

// checkBothWays makes some edits, hands on the reports beside the base and beside the snapshots, and undoes them.
func checkBothWays(t *testing.T, edits []edit, judge func(*golden.Report)) {
	t.Helper()
	for _, e := range edits {
		e.make(t)
	}
	for _, base := range []string{"main", ""} {
		judge(must(golden.Check(t.Context(), []string{"."}, golden.Options{Base: base})))
	}
	runGit(t, "reset -q --hard")
	runGit(t, "clean -qfd")
}

func notCompared(report *golden.Report) string {
	var lines []string
	for _, entry := range report.NotCompared {
		lines = append(lines, entry.File+": "+entry.Reason)
	}
	return strings.Join(lines, "\n")
}

const (
	tasksFile    = "roles/web/tasks/main.yml"
	templateFile = "roles/web/templates/app.j2"
)

func TestChangesThatAreNotCompared(t *testing.T) {
	commitReadFiles(t)
	for _, test := range []struct {
		reason string
		edits  []edit
	}{
		{"code that Ansible loads", []edit{{"roles/web/library/thing.py", "1", "2"}}},
		{"is new", []edit{{"module_utils/more.py", "", "x = 1"}}},
		{"is gone", []edit{{"roles/web/library/thing.py", "", "remove"}}},
		{"code that Ansible loads", []edit{{"code/mine.py", "1", "2"}}},
		{"copy, read or run", []edit{{"scripts/setup.sh", "1", "2"}}},
		{"copy, read or run", []edit{{"data/token.txt", "1", "2"}}},
		{"executable bit", []edit{{"scripts/setup.sh", "", "chmod"}}},
		{"its target changed", []edit{{"roles/web/files/current", "", "link to other"}}},
		{"settings", []edit{{"ansible.cfg", "forks = 5", "forks = 6"}}},
		{"what to install", []edit{{"requirements.yml", "1.0", "2.0"}}},
		{"argument_specs", []edit{{"roles/web/meta/main.yml", "int", "str"}}},
		{"dynamic inventory", []edit{{"inventory/cloud.py", "{}", "{ }"}}},
		{"no known host", []edit{{"group_vars/absent.yml", "81", "82"}}},
		{"no known host", []edit{{"roles/db/defaults/main.yml", "5432", "5433"}}},
		{"vars.port changed in play", []edit{{"site.yml", "port: 7", "port: 8"}}},
		{"vars_files changed in play", []edit{{"site.yml", "one.yml, vars/two", "two.yml, vars/one"}}},
		{": ansible_* vars changed in task render", []edit{
			{tasksFile, "  tags:", "  environment: {A: b}\n  vars: {ansible_user: app}\n  tags:"},
		}},
		{"serial changed in play", []edit{{"site.yml", "serial: 1", "serial: 2"}}},
		{"tags changed in task render", []edit{{tasksFile, "[conf]", "[never]"}, {tasksFile, "0600", "0644"}}},
		{"branch", []edit{{templateFile, "unused text", "other text"}}},
		{"branch", []edit{{templateFile, "unused text", "other text"}, {templateFile, "first", "start"}}},
		{"container changed in template main", []edit{{"argo/flow.yaml", "tools:1", "tools:2"}}},
		{"Helm", []edit{{"chart/values.yaml", "1", "2"}}},
		{"Helm", []edit{{"chart/templates/map.yaml", ".Values.size", ".Values.other"}}},
		{"Puppet", []edit{{"puppet/manifests/site.pp", "a  b", "a b"}}},
		{"no known host", []edit{{"puppet/data/nodes/far.yaml", "1", "2"}}},
		{"Salt", []edit{{"salt/web/init.sls", "installed", "removed"}}},
		{"Salt", []edit{{"salt/web/app.conf", "1", "2"}}},
	} {
		checkBothWays(t, test.edits, func(report *golden.Report) {
			got := notCompared(report)
			if len(report.NotCompared) != 1 || !strings.HasPrefix(got, test.edits[0].file+": ") ||
				!strings.Contains(got, test.reason) {
				t.Errorf("%q with the base %q gives %q, want %q", test.edits, report.Base, got, test.reason)
			}
		})
	}
	runGit(t, "update-index --cacheinfo 160000,"+strings.Repeat("2", 40)+",roles/shared")
	checkBothWays(t, nil, func(report *golden.Report) {
		if got := notCompared(report); !strings.HasPrefix(got, "roles/shared: it changed, and is a submodule") {
			t.Errorf("a submodule with the base %q gives %q", report.Base, got)
		}
	})
}

func TestReportedChangesAreNotListedAgain(t *testing.T) {
	commitReadFiles(t)
	edits := []edit{
		{templateFile, "first", "start"},
		{templateFile, "port is", "port was"},
		{tasksFile, "0600", "0644"},
		{tasksFile, "", "- name: new\n  ping:\n"},
		{tasksFile, "- name: greet\n  debug: {msg: hello}\n", ""},
		{"roles/web/files/motd", "hello", "bye"},
		{"roles/web/defaults/main.yml", "80", "8080"},
		{"argo/flow.yaml", "value: small", "value: large"},
		{"host_vars/h1/vault.yml", "6162", "6163"},
		{"puppet/data/common.yaml", "1", "2"},
	}
	checkBothWays(t, edits, func(report *golden.Report) {
		if got := notCompared(report); got != "" || !report.Differs() {
			t.Errorf("with the base %q: %s", report.Base, got)
		}
	})
}

func TestChangesWithoutMeaning(t *testing.T) {
	commitReadFiles(t)
	edits := []edit{
		{"README.md", "", "More."},
		{"roles/web/README.md", "", "More."},
		{"LICENSE", "", "More."},
		{".github/workflows/ci.yml", "", "on: push"},
		{"scripts/release.sh", "", "true"},
		{"ansible.cfg", "forks = 5", "# Enough.\nforks=5"},
		{"requirements.yml", "{name: a.b, version: '1.0'}", `{version: "1.0", name: a.b}`},
		{"roles/web/meta/main.yml", "The port", "A port"},
		{"site.yml", "  serial: 1\n  gather_facts: false", "  gather_facts: no # Quicker.\n  serial: 1"},
		{tasksFile, "debug: {msg: hello}", "ansible.builtin.debug: msg=hello"},
		{tasksFile, "[conf]", "conf"},
		{templateFile, "first\n", "first\n{# A note. #}\n"},
		{templateFile, "{{ port }}", "{{port}}"},
		{"argo/flow.yaml", "{{inputs.parameters.size}}", "{{=inputs.parameters.size}}"},
		{"chart/values.yaml", "", "# A note.\n"},
		{"puppet/manifests/site.pp", "notify {", "# A note.\nnotify   {"},
		{"salt/web/init.sls", "", "# A note.\n"},
	}
	checkBothWays(t, edits, func(report *golden.Report) {
		if report.Differs() {
			t.Errorf("%+v", report)
		}
	})
}
