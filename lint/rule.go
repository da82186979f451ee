package lint

import (
	"fmt"
	"slices"
	"strings"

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
		syntaxRule,
		operatorPrecedence,
		variablePrecedence,
		topLevelFact,
		undefinedVariable,
		nonBooleanConditional,
		templatedConditional,
		nestedTemplate,
		varsDictionary,
		playHosts,
		boolCoercion,
		fromYAMLOfData,
		rangeAsValue,
		deprecatedTaskForm,
		deprecatedSetting,
		hostvarsProxy,
		argoUnknownVariable,
		argoWhenType,
		scriptInjection,
		whitespaceSetting,
	}, helmRules, hieraRules, []Rule{legacySyntax})
}

// RuleNamed finds a rule. The error names the nearest.
func RuleNamed(name string) (Rule, error) {
	var names []string
	for _, rule := range Rules() {
		names = append(names, rule.Name)
		if rule.Name == name {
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

// doc lets a rule's text be a raw string, in which ´ stands for a backquote.
func doc(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "´", "`") }
