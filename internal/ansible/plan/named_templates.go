package plan

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A templateFinder finds the files that lookups, includes and imports render. Where a name leads depends on the step
// at which it is evaluated.
type templateFinder struct {
	project *ansible.Project
	*stepIndex
	ofRole map[*ansible.Role]*Step
	// searches holds a step for each role and each folder of playbooks.
	searches []*Step
	followed map[siteInSearch]bool
	// sought holds the variables whose readers were looked for.
	sought []string
}

// A siteInSearch is a site with all that decides where its names are looked for.
type siteInSearch struct {
	site *ansible.Site
	task *ansible.Task
	dirs string
}

// useNamedTemplates notes as a template each file that a site of the project names as one, at any depth.
// It returns the words that it has searched the tasks for.
func useNamedTemplates(project *ansible.Project, index *stepIndex) []string {
	finder := newTemplateFinder(project, index)
	for _, f := range project.Files() {
		for _, site := range project.Sites(f) {
			finder.start(site)
		}
		for _, task := range project.TasksIn(f) {
			if site := project.BareArgument(task); site != nil {
				finder.start(site)
			}
		}
	}
	return finder.sought
}

func newTemplateFinder(project *ansible.Project, index *stepIndex) *templateFinder {
	t := &templateFinder{
		project:   project,
		stepIndex: index,
		ofRole:    map[*ansible.Role]*Step{},
		followed:  map[siteInSearch]bool{},
	}
	playbookDirs := map[string]bool{}
	for _, play := range index.plays {
		if !playbookDirs[play.Book.Dir] {
			playbookDirs[play.Book.Dir] = true
			t.searches = append(t.searches, play.Start)
		}
		for _, step := range play.steps() {
			if step.Use != nil && t.ofRole[step.Use.Role] == nil {
				t.ofRole[step.Use.Role] = step
				t.searches = append(t.searches, step)
			}
		}
	}
	return t
}

func (t *templateFinder) start(site *ansible.Site) {
	if len(RenderedNames(site)) == 0 {
		return
	}
	steps := slices.Concat(t.steps[site.Task], t.starts[site.Play], t.renderedAt[site.File])
	if inRole := t.ofRole[t.project.RoleOf(site.File)]; len(steps) == 0 && inRole != nil {
		steps = []*Step{inRole}
	}
	found := t.follow(site, steps...)
	if found || len(steps) > 0 && site.Variable == "" {
		return
	}
	// A variable is evaluated where it is read, which may be in any role.
	t.follow(site, t.searches...)
	if site.Variable != "" {
		t.sought = append(t.sought, site.Variable)
	}
	for _, task := range t.tasks {
		if site.Variable != "" && mentionsWord(task, site.Variable) {
			t.follow(site, t.steps[task][0])
		}
	}
}

// follow reports whether the site names any file at one of the steps.
func (t *templateFinder) follow(site *ansible.Site, steps ...*Step) (found bool) {
	for _, step := range steps {
		key := siteInSearch{site, step.Task, strings.Join(step.Search().Dirs, "\x00")}
		if foundBefore, done := t.followed[key]; done {
			found = found || foundBefore
			continue
		}
		templates := step.TemplatesOf(site)
		t.followed[key] = len(templates) > 0
		for _, f := range templates {
			found = true
			t.project.Use(f, ansible.TemplateFile)
			for _, inner := range t.project.Sites(f) {
				if len(RenderedNames(inner)) > 0 {
					t.follow(inner, step)
				}
			}
		}
	}
	return found
}

func mentionsWord(task *ansible.Task, word string) (found bool) {
	if task.Module != ansible.BlockModule {
		source.EachScalar(task.Node, func(n *yaml.Node) { found = found || strings.Contains(n.Value, word) })
	}
	return found
}
