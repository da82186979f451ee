package plan_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
)

// Each case would take 2^40 steps if any part of a name were evaluated twice.
func TestNamesOfFilesDoNotBlowUp(t *testing.T) {
	const depth = 40
	nested := func(inner, around string) string {
		for range depth {
			inner = strings.ReplaceAll(around, "INNER", inner)
		}
		return inner
	}
	chained := func(value string) string {
		text := "v0: app/page.j2\n"
		for i := range depth {
			text += fmt.Sprintf("v%d: %s\n", i+1, strings.ReplaceAll(value, "LAST", fmt.Sprint("v", i)))
		}
		return text + fmt.Sprintf("name: '{{ v%d }}'", depth)
	}
	for kind, variables := range map[string]string{
		"choices":     chained(`"{{ LAST if a else LAST }}"`),
		"products":    chained(`"{{ LAST }}{{ LAST if a else 'x' if b else '' }}"`),
		"mappings":    chained(`"{{ {'a': LAST, 'b': LAST}[key] }}"`),
		"first_found": `name: "{{ ` + nested("'app/page.j2'", "lookup('first_found', 'app/page.j2', paths=INNER)") + ` }}"`,
		"map":         `name: "{{= ` + nested("['app/page.j2']", "map(INNER, [#, #])") + ` }}"`,
	} {
		t.Run(kind, func(t *testing.T) {
			dir := t.TempDir()
			for path, text := range (files{
				"site.yml": "- {hosts: all, roles: [web]}",
				tasks:      `- copy: {src: "{{ role_path }}/templates/{{ name }}"}`,
				defaults:   variables,
				page:       "{{ title }}",
			}) {
				write(t, filepath.Join(dir, path), text+"\n")
			}
			project := open(t, dir)
			found := plan.VerbatimOf(project)
			if found[project.Loader.Load(filepath.Join(dir, page))] == 0 {
				t.Error("the file that is copied is not found")
			}
		})
	}
}
