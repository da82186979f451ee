package explain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/secret"
)

// A masker hides the secrets and private values that an answer has beside the value that was asked for.
type masker struct {
	names  *secret.Names
	at     *vars.Context
	inputs map[*vars.Trace]maskedInput
	// hidden holds the texts that were masked, since an error may quote one.
	hidden []string
	// rendered is set if no value was asked for, so that all of render's masks apply.
	rendered *renderMasker
}

// A maskedInput is an input's value with its secrets masked.
type maskedInput struct {
	value         any
	whole, partly bool
}

func (a *asker) maskSecrets() {
	if !slices.ContainsFunc(a.Answers, func(answer *Answer) bool { return len(answer.Inputs)+len(answer.Others) > 0 }) {
		return
	}
	names := a.secretNames()
	for _, answer := range a.Answers {
		m := &masker{names: names, at: answer.at, inputs: map[*vars.Trace]maskedInput{}}
		m.maskAnswer(answer)
	}
}

func (a *asker) secretNames() *secret.Names {
	used := secret.NoLog(xref.Over(a.project, append(plan.Distinct(a.project), a.run)))
	return secret.NewNames(a.project.Settings.Golden.Mask).With(used)
}

func (m *masker) maskAnswer(a *Answer) {
	m.maskInputs(a.Inputs)
	for i, other := range a.Others {
		// One that may win may be the very value that was asked for.
		if other.definition != nil && (!other.MayWin || a.ofPart || m.rendered != nil) {
			a.Others[i].Value = Value{m.maskDefinition(other.definition, other.Value.any)}
		}
	}
	slices.SortFunc(m.hidden, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, text := range m.hidden {
		if len(text) > 3 {
			pairs = append(pairs, "'"+text+"'", secret.Masked, `"`+text+`"`, secret.Masked)
			a.Error = strings.ReplaceAll(a.Error, text, secret.Masked)
		}
	}
	quoted := strings.NewReplacer(pairs...)
	a.DependsOn = slices.Clone(a.DependsOn) // the model keeps its own
	for i, reason := range a.DependsOn {
		a.DependsOn[i] = m.names.MaskText(quoted.Replace(reason))
	}
	for i, other := range a.Others {
		a.Others[i].Why = m.names.MaskText(quoted.Replace(other.Why))
	}
}

func (m *masker) maskInputs(inputs []Input) {
	for i, input := range inputs {
		if masked := m.input(input.trace); input.Known {
			inputs[i].Value = Value{masked.value}
		}
		m.maskInputs(input.Inputs)
	}
}

var loneTag = lazy.Regexp(`^\{\{=?[\w. ]+\}\}$`)

// maskDefinition masks a value as it is written. A lone tag only names another variable.
func (m *masker) maskDefinition(definition *vars.Candidate, written any) any {
	text, _ := written.(string)
	switch {
	case definition.File.Private():
		return m.hide(written)
	case m.names.Covers(definition.Name) && !loneTag().MatchString(text):
		return m.hideUnlessHarmless(written)
	}
	return m.maskParts(written, nil, nil)
}

func (m *masker) input(t *vars.Trace) maskedInput {
	if known, ok := m.inputs[t]; ok {
		return known
	}
	var value, written any
	if t.Err == nil && t.Name != "hostvars" && t.Name != "groups" {
		_ = jinja.Catch(func() { value = jinja.Snapshot(t.Value) }) // the input is then shown without a value
	}
	if t.Winner != nil {
		written = t.Winner.Literal()
	}
	var result maskedInput
	switch {
	case m.isPrivate(t):
		result = maskedInput{value: m.hide(value), whole: true}
	case m.names.Covers(t.Name) || newLoopJudge(m.at, m.names).isSecretItem(t):
		result = maskedInput{value: m.hideUnlessHarmless(value), whole: !isHarmless(value)}
	default:
		result.value = m.maskParts(value, written, t.Inputs)
		if m.rendered != nil {
			result.value = m.rendered.maskVariable(m.at, t, result.value)
		}
		result.whole = Value{result.value}.String() == Value{secret.Masked}.String()
		result.partly = Value{result.value}.String() != Value{value}.String()
	}
	m.inputs[t] = result
	return result
}

// isPrivate also looks at the definitions that hash_behaviour merges into the winner.
func (m *masker) isPrivate(t *vars.Trace) bool {
	if t.Winner == nil {
		return false
	}
	if _, isMapping := t.Value.(*jinja.Mapping); isMapping && m.at.Merges(*t.Winner) {
		for candidate := range m.at.Ranked(t.Name, nil, nil) {
			if !candidate.Guess && candidate.File.Private() {
				return true
			}
		}
	}
	return t.Winner.File.Private()
}

// maskParts masks the parts of a value that have a secret's key or shape, or whose written form reads a secret.
func (m *masker) maskParts(value, written any, inputs []*vars.Trace) any {
	if text, ok := written.(string); ok && ansible.Templated(text) && m.readsSecret(text, inputs) {
		return m.hideUnlessHarmless(value)
	}
	switch value := value.(type) {
	case string:
		return m.names.MaskText(value)
	case *jinja.List:
		masked := jinja.NewList()
		for i, item := range value.Items {
			part := written
			if list, ok := written.(*jinja.List); ok && i < len(list.Items) {
				part = list.Items[i]
			}
			masked.Items = append(masked.Items, m.maskParts(item, part, inputs))
		}
		return masked
	case *jinja.Mapping:
		return m.maskMembers(value, written, inputs)
	}
	return value
}

func (m *masker) maskMembers(value *jinja.Mapping, written any, inputs []*vars.Trace) *jinja.Mapping {
	sibling := func(key string) string {
		other, _ := value.Get(key)
		text, _ := other.(string)
		return text
	}
	masked := jinja.NewMapping()
	for key, member := range value.All() {
		if m.names.CoversEntry(jinja.Str(key), sibling) {
			masked.Set(key, m.hideUnlessHarmless(member))
			continue
		}
		var part any
		if mapping, ok := written.(*jinja.Mapping); ok {
			if part, ok = mapping.Get(key); !ok && m.anySecret(inputs) { // it was merged in, and may read any of them
				member = m.hideUnlessHarmless(member)
			}
		}
		masked.Set(key, m.maskParts(member, part, inputs))
	}
	return masked
}

// readsSecret reports whether a text reads a secret, or a value with one in it other than by a path to an open part.
func (m *masker) readsSecret(text string, inputs []*vars.Trace) bool {
	computesNames := strings.Contains(text, "vars")
	for _, read := range inputs {
		masked := m.input(read)
		if !masked.whole && !masked.partly {
			continue
		}
		paths := regexp.MustCompile(`\b`+regexp.QuoteMeta(read.Name)+`\b((?:\.\w+)*)`).FindAllStringSubmatch(text, -1)
		if len(paths) == 0 && computesNames {
			return true
		}
		for _, path := range paths {
			if masked.whole || strings.Contains(Value{partAt(masked.value, path[1])}.String(), secret.Masked) {
				return true
			}
		}
	}
	return false
}

func (m *masker) anySecret(inputs []*vars.Trace) bool {
	return slices.ContainsFunc(inputs, func(read *vars.Trace) bool { return m.input(read).whole || m.input(read).partly })
}

// partAt follows a path such as .db.port as far as it leads.
func partAt(value any, path string) any {
	for _, key := range strings.Split(path, ".")[1:] {
		mapping, ok := value.(*jinja.Mapping)
		if !ok || !mapping.Has(key) {
			break
		}
		value, _ = mapping.Get(key)
	}
	return value
}

func isHarmless(value any) bool {
	return slices.Contains([]string{"null", "true", "false", `""`, "[]", "{}"}, Value{value}.String())
}

func (m *masker) hideUnlessHarmless(value any) any {
	if isHarmless(value) {
		return value
	}
	return m.hide(value)
}

// hide leaves what says that a value is vaulted, since that tells more.
func (m *masker) hide(value any) any {
	switch value := value.(type) {
	case nil:
		return nil
	case string:
		if value == "(vaulted)" {
			return value
		}
		m.hidden = append(m.hidden, value)
	case *jinja.List:
		for _, item := range value.Items {
			m.hide(item)
		}
	case *jinja.Mapping:
		for _, member := range value.All() {
			m.hide(member)
		}
	}
	return secret.Masked
}
