package compile

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/migrate"
	"github.com/varmigrate/varmigrate/internal/seeded"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// In these values, > stands for the indentation of a nested line.
var blockValues = []string{
	` 1`,
	` yes`,
	` plain text`,
	` "{{ a }}"`,
	` '{{ a | default("x") }}'`,
	` [1, "{{ a }}"]`,
	` {k: "{{ a }}"}`,
	``,
	"\n>- 1\n>- \"{{ a }}\"",
	"\n>k: v\n>l: \"{{ a + 1 }}\"",
	" |\n>one {{ a }}\n>two",
	" >-\n>{{ a\n>+ 1 }}",
	" \"é {{ a }}\n>more\"",
}

// playbook lays a set_fact out in one of the ways that people do. It returns the comments that it wrote too.
func playbook(t *rapid.T) (text string, comments []string) {
	step := strings.Repeat(" ", rapid.IntRange(1, 4).Draw(t, "step"))
	item := "  " + rapid.SampledFrom([]string{"", step}).Draw(t, "item")
	comment := func(before, after string) string {
		if !rapid.Bool().Draw(t, "comment") {
			return ""
		}
		comments = append(comments, fmt.Sprintf("# note %d.", len(comments)))
		return before + comments[len(comments)-1] + after
	}
	text = rapid.SampledFrom(
		[]string{"", "---\n", "\ufeff"},
	).Draw(
		t,
		"start",
	) + "- hosts: all" + comment(" ", "") + "\n  tasks:\n" +
		item + "- ansible.builtin.set_fact:" + comment(
		" ",
		"",
	) + "\n"
	key := item + "  " + step
	for i := range rapid.IntRange(1, 3).Draw(t, "keys") {
		value := strings.ReplaceAll(rapid.SampledFrom(blockValues).Draw(t, "value"), "\n>", "\n"+key+step)
		text += comment(key, "\n") + fmt.Sprintf("%sv%d:%s", key, i, value)
		if !strings.Contains(value, "\n") {
			text += comment("  ", "")
		}
		text += "\n"
	}
	text += item + "  when: a is defined" + rapid.SampledFrom([]string{"", "\n", "\n...\n"}).Draw(t, "end")
	return strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")), comments
}

func TestCompilingUndoesAMigrationInEveryLayout(t *testing.T) {
	dir := t.TempDir()
	seeded.Check(t, 300, func(t *rapid.T) {
		open := func(text string) *ansible.Project {
			if err := os.WriteFile(filepath.Join(dir, "site.yml"), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
			project, err := ansible.Open(dir, ansible.Options{})
			if err != nil || len(project.Playbooks) != 1 {
				t.Fatalf("no playbook (%v) in\n%s", err, text)
			}
			return project
		}
		original, comments := playbook(t)
		project := open(original)
		planned := migrate.Plan(
			project,
			migrate.Options{Expressions: true, Names: true, Set: true, Wanted: func(*varfile.File) bool { return true }},
		)
		if len(planned.Edited) == 0 {
			t.Fatalf("%q is not migrated: %v", original, planned.Failed)
		}
		migrated := planned.Edited[project.Playbooks[0].File].Text
		if !strings.Contains(migrated, "- set:") ||
			strings.Contains(original, "\r") && strings.Count(migrated, "\r\n") != strings.Count(migrated, "\n") {
			t.Fatalf("%q\nbecomes %q: %v", original, migrated, planned.Failed)
		}
		for _, comment := range comments {
			if !strings.Contains(migrated, comment) {
				t.Fatalf("%s is lost in\n%s", comment, migrated)
			}
		}
		project = open(migrated)
		compiled := Project(project)
		text := compiled.texts[project.Playbooks[0].File.Abs]
		var want, got any
		if err := yaml.Unmarshal([]byte(original), &want); err != nil {
			t.Fatal(err)
		}
		if err := yaml.Unmarshal([]byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\nis migrated to\n%s\nand compiled to\n%s\n%v %v", original, migrated, text, err, compiled.Errors)
		}
		if text != original {
			t.Fatalf("%q\nis migrated to\n%q\nand comes back as\n%q", original, migrated, text)
		}
	})
}
