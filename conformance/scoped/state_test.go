package scoped

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

// Each project runs twice as it is, and twice compiled with the compiled tree removed after each run.
// The runs must say the same, and leave the same files in the source.
func TestAPlayCannotTellThatItsTreeIsCompiled(t *testing.T) {
	eachArchive(t, "state", func(t *testing.T, p projects.Project) {
		stock := p.Write(t)
		dir := p.Write(t)
		migrate(t, dir)
		build := filepath.Join(dir, "build")
		for range 2 {
			succeed(t, dir, "compile", ".", "-o", "build")
			requireSame(t, projects.Outputs(t, build), projects.Outputs(t, stock))
			if err := os.RemoveAll(build); err != nil {
				t.Fatal(err)
			}
		}
		made := func(dir string) map[string]string {
			files := projects.Read(t, dir)
			maps.DeleteFunc(files, func(path, _ string) bool { return filepath.Ext(path) == ".yml" })
			return files
		}
		requireSame(t, made(dir), made(stock))
	})
}

func TestAPasswordAboveTheProjectIsKeptInTheAdvisedFolder(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(projects.Project{Files: map[string]string{
		"ops/inventory": "h1 ansible_python_interpreter='{{ ansible_playbook_python }}'\n",
		"ops/" + projects.Playbook: `- hosts: all
  gather_facts: false
  tasks:
    - copy: {dest: "{{ out }}/db", content: "{{ lookup('password', playbook_dir + '/../secrets/db') }}"}
`,
	}}.Write(t), "ops")
	before := projects.Outputs(t, dir)
	migrate(t, dir)
	succeed(t, dir, "compile", ".", "-o", "../ops-build")
	requireSame(t, projects.Outputs(t, dir+"-build"), before)
}
