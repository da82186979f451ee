package xref_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
)

func indexOf(t *testing.T, files map[string]string) *xref.Index {
	t.Helper()
	tree := fstest.MapFS{}
	for path, text := range files {
		tree[path] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	project, err := ansible.Open(dir, ansible.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return xref.New(project)
}

const play = "- hosts: all\n  tasks:\n    - "

func printing(expression string) string { return `debug: {msg: "{{ ` + expression + ` }}"}` }

func TestEveryRouteHasItsExactPlace(t *testing.T) {
	for task, want := range map[string]xref.Route{
		printing("port"):                                                  xref.Direct,
		"debug: {var: port}":                                              xref.Direct,
		"debug: var=port":                                                 xref.Direct,
		"assert: {that: [port > 1]}":                                      xref.Direct,
		printing("hostvars[h].port"):                                      xref.Hostvars,
		printing("hostvars[groups.web[0]]['port']"):                       xref.Hostvars,
		printing("hostvars[h].get('port', 1)"):                            xref.Hostvars,
		printing("h | extract(hostvars, 'port')"):                         xref.Hostvars,
		printing("hosts | map('extract', hostvars, ['port', 'a'])"):       xref.Hostvars,
		printing("hostvars.values() | map(attribute='port.a')"):           xref.Hostvars,
		printing("hs | map('extract', hostvars) | map(attribute='port')"): xref.Hostvars,
		printing("vars.port"):                                             xref.VarsKey,
		printing("vars.get('port')"):                                      xref.VarsKey,
		printing("query('vars', 'other', 'port', default=1)"):             xref.VarsLookup,
		printing("lookup('pipe', 'echo ports {{ port }}')"):               xref.Embedded,
	} {
		x := indexOf(t, map[string]string{"site.yml": play + task})
		reads := x.AllReads("port")
		if len(reads) != 1 || reads[0].Route != want || len(x.Computed) > 0 {
			t.Errorf("%s: got the reads %v and %d computed, want one by route %d", task, reads, len(x.Computed), want)
			continue
		}
		wantColumn := len("    - ") + strings.LastIndex(task, "port") + 1
		if line, column := reads[0].Position(); line != 3 || column != wantColumn {
			t.Errorf("%s: the read is at %d:%d, want 3:%d", task, line, column, wantColumn)
		}
	}
}

func TestAComputedNameIsAPattern(t *testing.T) {
	for task, want := range map[string]string{
		printing("lookup('vars', service ~ '_port')"): "*_port",
		printing("vars['web_' + key]"):                "web_*",
		printing("hostvars[h][service ~ '_port']"):    "*_port",
		printing("hostvars[h] | to_json"):             "*",
		printing("hostvars[h].items()"):               "*",
		printing("hosts | map('extract', hostvars)"):  "*",
		printing("vars | dict2items"):                 "*",
		printing("query('varnames', '^web_')"):        "*",
		`debug: {var: "{{ service }}_port.number"}`:   "*_port",
	} {
		x := indexOf(t, map[string]string{"site.yml": play + task})
		if len(x.Computed) != 1 || x.Computed[0].Name != strings.ReplaceAll(want, "*", ansible.Wildcard) {
			t.Errorf("%s: got %v, want one read of %s", task, x.Computed, want)
		} else if !x.Computed[0].MayRead("web_port") || x.Computed[0].MayRead("other") != (want == "*") {
			t.Errorf("%s: the pattern fits the wrong names", task)
		}
	}
}

func TestABareArgumentBesideATagIsRead(t *testing.T) {
	x := indexOf(t, map[string]string{"site.yml": play + "debug: var=port verbosity={{ level }}"})
	if len(x.AllReads("port")) != 1 {
		t.Errorf("got %v, want one read", x.AllReads("port"))
	}
}

var layered = map[string]string{
	"site.yml": "- hosts: all\n  vars: {url: 'http://{{ host }}'}\n  tasks:\n" +
		"    - template: {src: page.txt, dest: /x}\n    - copy: {src: raw.j2, dest: /y}\n    - ping:",
	"templates/page.txt":   "{% set vars = {} %}{{ vars.local }}{% from 'macros.txt' import link with context %}",
	"templates/macros.txt": "{% macro link(text) %}{{ url }}{{ text }}{% endmacro %}",
	"files/raw.j2":         "{{ host }}",
}

func TestUsesFollowValuesAndTemplates(t *testing.T) {
	x := indexOf(t, layered)
	var got []string
	for use := range x.UsesOf("host") {
		got = append(got, use.Step.Task.Module)
	}
	if !slices.Equal(got, []string{"template"}) {
		t.Errorf("host is needed by %v, want only the template task", got)
	}
	for _, name := range []string{"local", "text"} {
		if len(x.AllReads(name)) > 0 {
			t.Errorf("the template's own %s is taken for a variable", name)
		}
	}
}

func TestCursorsShareAnIndex(t *testing.T) {
	x := indexOf(t, layered)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			cursor := x.NewCursor()
			var seen []bool
			for use := range x.UsesOf("host") {
				seen = append(seen, cursor.Sees(use))
			}
			if fmt.Sprint(seen) != "[true]" {
				t.Errorf("the play's variable is in reach: %v", seen)
			}
		})
	}
	all.Wait()
}
