// Package explain answers why a host gets the value that it does.
package explain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Question names a variable, or holds a tag. All the rest may be empty.
type Question struct {
	Ref, Playbook, Host, Task, Facts string
	// ShowSecrets shows the secrets and private values that were not asked for too.
	ShowSecrets bool
	ansible.Options
}

// A Result holds one answer for each value that the hosts get.
type Result struct {
	Answers []*Answer
	// Assumed says what was chosen for lack of a flag.
	Assumed  []string
	Problems []source.Error
	// Unknown is set if nothing in the project has the name. It holds the nearest names.
	Unknown error
}

type asker struct {
	Question
	Result
	project *ansible.Project
	run     *plan.Run
	groups  map[outcome]*Answer

	inventoryAlone bool
	// showsFacts takes the file of facts for public wherever it lies, since it was given so that they are shown.
	showsFacts bool
	// hidesValues keeps values out of the reasons for doubt.
	hidesValues bool
}

// Ask answers a question about the project of its playbook, or else that of the working directory.
func Ask(q Question) (*Result, error) {
	project, err := q.openProject()
	if err != nil {
		return nil, err
	}
	a := &asker{Question: q, project: project, groups: map[outcome]*Answer{}}
	err = a.ask()
	if a.Problems = project.Problems(); err == nil {
		a.checkName()
	}
	if err == nil && !q.ShowSecrets {
		a.maskSecrets()
	}
	return &a.Result, err
}

func (q Question) openProject() (*ansible.Project, error) {
	return ansible.Open(ansible.FindRoot(varfile.NewLoader(nil), cmp.Or(q.Playbook, ".")), q.Options)
}

// choosePlace chooses the run, the steps to ask at, and a world for each inventory.
func (a *asker) choosePlace() ([]*plan.Step, []namedWorld, error) {
	if err := a.chooseRun(); err != nil {
		return nil, nil, err
	}
	steps, err := a.chooseSteps()
	if err != nil {
		return nil, nil, err
	}
	worlds, err := a.worlds()
	if err != nil {
		return nil, nil, err
	}
	for _, world := range worlds {
		for _, step := range steps {
			if err := world.Overrun(step.Play); err != nil {
				return nil, nil, err
			}
		}
	}
	return steps, worlds, nil
}

func (a *asker) ask() error {
	steps, worlds, err := a.choosePlace()
	if err != nil {
		return err
	}
	var known []string
	for _, world := range worlds {
		last := a.run.Steps[len(a.run.Steps)-1]
		known = append(known, world.Hosts(last)...)
		for _, host := range a.hostsIn(world, steps) {
			answer, err := a.answerAbout(world.World, a.Ref, host, steps)
			if err != nil {
				return err
			}
			answer.Hosts = []string{host}
			if len(worlds) > 1 {
				answer.Hosts[0] += " (" + world.name + ")"
			}
			a.add(answer)
		}
	}
	switch {
	case len(a.Answers) == 0 && a.Host != "":
		return notFound("the inventory has no host", a.Host, known)
	case len(a.Answers) == 0:
		return errors.New("no host of the inventory runs it; name one with --host, or another inventory with -i")
	case a.Host != "" && len(a.Answers) > 1:
		a.Answers[0].doubt(fmt.Sprintf("%s gives another answer; choose an inventory with -i", a.Answers[1].Hosts[0]))
		a.Answers = a.Answers[:1]
	}
	return nil
}

// add puts a host's answer with those of the hosts that have the same value.
func (a *asker) add(answer *Answer) {
	outcome := answer.outcome()
	if group := a.groups[outcome]; group != nil {
		group.Hosts = append(group.Hosts, answer.Hosts...)
		group.noteWinner(answer)
		return
	}
	answer.noteWinner(answer)
	a.groups[outcome] = answer
	a.Answers = append(a.Answers, answer)
}

func (a *asker) hostsIn(world namedWorld, steps []*plan.Step) []string {
	last := a.run.Steps[len(a.run.Steps)-1]
	if a.Host != "" {
		// A dynamic inventory may hold any host.
		if world.dynamic && !world.Knows(a.Host, last) {
			world.hosts.Join(a.Host)
			*world.World = *world.renewed()
		}
		if world.Knows(a.Host, last) {
			return []string{a.Host}
		}
		return nil
	}
	var hosts []string
	seen := map[string]bool{}
	for _, step := range steps {
		for _, host := range world.HostsOf(step.Play) {
			if !seen[host] {
				seen[host] = true
				hosts = append(hosts, host)
			}
		}
	}
	if len(hosts) == 0 && len(world.Hosts(last)) == 0 {
		a.assume("the inventory names no host, so the answer is for localhost")
		return []string{"localhost"}
	}
	return hosts
}

func (a *asker) assume(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(a.Assumed, text) {
		a.Assumed = append(a.Assumed, text)
	}
}

// answerAbout answers for the steps at which the host may be: a task can run more than once.
func (a *asker) answerAbout(world *vars.World, ref, host string, steps []*plan.Step) (*Answer, error) {
	where := func(keep func(*plan.Step) bool) []*plan.Step {
		return slices.DeleteFunc(slices.Clone(steps), func(step *plan.Step) bool { return !keep(step) })
	}
	var note string
	inPlay := where(func(step *plan.Step) bool { return slices.Contains(world.HostsOf(step.Play), host) })
	if len(inPlay) == 0 {
		if inPlay = steps; a.Playbook != "" {
			note = "no play that is asked about runs on " + host
		}
	}
	steps = inPlay
	if a.Task == "" {
		return answerAtEnd(world, ref, host, steps, note)
	}
	if running := where(func(step *plan.Step) bool { return !world.At(host, step).Runs().Never() }); len(running) > 0 {
		steps = running
	} else {
		steps, note = steps[:1], cmp.Or(note, "the task does not run on "+host+": "+world.At(host, steps[0]).Runs().Why)
	}
	var first *Answer
	for _, step := range steps {
		answer, err := answerIn(world, world.At(host, step), ref)
		if err != nil {
			return nil, err
		}
		first = cmp.Or(first, answer)
		if first.outcome() != answer.outcome() {
			other := answer.Shown()
			if a.hidesValues {
				other = "another value"
			}
			first.doubt(fmt.Sprintf("the task runs %d times, and %s it has %s", len(steps), reachedBy(step), other))
			break
		}
	}
	first.Note = note
	return first, nil
}

// answerAtEnd answers for the end of the last play in which there is a value.
func answerAtEnd(world *vars.World, ref, host string, ends []*plan.Step, note string) (*Answer, error) {
	var last *Answer
	for _, end := range slices.Backward(ends) {
		answer, err := answerIn(world, world.At(host, end), ref)
		if err != nil {
			return nil, err
		}
		answer.Note = note
		if len(ends) > 1 && note == "" {
			answer.Note = fmt.Sprintf(
				"this is at the end of the play at %s:%d; --task asks about another place",
				end.Play.Book.File.Path,
				end.Play.Node.Line,
			)
		}
		last = cmp.Or(last, answer)
		if answer.Winner != nil || !answer.Undefined {
			return answer, nil
		}
	}
	return last, nil
}

func reachedBy(step *plan.Step) string {
	var places []string
	for at := range step.Lineage() {
		if at.Task.File.Path != "" && at.Task.Module != ansible.BlockModule {
			places = append(places, fmt.Sprintf("%s:%d", at.Task.File.Path, at.Task.Node.Line))
		}
	}
	return "at " + strings.Join(places, " from ")
}
