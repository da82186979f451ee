package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func TestNames(t *testing.T) {
	names := NewNames([]string{"pin", "!public_key", "!shown"}).With([]string{"unlock", "shown"})
	for _, name := range strings.Fields("admin_pw vault_admin DB-Password apiKey app::db::vault_x pin unlock") {
		if !names.Covers(name) {
			t.Errorf("%s is not covered", name)
		}
	}
	for _, name := range strings.Fields("port key bypass public_key shown pinned") {
		if names.Covers(name) {
			t.Errorf("%s is covered", name)
		}
	}
}

func TestMaskShapes(t *testing.T) {
	// The tokens are put together here so that no scanner takes this file for a leak.
	long := strings.Repeat("aB3", 12)
	for text, want := range map[string]string{
		"url=postgres://app:a@b/c@db:5432/x y":                             "url=postgres://app:(masked)@db:5432/x y",
		"redis://:1234@cache":                                              "redis://:(masked)@cache",
		"mysql://{{ user }}:abc@db":                                        "mysql://{{ user }}:(masked)@db",
		"https://example.org/x?a=1&token=abc&b=2":                          "https://example.org/x?a=1&token=(masked)&b=2",
		"https://hooks.slack.com/services/T0/B0/abc":                       "https://hooks.slack.com/services/(masked)",
		`-H "Authorization: Bearer abc" -s`:                                `-H "Authorization: Bearer (masked)" -s`,
		"a\n-----BEGIN EC PRIVATE KEY-----\nb\n-----END EC PRIVATE KEY-\n": "a\n-----BEGIN EC PRIVATE KEY-----\n(masked)\n-----END EC PRIVATE KEY-\n",
		"-----BEGIN PRIVATE KEY-----\nb\nc":                                "-----BEGIN PRIVATE KEY-----\n(masked)",
		"with ghp_" + long + " and glpat-" + long:                          "with (masked) and (masked)",
		"root:$6$salt$" + long:                                             "root:(masked)",
	} {
		if got := MaskShapes(text); got != want || MaskShapes(got) != got {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{
		"https://registry:5000/app@sha256:abc", "ssh://git@example.org:22/a", "https://app:{{ pin }}@db", "https://app:${PIN}@db",
		"Bearer {{ pin }}", "the bearer of news", "-----BEGIN CERTIFICATE-----\nabc", "https://example.org/hooks/deploy",
		"https://{{ host }}:{{ port }}/a@b",
	} {
		if Shaped(text) {
			t.Errorf("%q is masked as %q", text, MaskShapes(text))
		}
	}
}

func extract(t *testing.T, archive string) string {
	t.Helper()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestNoLog(t *testing.T) {
	project, err := ansible.Open(extract(t, `-- site.yml --
- hosts: all
  vars: {direct: "x{{ through }}", through: 1}
  tasks:
    - {command: "{{ bin }}/open {{ direct }} {{ hostvars[groups['a'][0]].remote }}", when: condition, no_log: true}
    - {template: {src: a.j2, dest: "{{ folder }}"}, no_log: "{{ not debugging }}"}
    - no_log: true
      block:
        - {command: "{{ item }}", loop: "{{ in_block }}"}
        - {command: "{{ lifted }}", no_log: false}
    - command: "{{ bin }}/a {{ direct }}"
    - command: "{{ bin }}/b {{ plain }}"
    - command: "{{ bin }}/c"
- {hosts: all, no_log: true, roles: [app]}
-- templates/a.j2 --
{{ in_template }}
-- roles/app/tasks/main.yml --
- debug: var=in_play
-- roles/app/meta/argument_specs.yml --
argument_specs: {main: {options: {option: {no_log: true}, other: {type: str}}}}
`), ansible.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got := NoLog(xref.New(project))
	want := strings.Fields("direct in_block in_play in_template option remote through")
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSensitiveKeys(t *testing.T) {
	dir := extract(t, `-- hiera.yaml --
version: 5
-- data/common.yaml --
lookup_options: {a: {convert_to: Sensitive}, "^b": {convert_to: [Sensitive]}, d: {convert_to: Array}}
a: "%{lookup('c.x')}"
b1: 1
c: {x: 1}
d: 1
`)
	got := SensitiveKeys(hiera.OpenProject(varfile.NewLoader(nil), filepath.Join(dir, "hiera.yaml")))
	if want := []string{"a", "b1", "c"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMaskText(t *testing.T) {
	for text, want := range map[string]string{
		"name=a password=b c=d":                    "name=a password=(masked) c=d",
		`run --password "a b" --port 1`:            `run --password "(masked)" --port 1`,
		"db_password = a b\nport = 1":              "db_password = (masked)\nport = 1",
		"token: |\n  a\n  b\nport: 1":              "token: (masked)\nport: 1",
		"name: DB_PASSWORD\nvalue: a\nport: 1":     "name: DB_PASSWORD\nvalue: (masked)\nport: 1",
		`{"port": 1, "token":"a"}`:                 `{"port": 1, "token":(masked)`,
		"db_password == 'a' or 'b' != api_token":   "db_password == '(masked)' or '(masked)' != api_token",
		"a password={{ pin | default('a') }} b":    "a password={{ pin | default('(masked)') }} b",
		"{% set new_key = old['k'] ~ 'a' %}":       "{% set new_key = old['k'] ~ '(masked)' %}",
		"{{ f(password='a') ~ ' token=b' }}":       "{{ f(password='(masked)') ~ ' token=(masked) }}",
		"{{ vault_users | default([]) }} password": "{{ vault_users | default([]) }} password",
	} {
		if got := NewNames(nil).MaskText(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
