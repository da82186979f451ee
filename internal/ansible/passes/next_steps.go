package passes

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/compile"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

func nextSteps(analysis *reach.Analysis) string {
	project := analysis.Project
	root := project.Loader.Show(project.Root)
	out := "build"
	for project.Loader.IsDir(out) && !ansible.IsCompiled(out) {
		out += "-ansible"
	}
	out = shellWord(compile.OutputFolder(analysis, out))
	run := "ansible-playbook"
	if len(project.Inventories) == 1 && len(project.Config(project.Root).Inventory) == 0 {
		relative, err := filepath.Rel(project.Root, project.Loader.Real(project.Inventories[0]))
		if err == nil && filepath.IsLocal(relative) {
			run += " -i " + shellWord(relative)
		}
	}
	book := "PLAYBOOK"
	for _, found := range project.Playbooks {
		name := filepath.Base(found.File.Abs)
		if found.Dir == project.Root && (book == "PLAYBOOK" || strings.HasPrefix(name, "site.")) {
			book = shellWord(name)
		}
	}
	return fmt.Sprintf(`stock Ansible rejects the migrated project, which runs through compile:
    varmigrate compile %s -o %s
    cd %[2]s && %s %s
  To stay on stock syntax, leave it as it was and use varmigrate lint --fix instead.`, shellWord(root), out, run, book)
}

var plainWord = lazy.Regexp(`^[\w./@+-]+$`)

func shellWord(text string) string {
	if plainWord().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
