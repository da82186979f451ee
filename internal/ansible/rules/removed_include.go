package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

const includeIsGone = "include is gone from ansible-core 2.16, which refuses the file"

// findPlaybooksWithInclude looks at the files that are not taken for playbooks, since include is no kind of play.
func findPlaybooksWithInclude(p *check.Pass, project *ansibleProject) {
	dirs := map[string]bool{project.Root: true}
	for _, book := range project.Playbooks {
		dirs[book.Dir] = true
	}
	for _, path := range project.Paths {
		if !workspace.IsData(path) || project.Knows(path) || !dirs[filepath.Dir(path)] {
			continue
		}
		f := project.Loader.Load(path)
		if f.Large() || !strings.Contains(f.Text, " include:") {
			continue
		}
		plays := source.Items(f.Root())
		showsPlaybook := func(play *yaml.Node) bool {
			return source.Get(play, "hosts") != nil || namesPlaybook(project, f, source.Get(play, "include"))
		}
		if slices.ContainsFunc(plays, showsPlaybook) {
			for _, play := range plays {
				checkIncludedPlaybook(p, f, play)
			}
		}
	}
}

func namesPlaybook(project *ansibleProject, from *varfile.File, target *yaml.Node) bool {
	beside := filepath.Join(filepath.Dir(from.Abs), source.Text(target))
	return project.Loader.IsFile(beside) && ansible.IsPlaybook(project.Loader.Load(beside))
}

func checkIncludedPlaybook(p *check.Pass, f *varfile.File, play *yaml.Node) {
	key, target := source.Key(play, "include")
	if key == nil || source.Get(play, "hosts") != nil {
		return
	}
	d := check.Diagnostic{Place: check.AtNode(f, key), Message: includeIsGone, Advice: "write import_playbook"}
	if isEditable(play) && isLoneFileName(target) {
		d.Fix = &check.Fix{Restructure: func(e *source.Editor) { e.Replace(key, "import_playbook") }}
	}
	p.Report(d)
}

// isLoneFileName reports whether an include names a file, and passes no variables after it.
func isLoneFileName(target *yaml.Node) bool {
	return target.Kind == yaml.ScalarNode && target.Value != "" && !strings.Contains(target.Value, "=")
}

func checkInclude(p *check.Pass, project *ansibleProject, task *ansible.Task) {
	key := task.ModuleKey
	d := check.Diagnostic{
		Place:   check.AtNode(task.File, key),
		Message: includeIsGone,
		Advice:  "write import_tasks, or include_tasks with apply for the keywords that its tasks need",
	}
	prefix, isKey := strings.CutSuffix(key.Value, "include")
	if action := actionForInclude(project, task); action != "" && isKey && isEditable(task.Node) {
		d.Advice = "write " + action
		d.Fix = &check.Fix{Restructure: func(e *source.Editor) {
			e.Replace(key, prefix+action)
			if static, _ := source.Key(task.Node, "static"); static != nil {
				e.RemoveKeepingComments(static)
			}
		}}
	}
	p.Report(d)
}

// actionForInclude returns the action that does what an include did, or "". Unless static said otherwise, an include
// was static if it had no loop and no computed name, and all the includes around it were static too.
func actionForInclude(project *ansibleProject, task *ansible.Task) string {
	if !isLoneFileName(task.ModuleValue) || task.Keyword("args") != nil {
		return ""
	}
	if namesPlaybook(project, task.File, task.ModuleValue) {
		return "import_playbook"
	}
	mayBeStatic := false
	mayBeDynamic := false
	for _, step := range project.Steps[task] {
		if step.Handler || step.Unread != "" && !isDynamicInclude(task) {
			return ""
		}
		isDynamic := false
		for outer := range step.Lineage() {
			isDynamic = isDynamic || outer.Task != nil && isDynamicInclude(outer.Task)
		}
		if static := task.Keyword("static"); static != nil {
			isDynamic = !ansible.IsTrue(static)
		}
		mayBeStatic = mayBeStatic || !isDynamic
		mayBeDynamic = mayBeDynamic || isDynamic
	}
	switch {
	case mayBeStatic && !mayBeDynamic && !task.Loops():
		return "import_tasks"
	case mayBeDynamic && !mayBeStatic && !passesKeywordsOn(task):
		return "include_tasks"
	}
	return ""
}

func isDynamicInclude(task *ansible.Task) bool {
	if task.Module != "include" {
		return task.Dynamic()
	}
	if static := task.Keyword("static"); static != nil {
		return !ansible.IsTrue(static)
	}
	return task.Loops() || ansible.Templated(task.ModuleValue.Value)
}

// passesKeywordsOn reports whether an include has a keyword that include_tasks would keep to itself, or refuse.
func passesKeywordsOn(task *ansible.Task) bool {
	own := []string{"name", "when", "vars", "loop", "loop_control", "static"}
	for key := range source.Pairs(task.Node) {
		if key != task.ModuleKey && !slices.Contains(own, key.Value) && !strings.HasPrefix(key.Value, "with_") {
			return true
		}
	}
	return false
}
