package render

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

var kubespray = flag.String("kubespray", "", "a checkout of kubernetes-sigs/kubespray, whose templates are rendered")

// TestKubespray renders the templates of each role with its defaults. None of kubespray's own tasks or plugins is
// copied.
func TestKubespray(t *testing.T) {
	if *kubespray == "" {
		t.Skip("give a checkout with -kubespray")
	}
	facts, err := os.ReadFile("testdata/kubespray_facts.yml")
	if err != nil {
		t.Fatal(err)
	}
	project := projects.Project{Files: map[string]string{"ansible.cfg": "", "group_vars/all.yml": string(facts)}}
	tasks := map[string]string{}
	files := projects.Read(t, filepath.Join(*kubespray, "roles"))
	for i, name := range slices.Sorted(maps.Keys(files)) {
		role, src, isTemplate := strings.Cut(name, "/templates/")
		switch {
		case runsCommand(files[name]):
		case isTemplate:
			project.Files["roles/"+name] = files[name]
			tasks[role] += fmt.Sprintf("- template: {src: %q, dest: \"{{ out }}/%d-%s\"}\n", src, i, path.Base(src))
		case strings.Contains(name, "/defaults/") || strings.Contains(name, "/vars/main"):
			project.Files["roles/"+name] = files[name]
		}
	}
	for _, role := range slices.Sorted(maps.Keys(tasks)) {
		project.Files["roles/"+role+"/tasks/main.yml"] = tasks[role]
		project.Files["site.yml"] += "- {hosts: all, gather_facts: false, ignore_errors: true, roles: [kubespray_defaults, " +
			role + "]}\n"
	}
	if result := compare(t, ansible.Current, project); result.agreed < 100 {
		t.Errorf("only %d files are certain and agree, want 100", result.agreed)
	}
}

// runsCommand reports whether a file has a lookup that would run a program or reach the network.
func runsCommand(text string) bool {
	return slices.ContainsFunc([]string{"pipe", "lines", "url", "dig"}, func(lookup string) bool {
		return strings.Contains(text, "lookup('"+lookup+"'") || strings.Contains(text, `lookup("`+lookup+`"`)
	})
}
