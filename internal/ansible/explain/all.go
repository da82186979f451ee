package explain

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/source"
)

// Variables holds an answer for each variable of one host.
type Variables struct {
	Variables map[string]*Answer `json:"variables"`
	// Incomplete says why the host may have other variables too.
	Incomplete []string `json:"incomplete,omitempty"`

	// Assumed says what was chosen for lack of a flag.
	Assumed  []string       `json:"-"`
	Problems []source.Error `json:"-"`
}

// AskForAll answers for every variable that the project, the command line or the given facts define for the
// question's host. Its Ref is not used. As no value was asked for by name, every secret is masked.
func AskForAll(q Question) (*Variables, error) {
	project, err := q.openProject()
	if err != nil {
		return nil, err
	}
	a := &asker{Question: q, project: project, showsFacts: true, hidesValues: !q.ShowSecrets}
	all := &Variables{Variables: map[string]*Answer{}}
	err = a.askForAll(all)
	all.Assumed = a.Assumed
	all.Problems = slices.Clone(project.Problems()) // before the search for secrets reads the other playbooks
	if err == nil && !q.ShowSecrets {
		maskAll(all.Variables, a.secretNames())
	}
	return all, err
}

func (a *asker) askForAll(all *Variables) error {
	steps, worlds, err := a.choosePlace()
	if err != nil {
		return err
	}
	var known []string
	var having []namedWorld
	for _, world := range worlds {
		known = append(known, world.Hosts(a.run.Steps[len(a.run.Steps)-1])...)
		if a.Host != "" && len(a.hostsIn(world, steps)) > 0 {
			having = append(having, world)
		}
	}
	switch {
	case a.Host == "":
		return missingHost(known)
	case len(having) == 0:
		return notFound("the inventory has no host", a.Host, known)
	case a.inventoryAlone:
		a.assume("only the inventory is read without --playbook")
	}
	for i, world := range having {
		answers, err := a.allIn(world, steps, all)
		if err != nil {
			return err
		}
		if i == 0 {
			all.Variables = answers
		} else {
			all.compareWith(answers, world.name)
		}
	}
	return nil
}

func missingHost(known []string) error {
	const shown = 5
	message := "--all needs --host"
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	if len(known) > 0 {
		message += ", such as " + strings.Join(known[:min(len(known), shown)], ", ")
	}
	return errors.New(message)
}

// compareWith doubts the answers that are others in another inventory with the same host.
func (all *Variables) compareWith(others map[string]*Answer, inventory string) {
	for name, answer := range all.Variables {
		if other := others[name]; other == nil || other.outcome() != answer.outcome() {
			answer.doubt(inventory + " gives another answer; choose an inventory with -i")
		}
	}
	for name := range others {
		if all.Variables[name] == nil {
			all.lacks(inventory + " gives the host other variables; choose an inventory with -i")
		}
	}
}

func (all *Variables) lacks(reason string) {
	if !slices.Contains(all.Incomplete, reason) {
		all.Incomplete = append(all.Incomplete, reason)
	}
}

// unlikelyName has as candidates only the sources that may define anything.
const unlikelyName = "other_variables_of_the_host"

func (a *asker) allIn(world namedWorld, steps []*plan.Step, all *Variables) (map[string]*Answer, error) {
	for _, step := range steps {
		if err := world.Overrun(step.Play); err != nil {
			return nil, err
		}
	}
	inPlay := slices.DeleteFunc(slices.Clone(steps), func(step *plan.Step) bool {
		return !slices.Contains(world.HostsOf(step.Play), a.Host)
	})
	if len(inPlay) > 0 {
		steps = inPlay
	}
	answers := map[string]*Answer{}
	for _, step := range slices.Backward(steps) {
		at := world.At(a.Host, step)
		for candidate := range at.Candidates(unlikelyName) {
			if candidate.Guess && !candidate.Never() {
				all.lacks(strings.ReplaceAll(candidate.Why, unlikelyName, "any name"))
			}
		}
		for _, name := range at.Names() {
			if answers[name] != nil || !a.isGiven(at, name) {
				continue
			}
			answer, err := a.answerAbout(world.World, name, a.Host, steps)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			answer.Hosts = []string{a.Host}
			answers[name] = answer
		}
	}
	if len(inPlay) == 0 && a.Playbook != "" {
		a.assume("%s is in the plays that are asked about, though none of them runs on it", a.Host)
	}
	return answers, nil
}

// isGiven reports whether something other than Ansible itself may define a name.
func (a *asker) isGiven(at *vars.Context, name string) bool {
	for candidate := range at.Candidates(name) {
		isWritten := candidate.File.Path != "" || candidate.Level == vars.ExtraVars ||
			candidate.Level == vars.Fact && candidate.Value != nil
		if isWritten && !candidate.Guess && !candidate.Never() && !candidate.Enclosed() {
			return true
		}
	}
	return false
}
