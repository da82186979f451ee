package render

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

// failing counts the templates that only the old release takes.
const failing = 2

var escape = regexp.MustCompile(`‹.*?›`)

func TestFeatures(t *testing.T) {
	project := projects.FromArchive(t, "testdata/features.txtar")
	tasks := project.Files["roles/app/tasks/main.yml"]
	for _, name := range slices.Sorted(maps.Keys(project.Files)) {
		project.Files[name] = escape.ReplaceAllStringFunc(project.Files[name], func(written string) string {
			text, err := strconv.Unquote(`"` + strings.Trim(written, "‹›") + `"`)
			if err != nil {
				t.Fatal(err)
			}
			return text
		})
		if src, ok := strings.CutPrefix(name, "roles/app/templates/cases/"); ok {
			tasks += fmt.Sprintf("- template: {src: cases/%s, dest: \"{{ out }}/%s\"}\n", src, path.Base(src))
		}
	}
	project.Files["roles/app/tasks/main.yml"] = tasks
	project.Files["site.yml"] = "- {hosts: all, gather_facts: false, ignore_errors: true, roles: [app]}\n"
	for _, release := range []ansible.Release{ansible.Current, ansible.Old} {
		t.Run(release.Series, func(t *testing.T) {
			t.Parallel()
			result := compare(t, release, project)
			if result.agreed < result.written || result.written < strings.Count(tasks, "- template:")-failing {
				t.Errorf("Ansible wrote %d files, of which %d are certain and agree", result.written, result.agreed)
			}
		})
	}
}
