package variables

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

type mapping = map[string]any

var (
	roleFile   = regexp.MustCompile(`^(roles/.+?)/(tasks|defaults|vars|meta|files|templates|handlers|molecule|tests)/`)
	lookupCall = regexp.MustCompile(`\b(lookup|query|q)\s*\(`)
	topName    = regexp.MustCompile(`(?m)^([a-z_]\w*):`)
)

// probedCopy returns the variables, roles and plays of a repository, with probes in place of every task.
// Its tasks, handlers, plugins and settings are never copied, and its lookups are broken, so none of its code can run.
func probedCopy(t *testing.T, root string) projects.Project {
	t.Helper()
	files := map[string]string{"ansible.cfg": "[defaults]\nroles_path = roles\n"}
	names := map[string][]string{} // by role
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		role := roleFile.FindStringSubmatch(name)
		if err != nil || entry.IsDir() ||
			role == nil && path.Dir(name) != "playbooks" && !strings.HasPrefix(name, "inventory/sample/") {
			return err
		}
		data, err := os.ReadFile(path.Join(root, name))
		text := lookupCall.ReplaceAllString(string(data), "disabled_$1(")
		switch {
		case path.Dir(name) == "playbooks":
			files[name] = withoutTasks(t, text)
		case role == nil || role[2] == "meta":
			files[name] = text
		case role[2] == "tasks":
			names[role[1]] = append(names[role[1]], "kube_log_level")
		case role[2] == "defaults" || role[2] == "vars":
			files[name] = text
			for _, match := range topName.FindAllStringSubmatch(text, -1) {
				names[role[1]] = append(names[role[1]], match[1])
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for role, defined := range names {
		defined = slices.Compact(slices.Sorted(slices.Values(defined)))
		var tasks []any
		for chunk := range slices.Chunk(defined, len(defined)/8+1) {
			tasks = append(tasks, probe(role, chunk[0]))
		}
		files[role+"/tasks/main.yml"] = encode(t, tasks)
	}
	return projects.Project{Files: files}
}

func withoutTasks(t *testing.T, playbook string) string {
	t.Helper()
	var plays []mapping
	if err := yaml.Unmarshal([]byte(playbook), &plays); err != nil {
		t.Fatal(err)
	}
	for _, play := range plays {
		maps.DeleteFunc(play, func(key string, _ any) bool {
			return !slices.Contains([]string{"name", "hosts", "vars", "roles", "import_playbook"}, key)
		})
		if play["hosts"] != nil {
			play["gather_facts"] = false
		}
	}
	return encode(t, plays)
}

// probe returns a task that prints a variable. It prints nothing if the value needs what the missing tasks would have
// set.
func probe(place, variable string) mapping {
	name := "<" + place + "> " + variable + " <end>"
	return mapping{
		"name":          name,
		"ignore_errors": true,
		"debug":         mapping{"msg": mapping{"probe": name, "value": "{{ " + variable + " }}"}},
	}
}

func variableOf(probe string) string { return strings.Fields(probe)[1] }

func encode(t *testing.T, value any) string {
	t.Helper()
	text, err := yaml.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
