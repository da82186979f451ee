package golden_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/golden"
)

const folder = ".varmigrate/golden"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// write lays the files of a txtar text over the working directory.
func write(t *testing.T, files string) {
	t.Helper()
	for _, file := range txtar.Parse([]byte(files)).Files {
		if err := os.MkdirAll(filepath.Dir(file.Name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file.Name, file.Data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// start makes a project in a new working directory, and returns its snapshots.
func start(t *testing.T, files string) map[string]string {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, files)
	return update(t)
}

func update(t *testing.T) map[string]string {
	t.Helper()
	if done := must(golden.Update(t.Context(), []string{"."}, golden.Options{})); len(done.Errors) > 0 {
		t.Fatal(done.Errors)
	}
	if report := check(t); report.Differs() {
		t.Fatalf("new snapshots differ: %+v", report)
	}
	texts := map[string]string{}
	for _, entry := range must(os.ReadDir(folder)) {
		texts[entry.Name()] = string(must(os.ReadFile(filepath.Join(folder, entry.Name()))))
	}
	return texts
}

func joined(texts map[string]string) string {
	return strings.Join(slices.Collect(maps.Values(texts)), "")
}

func check(t *testing.T) *golden.Report {
	t.Helper()
	return must(golden.Check(t.Context(), []string{"."}, golden.Options{}))
}

// changes makes an edit, and gives the values that then differ.
func changes(t *testing.T, files string) (lines []string) {
	t.Helper()
	write(t, files)
	report := check(t)
	for _, v := range report.Values {
		hosts := strings.Join(v.Hosts, ",")
		if len(v.Hosts) > 3 {
			hosts = fmt.Sprint(len(v.Hosts))
		}
		lines = append(
			lines,
			strings.TrimSpace(
				fmt.Sprintf("%s: %s -> %s on %s %s", v.Name, v.Before, v.After, hosts, strings.Join(v.Plays, ";")),
			),
		)
	}
	for _, v := range report.Unknown {
		lines = append(lines, v.Name+" reads "+strings.Join(v.Inputs, ","))
	}
	for _, h := range report.Hosts {
		lines = append(lines, fmt.Sprint(h.Plays, " +", h.Added, " -", h.Removed))
	}
	return lines
}

const site = `
-- hosts.ini --
[web]
w[1:9]
[db]
d1
-- site.yml --
- {name: Web, hosts: web, roles: [web]}
-- roles/web/tasks/main.yml --
- debug: {msg: hello}
`

func TestChanges(t *testing.T) {
	for name, c := range map[string]struct {
		files, edit string
		want        []string
	}{
		"one of many like hosts is singled out": {
			"-- roles/web/defaults/main.yml --\nlead: w5\nmode: \"{{ 'lead' if inventory_hostname == lead else 'follow' }}\"",
			"-- group_vars/db.yml --\n-- roles/web/vars/main.yml --\nlead: w6",
			[]string{`lead: "w5" -> "w6" on 9`, `mode: "lead" -> "follow" on w5`, `mode: "follow" -> "lead" on w6`},
		},
		"two plays single out different hosts": {
			"-- group_vars/web.yml --\nmode: \"{{ inventory_hostname == lead | default('') }}\"\n-- more.yml --\n- {name: A, hosts: web, vars: {lead: w5}}\n- {name: B, hosts: web, vars: {lead: w6}}",
			"-- more.yml --\n- {name: A, hosts: web, vars: {lead: w5}}\n- {name: B, hosts: web, vars: {lead: w7}}",
			[]string{`lead: "w6" -> "w7" on 9 more.yml: B`, `mode: true -> false on w6 more.yml: B`, `mode: false -> true on w7 more.yml: B`},
		},
		"a condition singles one out": {
			"-- roles/web/tasks/main.yml --\n- {set_fact: {size: 2}, when: \"inventory_hostname is match('w8')\"}",
			"-- roles/web/tasks/main.yml --\n- {set_fact: {size: 3}, when: \"inventory_hostname is match('w8')\"}",
			[]string{"size: 2 -> 3 on w8"},
		},
		"a value with the host's name is one line": {
			"-- group_vars/web.yml --\nurl: 'http://{{ inventory_hostname }}'", "-- group_vars/web.yml --\nurl: 'https://{{ inventory_hostname }}'",
			[]string{`url: "http://«inventory_hostname»" -> "https://«inventory_hostname»" on 9`},
		},
		"a host's own value fills a placeholder": {
			"-- group_vars/web.yml --\nurl: 'http://{{ ip }}'\n-- hosts.ini --\n[web]\na ip=10.0.0.1\nb ip=10.0.0.2\nc ip=10.0.0.3\nd ip=10.0.0.4\ne ip=10.0.0.5",
			"-- hosts.ini --\n[web]\na ip=10.0.0.1\nb ip=10.0.0.2\nc ip=10.0.0.9\nd ip=10.0.0.4\ne ip=10.0.0.5",
			[]string{`ip: "10.0.0.3" -> "10.0.0.9" on c`, `url: "http://10.0.0.3" -> "http://10.0.0.9" on c`},
		},
		"a key of a mapping":   {"-- group_vars/db.yml --\ndb: {port: 1, 'a b': 2}", "-- group_vars/db.yml --\ndb: {port: 2, 'a b': 2}", []string{"db.port: 1 -> 2 on d1"}},
		"a type":               {"-- group_vars/db.yml --\nport: 1", "-- group_vars/db.yml --\nport: '1'", []string{`port: 1 -> "1" on d1`}},
		"a hidden definition":  {"-- group_vars/web.yml --\nx: 1", "-- roles/web/defaults/main.yml --\nx: 2", nil},
		"a new host":           {"-- group_vars/web.yml --\nx: 1", "-- hosts.ini --\n[web]\nw[1:10]\n[db]\nd1", []string{"[] +[w10] -[]"}},
		"a renamed play":       {"-- roles/web/vars/main.yml --\nx: 1", "-- site.yml --\n- {name: New, hosts: web, roles: [{role: web, x: 2}]}", []string{"x (role web): (not set) -> 2 on 9"}},
		"a play's hosts":       {"", "-- site.yml --\n- {name: Web, hosts: all, roles: [web]}", []string{"[site.yml: Web] +[d1] -[]"}},
		"an included role":     {"-- site.yml --\n- {hosts: db, tasks: [include_role: {name: web}]}\n-- roles/web/defaults/main.yml --\nx: 1", "-- roles/web/defaults/main.yml --\nx: 2", []string{"x (role web): 1 -> 2 on d1"}},
		"no hosts but a group": {"-- hosts.ini --\n[web]\n-- group_vars/web.yml --\nx: 1", "-- group_vars/web.yml --\nx: 2", []string{"x: 1 -> 2 on (web)"}},
		"an input of what is not known": {
			"-- group_vars/db.yml --\na: 1\nb: \"{{ lookup('env', 'HOME') }}{{ a }}\"\nc: '{{ b }}'", "-- group_vars/db.yml --\na: 2\nb: \"{{ lookup('env', 'HOME') }}{{ a }}\"\nc: '{{ b }}'",
			[]string{"a: 1 -> 2 on d1", "b reads a", "c reads b"},
		},
		"a file that facts choose": {
			"-- roles/web/tasks/main.yml --\n- include_vars: '{{ ansible_os_family }}.yml'\n-- roles/web/vars/Debian.yml --\nuser: www\n-- roles/web/vars/Suse.yml --\nuser: run",
			"-- roles/web/vars/Debian.yml --\nuser: web", []string{`user (as written in Debian.yml): "www" -> "web" on 9`},
		},
		"a group's facts": {
			"-- .varmigrate.yaml --\ngolden: {facts: {all: {os_family: Suse}, db: db.json}}\n-- db.json --\n{\"os_family\": \"Debian\"}\n-- group_vars/all.yml --\nos: '{{ ansible_os_family }}'",
			"-- group_vars/all.yml --\nos: '{{ ansible_os_family | lower }}'", []string{`os: "Debian" -> "debian" on d1`, `os: "Suse" -> "suse" on 9`},
		},
		"scopes that a play never needs": {
			"-- group_vars/web.yml --\nx: 1\n-- roles/web/vars/main.yml --\nx: 2\ny: '{{ x }}'", "-- roles/web/vars/main.yml --\nx: 2\ny: '{{= x }}'", nil,
		},
		"scopes that a play needs": {
			"-- group_vars/web.yml --\nx: 1\n-- roles/web/vars/main.yml --\nx: 2\ny: '{{ x }}'\n-- roles/web/tasks/main.yml --\n- debug: {var: y}",
			"-- roles/web/vars/main.yml --\nx: 2\ny: '{{= x }}'", []string{"y: 2 -> 1 on 9"},
		},
		"a tag in a key": {"-- group_vars/db.yml --\nv: 1\nx: {'a{{ v }}': 1}", "-- group_vars/db.yml --\nv: 1\nx: {'a{{= v }}': 1}", nil},
		"an entry of vars_files that is passed over": {
			"-- site.yml --\n- {hosts: db, vars_files: [['{{ nothing }}.yml', b.yml]]}\n-- b.yml --\nx: 1",
			"-- site.yml --\n- {hosts: db, vars: {n: '{{= lookup(\"vars_file\", str(nothing) + \".yml\", \"b.yml\") }}'}}", nil,
		},
		"a new mask": {"-- group_vars/db.yml --\npin: 1234", "-- .varmigrate.yaml --\ngolden: {mask: [pin]}", nil},
		"a secret":   {"-- group_vars/db.yml --\ndb_password: a", "-- group_vars/db.yml --\ndb_password: b", []string{"db_password: (masked) -> (masked) on d1"}},
		"Hiera": {
			"-- p/hiera.yaml --\nversion: 5\nhierarchy: [{name: os, path: '%{facts.os}.yaml'}, {name: common, path: common.yaml}]\n-- p/facts/a.json --\n{\"os\": \"a\"}\n-- p/facts/b.json --\n{\"os\": \"b\"}\n" +
				"-- p/data/common.yaml --\nntp::port: 1\n-- p/data/a.yaml --\nntp::port: 2",
			"-- p/data/common.yaml --\nntp::port: 3", []string{"ntp::port: 1 -> 3 on p/facts/b.json"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			start(t, site+c.files)
			if got := changes(t, c.edit); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestNoSecretIsCopied(t *testing.T) {
	t.Setenv("GIVEN", "HUSH")
	files := string(must(os.ReadFile("testdata/secrets.txtar")))
	stored := joined(start(t, files))
	write(t, strings.ReplaceAll(files, "HUSH", "HUSHED"))
	report := check(t)
	for what, text := range map[string]string{"snapshots": stored, "report": fmt.Sprintf("%+v", report)} {
		for line := range strings.Lines(text) {
			// The second is the first in base64, and the third is from the ciphertexts.
			if strings.Contains(strings.ToUpper(line), "HUSH") || strings.Contains(line, "SFVTS") ||
				strings.Contains(line, "6162636465") {
				t.Errorf("a secret is in the %s: %s", what, line)
			}
		}
	}
	for _, open := range []string{"db.host\t=\t\"open1\"", "only_host\t=\t\"open1\"", "app.name\t=\t\"open1\"", "public_key\t=\t\"open2\"", "sealed\t~\t(vaulted ", "sealed\t~\t(encrypted "} {
		if !strings.Contains(stored, open) {
			t.Errorf("the snapshots lack %q", open)
		}
	}
	for _, name := range []string{"encoded", "sealed", `"group_vars/web/vault.yml"`} {
		if !slices.ContainsFunc(report.Values, func(v golden.ValueChange) bool { return v.Name == name }) {
			t.Errorf("the change to %s is not reported", name)
		}
	}
}

func TestSnapshotsAreTheSameAnywhere(t *testing.T) {
	files := site + "-- group_vars/all.yml --\na: '{{ playbook_dir }}/x'\nb: '{{ playbook_dir | basename }}'\nc: '{{ inventory_dir | dirname }}'\nd: {e: '{{ playbook_dir | dirname }}', f: 1}"
	first := start(t, files)
	if second := start(
		t,
		files,
	); !maps.Equal(first, second) || strings.Contains(joined(first), os.TempDir()) ||
		!strings.Contains(joined(first), `"(root)/x"`) {
		t.Errorf("got\n%s\nand\n%s", joined(first), joined(second))
	}
}

func TestLikeHostsAreStoredOnce(t *testing.T) {
	size := func(hosts int) int {
		return len(
			joined(
				start(
					t,
					fmt.Sprintf(
						"%s-- hosts.ini --\n[web]\nw[1:%d]\n-- group_vars/web.yml --\nurl: 'http://{{ inventory_hostname }}'",
						site,
						hosts,
					),
				),
			),
		)
	}
	if few, many := size(20), size(2000); many > few+2 {
		t.Errorf("20 hosts take %d bytes, and 2,000 take %d", few, many)
	}
}

func TestTextStaysText(t *testing.T) {
	start(t, site+`-- group_vars/web.yml --
"-- end --": "a\n-- end --\n\tb «inventory_hostname» \u2028"
'*': {"\t": '"'}
-- site.yml --
- {name: "*", hosts: web, vars: {x: 1}, tasks: [{name: "-- a\tb --", debug: {msg: "{{ '\n-- end --\n' }}"}}]}
- {name: "\"", hosts: web}
-- hosts.ini --
[web]
a=b
`)
	if got := changes(t, ""); got != nil {
		t.Error(got)
	}
}

func TestBranchesMerge(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is needed")
	}
	git := func(args ...string) {
		t.Helper()
		if out, err := exec.CommandContext(
			t.Context(),
			"git",
			append(
				[]string{"-c", "user.name=test", "-c", "user.email=test@example.com"},
				args...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %v: %s", args, out)
		}
	}
	commit := func(files string) {
		write(t, files)
		update(t)
		git("add", ".")
		git("commit", "-m", "change")
	}
	start(t, site+"-- site.yml --\n- {hosts: web, roles: [web, db]}\n-- roles/db/tasks/main.yml --\n- debug: {}")
	git("init", "-b", "main")
	commit("")
	git("checkout", "-b", "other")
	commit("-- roles/db/defaults/main.yml --\na: '{{ 1 }}'")
	git("checkout", "main")
	commit("-- roles/web/defaults/main.yml --\nb: '{{ 2 }}'")
	git("merge", "--no-edit", "other")
	if report := check(t); report.Differs() {
		t.Errorf("%+v", report)
	}
}

// The snapshots in the archive were written by the first release of their format, and must never be written again.
func TestStoredFormatsOpen(t *testing.T) {
	for _, c := range []struct{ format, project, old, new string }{
		{"format-1", "secrets.txtar", "open1", "other"},
		{"format-2", "tasks.txtar", "workers", "threads"},
	} {
		project := string(must(os.ReadFile(filepath.Join("testdata", c.project))))
		snapshots := os.DirFS(must(filepath.Abs(filepath.Join("testdata", c.format))))
		t.Run(c.format, func(t *testing.T) {
			t.Chdir(t.TempDir())
			write(t, project)
			if err := os.CopyFS(folder, snapshots); err != nil {
				t.Fatal(err)
			}
			if report := check(t); report.Differs() || report.Compared == 0 {
				t.Errorf("%+v", report)
			}
			write(t, strings.ReplaceAll(project, c.old, c.new))
			if report := check(t); len(report.Values)+len(report.Files) == 0 {
				t.Errorf("the change from %s is not reported: %+v", c.old, report)
			}
		})
	}
}
