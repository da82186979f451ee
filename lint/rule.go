package lint

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/nearest"
)

// A Rule is one kind of finding.
type Rule struct {
	Name, Summary string
	// Doc is Markdown.
	Doc string
	// Severity is its level where the settings give none. A rule may make its lesser findings notes.
	Severity Severity
	// Example is a txtar archive of files in which it finds something.
	Example string

	run func(*pass)
}

// Rules lists the rules.
func Rules() []Rule {
	return slices.Concat([]Rule{
		syntaxRule, operatorPrecedence, variablePrecedence, topLevelFact, undefinedVariable,
		nonBooleanConditional, templatedConditional, nestedTemplate, varsDictionary, playHosts, boolCoercion, fromYAMLOfData,
		rangeAsValue, deprecatedTaskForm, deprecatedSetting, hostvarsProxy,
		argoUnknownVariable, argoWhenType, scriptInjection, whitespaceSetting,
	}, helmRules, hieraRules, []Rule{legacySyntax})
}

// RuleNamed finds a rule. The error names the nearest.
func RuleNamed(name string) (Rule, error) {
	var names []string
	for _, rule := range Rules() {
		if names = append(names, rule.Name); rule.Name == name {
			return rule, nil
		}
	}
	if near, ok := nearest.Name(name, names); ok {
		return Rule{}, fmt.Errorf("there is no rule %q; did you mean %s?", name, near)
	}
	return Rule{}, fmt.Errorf("there is no rule %q; choose from %s", name, strings.Join(names, ", "))
}

func checkNames(names []string) error {
	for _, name := range names {
		if _, err := RuleNamed(name); err != nil {
			return err
		}
	}
	return nil
}

// A pass is one rule's view of a run.
type pass struct {
	*survey
	found []diagnostic
	// aside holds the passes that the rule has left to run beside the later rules.
	aside   []*pass
	running *sync.WaitGroup
}

// meanwhile runs a costly part of a rule beside the later rules. It must ask the project for nothing that is loaded on demand.
func (p *pass) meanwhile(run func(*pass)) {
	own := &pass{survey: p.survey}
	p.aside = append(p.aside, own)
	p.running.Go(func() { run(own) })
}

// all lists the diagnostics, once the passes aside have ended.
func (p *pass) all() []diagnostic {
	found := p.found
	for _, own := range p.aside {
		found = append(found, own.found...)
	}
	return found
}

// A diagnostic is a finding as a rule gives it.
type diagnostic struct {
	place
	message, advice string
	// minor makes it a note.
	minor   bool
	fix     *fix
	related []related
}

type related struct {
	place
	message string
}

func (p *pass) report(d diagnostic) {
	d.related = slices.DeleteFunc(d.related, func(r related) bool { return r.file == nil || r.file.Path == "" })
	p.found = append(p.found, d)
}

// doc lets a rule's text be a raw string, in which ´ stands for a backquote.
func doc(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "´", "`") }
