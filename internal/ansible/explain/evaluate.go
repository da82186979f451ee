package explain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var plainName = lazy.Regexp(`^[\pL_][\pL\d_-]*$`)

// answerIn evaluates a name, a path below a name, or a text with tags.
func answerIn(world *vars.World, at *vars.Context, ref string) (*Answer, error) {
	if plainName().MatchString(ref) {
		return ofVariable(at, ref, nil), nil
	}
	if !ansible.Templated(ref) {
		marks := "{{ "
		if first, _, _ := strings.Cut(ref, "."); slices.Contains(scoped.Order, scoped.Scope(first)) {
			marks = "{{= "
		}
		ref = marks + ref + " }}"
	}
	template, err := world.Project.Template(ref)
	if err != nil {
		return nil, fmt.Errorf("%s does not parse: %w", ref, err)
	}
	var references []scoped.Reference
	tag, whole := scoped.WholeTag(template)
	if whole {
		references = world.Reader().InExpression(tag.X, tag.Expr)
	}
	if len(references) == 1 && references[0].Node == tag.X {
		return ofVariable(at, references[0].Name, references[0].Chain), nil
	}
	answer := newAnswer(at.Template(ref), ref)
	answer.at = at
	answer.ofPart = true
	// A path or a filter on one variable has that variable's definitions.
	if len(references) == 1 {
		root := ofVariable(at, references[0].Name, references[0].Chain)
		answer.Winner = root.Winner
		answer.Others = root.Others
	}
	answer.listDoubts()
	return answer, nil
}

func newAnswer(t *vars.Trace, written any) *Answer {
	answer := &Answer{
		trace:     t,
		Value:     Value{t.Value},
		Winner:    definitionOf(t.Winner),
		Others:    []Other{},
		DependsOn: t.Doubts,
		Inputs:    inputsOf(t, map[string]bool{}),
	}
	_, undefined := errors.AsType[*jinja.Undefined](t.Err)
	switch {
	case t.Unknown():
		answer.Value = Value{written}
		answer.Unresolved = true
		if !slices.Contains(answer.DependsOn, t.Err.Error()) {
			answer.DependsOn = append(answer.DependsOn, t.Err.Error())
		}
	case undefined:
		answer.Error = t.Err.Error()
		answer.Undefined = true
	case t.Err != nil:
		answer.Error = t.Err.Error()
	case len(answer.Inputs) > 0:
		answer.Written = Value{written}
	}
	answer.Certain = len(answer.DependsOn) == 0 && answer.Error == ""
	return answer
}

func ofVariable(at *vars.Context, name string, chain []scoped.Source) *Answer {
	t := at.Variable(name, chain)
	var written any
	if t.Winner != nil {
		written = t.Winner.Literal()
	}
	answer := newAnswer(t, written)
	answer.at = at
	answer.Undefined = answer.Undefined || t.Winner == nil
	seen := map[*varfile.Var]bool{}
	above := true
	settled := t.Winner != nil && t.Winner.Sure
	for candidate := range at.Ranked(name, chain, nil) {
		if t.Winner != nil && above && candidate.Holds {
			seen[candidate.Var] = true
			above = false
		}
		if !seen[candidate.Var] && (above || !candidate.Guess) &&
			(candidate.File.Path != "" || candidate.Level != vars.Fact && candidate.Level != vars.Connection) {
			other := Other{
				Definition: *definitionOf(&candidate),
				Value:      Value{candidate.Literal()},
				Why:        whyNot(at, candidate, t.Winner, above, chain != nil),
			}
			other.definition = &candidate
			other.MayWin = !candidate.Never() && (above || !settled)
			if other.MayWin && !above {
				other.Why = cmp.Or(candidate.Why, "it wins if the one above is not in force")
			}
			answer.Others = append(answer.Others, other)
			settled = settled || candidate.Always()
		}
		seen[candidate.Var] = true
	}
	answer.listDoubts()
	return answer
}

// inputsOf lists what a value was built from. The inputs of a variable are listed once.
func inputsOf(t *vars.Trace, listed map[string]bool) []Input {
	var inputs []Input
	for _, read := range t.Inputs {
		if slices.ContainsFunc(inputs, func(other Input) bool { return other.Name == read.Name }) ||
			read.Winner == nil && (read.Name == "lookup" || read.Name == "query" || read.Name == "q") {
			continue
		}
		input := Input{Name: read.Name, Winner: definitionOf(read.Winner), trace: read}
		if read.Err == nil && (read.Winner != nil || read.Value != nil) && read.Name != "hostvars" &&
			read.Name != "groups" {
			input.Known = jinja.Catch(func() { input.Value = Value{jinja.Snapshot(read.Value)} }) == nil
		}
		if !listed[read.Name] {
			listed[read.Name] = true
			input.Inputs = inputsOf(read, listed)
		}
		inputs = append(inputs, input)
	}
	return inputs
}

func definitionOf(c *vars.Candidate) *Definition {
	if c == nil {
		return nil
	}
	return &Definition{
		File:  c.File.Path,
		Line:  c.Line,
		Level: c.Level.String(),
		Scope: string(c.Level.Scope()),
		Owner: c.Owner,
	}
}
