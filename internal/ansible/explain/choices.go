package explain

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/nearest"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func notFound(what, name string, known []string) error {
	message := fmt.Sprintf("%s %q", what, name)
	if near := nearest.Names(name, known, 5); len(near) > 0 {
		message += "; the nearest: " + strings.Join(near, ", ")
	}
	return errors.New(message)
}

func (a *asker) chooseRun() error {
	project := a.project
	switch role := project.RoleAt(project.Loader.Real(".")); {
	case a.Playbook != "":
		f := project.Loader.Load(a.Playbook)
		if _, err := f.YAML(); err != nil {
			return err
		}
		if !ansible.IsPlaybook(f) {
			return fmt.Errorf("%s is not a playbook, which is a list of plays with hosts", f.Path)
		}
		a.run = plan.Of(project, project.Playbook(f))
	case a.Task != "":
		return a.runWithTask()
	case role != nil:
		a.assume("the role is run alone")
		a.run = plan.Of(project, project.PlaybookFor(role, nil))
	default:
		a.run = plan.Of(project, project.PlaybookFor(nil, nil))
		a.inventoryAlone = true
	}
	if len(a.run.Steps) == 0 {
		return fmt.Errorf("%s has no play that can be read", a.Playbook)
	}
	return nil
}

func (a *asker) runWithTask() error {
	runs := plan.All(a.project)
	var books, names []string
	for _, run := range runs {
		names = append(names, taskNames(run)...)
		if slices.ContainsFunc(run.Steps, a.isTask) {
			books = append(books, run.Book.File.Path)
			if a.run == nil {
				a.run = run
			}
		}
	}
	switch books = slices.DeleteFunc(books, func(path string) bool { return path == "" }); {
	case a.run == nil:
		return notFound("the project has no task", a.Task, names)
	case len(books) > 1:
		return fmt.Errorf("several playbooks have that task; choose one with --playbook: %s", strings.Join(books, ", "))
	case len(books) == 1:
		a.assume("the playbook is %s", books[0])
	default:
		a.assume("no playbook reaches the task, so its role or file is run alone")
	}
	return nil
}

// isTask accepts the task's name, that name after its role's as Ansible prints it, and FILE:LINE.
func (a *asker) isTask(step *plan.Step) bool {
	if step.Task == nil {
		return false
	}
	name := source.Text(step.Task.Keyword("name"))
	return a.Task == name || step.Use != nil && a.Task == step.Use.Role.Name+" : "+name ||
		a.Task == fmt.Sprintf("%s:%d", step.Task.File.Path, step.Task.Node.Line)
}

func taskNames(run *plan.Run) []string {
	var names []string
	for _, step := range run.Steps {
		if step.Task != nil && step.Task.Keyword("name") != nil {
			names = append(names, step.Task.Keyword("name").Value)
		}
	}
	return names
}

// chooseSteps returns the steps of the task, or else the end of each play.
func (a *asker) chooseSteps() ([]*plan.Step, error) {
	var steps []*plan.Step
	for _, step := range a.run.Steps {
		if a.Task == "" && step == step.Play.End || a.Task != "" && a.isTask(step) {
			steps = append(steps, step)
		}
	}
	if len(steps) == 0 {
		return nil, notFound(a.Playbook+" reaches no task", a.Task, taskNames(a.run))
	}
	return steps, nil
}

type namedWorld struct {
	*vars.World
	name    string
	hosts   *inventory.Inventory
	dynamic bool
}

func (w namedWorld) renewed() *vars.World {
	world := vars.NewWorld(w.Run, w.hosts)
	world.FactsOf = w.FactsOf
	return world
}

// worlds returns one world for the inventories that were named, or else one for each that was found.
func (a *asker) worlds() ([]namedWorld, error) {
	var given *vars.Facts
	if a.Facts != "" {
		f := a.project.Loader.Load(a.Facts)
		if a.showsFacts && f.Err == nil {
			f = varfile.NewFile(f.File, "")
		}
		var err error
		if given, err = vars.ReadFacts(f); err != nil {
			return nil, err
		}
	}
	choices := a.project.InventoryChoices()
	if len(choices) == 0 {
		choices = [][]string{nil}
	}
	var worlds []namedWorld
	var names []string
	for _, sources := range choices {
		hosts := a.project.LoadInventory(sources)
		if len(choices) > 1 && len(hosts.Hosts())+len(hosts.Dynamic) == 0 &&
			(len(worlds) > 0 || sources[0] != choices[len(choices)-1][0]) {
			continue
		}
		world := namedWorld{World: vars.NewWorld(a.run, hosts), hosts: hosts, dynamic: len(hosts.Dynamic) > 0}
		world.FactsOf = func([]*inventory.Group) *vars.Facts { return given }
		if len(sources) > 0 {
			world.name = a.project.Loader.Show(sources[0])
			names = append(names, world.name)
		}
		worlds = append(worlds, world)
	}
	for _, name := range a.Inventories {
		if loader := a.project.Loader; !strings.Contains(name, ",") && !loader.IsFile(name) && !loader.IsDir(name) {
			return nil, fmt.Errorf("the inventory %s was not found", name)
		}
	}
	if len(names) > 0 && len(a.Inventories) == 0 {
		a.assume("the inventory is %s", strings.Join(names, " or "))
	}
	return worlds, nil
}

// checkName tells a name that the hosts lack from one that nothing has.
func (a *asker) checkName() {
	if ansible.Templated(a.Ref) ||
		slices.ContainsFunc(
			a.Answers,
			func(answer *Answer) bool { return answer.Winner != nil || len(answer.Others) > 0 },
		) {
		return
	}
	name, _, _ := strings.Cut(strings.ReplaceAll(a.Ref, "[", "."), ".")
	plan.All(a.project) // finds the files that tasks load
	defined := a.project.Definitions()
	if len(defined[name]) == 0 && !facts.IsMagic(name) {
		names := slices.Collect(maps.Keys(defined))
		for _, fact := range facts.Names() {
			names = append(names, "ansible_"+fact)
		}
		slices.Sort(names)
		a.Unknown = notFound("nothing in the project defines", name, names)
	}
	for _, v := range defined[name] {
		why := "it does not reach the host here"
		if a.inventoryAlone {
			why = "only the inventory is read without --playbook"
		}
		for _, answer := range a.Answers {
			if answer.Undefined {
				answer.Others = append(
					answer.Others,
					Other{
						Definition: Definition{File: v.File.Path, Line: v.Line},
						Value:      Value{vars.Candidate{Var: v}.Literal()},
						Why:        why,
					},
				)
			}
		}
	}
}
