package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/secret"
)

// askHost gives one answer, or several if the host comes to the place more than once in a play with other values.
func (e *Explainer) askHost(world *vars.World, host string, place Place) ([]*Answer, error) {
	var answers []*Answer
	for _, step := range place.Steps[:min(len(place.Steps), place.timesInPlay)] {
		at := world.At(host, step)
		if place.InHostvars {
			at = at.InHostvars()
		}
		answer, err := e.maskedAnswerIn(world, at, place)
		if err != nil {
			return nil, err
		}
		answers = append(answers, answer)
	}
	if differ(answers) {
		skipped := func(a *Answer) bool { return world.At(host, a.at.Step).Runs().Never() }
		if running := slices.DeleteFunc(slices.Clone(answers), skipped); len(running) > 0 {
			answers = running
		}
	}
	doubts := slices.Clone(place.Doubts)
	if differ(answers) {
		doubts = append(doubts, "the play comes here more than once, with other values")
	}
	if times := len(place.Steps); times > place.timesInPlay {
		doubts = append(
			doubts,
			fmt.Sprintf("the play comes here %d times, of which %d were asked", times, place.timesInPlay),
		)
	}
	for _, answer := range answers {
		for _, reason := range doubts {
			answer.doubt(reason)
		}
	}
	return answers, nil
}

// differ goes by the values as they are, since all masked ones look alike.
func differ(answers []*Answer) bool {
	return slices.ContainsFunc(answers[1:], func(a *Answer) bool {
		return a.Certain != answers[0].Certain ||
			a.trace != answers[0].trace && Value{a.trace.Value}.String() != Value{answers[0].trace.Value}.String() ||
			a.Shown() != answers[0].Shown()
	})
}

// An answerKey holds all that an answer depends on, besides what it asks of its context.
type answerKey struct {
	ref string
	// wording is what only the reasons why definitions lose depend on.
	wording string
}

type answerOrError struct {
	answer *Answer
	err    error
}

// maskedAnswerIn works an answer out once for all the hosts, steps and playbooks that have the same definitions.
func (e *Explainer) maskedAnswerIn(world *vars.World, at *vars.Context, place Place) (*Answer, error) {
	var wording strings.Builder
	for candidate := range at.Candidates(place.Name) {
		if candidate.Via != nil {
			fmt.Fprintln(&wording, candidate.Via.Role.Name)
		}
		if group := at.Group(candidate.Owner); group != nil && candidate.Level.OfGroup() {
			fmt.Fprintf(&wording, "%p\n", group)
		}
	}
	shared := vars.Remember(at, answerKey{place.Ref, wording.String()}, func() answerOrError {
		answer, err := answerIn(world, at, place.Ref)
		if err == nil {
			e.mask(answer, place.Ref)
		}
		return answerOrError{answer, err}
	})
	if shared.err != nil {
		return nil, shared.err
	}
	own := *shared.answer
	own.at = at
	own.Others = slices.Clip(own.Others)
	own.DependsOn = slices.Clip(own.DependsOn)
	return &own, nil
}

// mask masks an answer's own value too, and drops its inputs.
func (e *Explainer) mask(answer *Answer, ref string) {
	fromSecretItem := newLoopJudge(answer.at, e.secrets()).inTrace(answer.trace)
	isScoped := !plainName().MatchString(ref)
	bareTag := "{{ " + answer.trace.Name + " }}"
	if !isScoped {
		ref = bareTag
	}
	printed := answer.at.RenderText(ref, e.secrets())
	// The inputs may be huge. They are searched for secrets only if the value or a reason may show one.
	mayQuote := func(reason string) bool { return strings.ContainsAny(reason, `"'`) }
	if answer.Error == "" && !slices.ContainsFunc(answer.DependsOn, mayQuote) {
		answer.Inputs = nil
	}
	if printed.Certain() && printed.Masked() == printed.Text() {
		alone := *answer.trace
		alone.Inputs = nil
		answer.trace = &alone
	}
	maskAll(map[string]*Answer{ref: answer}, e.secrets())
	answer.Inputs = nil
	if fromSecretItem {
		answer.hideReasons()
		if !answer.Unresolved && !isHarmless(answer.Value.any) {
			answer.Value = Value{secret.Masked}
		}
	}
	// That went by the bare name, and a scope may lead to another definition.
	if isScoped && !isHarmless(answer.Value.any) && printed.Masked() != printed.Text() &&
		printed.Masked() != answer.at.RenderText(bareTag, e.secrets()).Masked() {
		answer.Value = Value{secret.Masked}
	}
}
