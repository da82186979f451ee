package lint

import (
	"fmt"
	"slices"
	"strings"

	ansiblerules "github.com/varmigrate/varmigrate/internal/ansible/rules"
	argorules "github.com/varmigrate/varmigrate/internal/argo/rules"
	"github.com/varmigrate/varmigrate/internal/check"
	helmrules "github.com/varmigrate/varmigrate/internal/helm/rules"
	hierarules "github.com/varmigrate/varmigrate/internal/hiera/rules"
	langrules "github.com/varmigrate/varmigrate/internal/lang/rules"
	"github.com/varmigrate/varmigrate/internal/nearest"
	saltrules "github.com/varmigrate/varmigrate/internal/salt/rules"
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
	// Harm says in Markdown what goes wrong when the example runs.
	Harm string

	// The struct has an unexported field, so that a field can be added without breaking a program.
	_ struct{}
}

// checks lists the rules of every host, in the order of the documentation.
var checks = slices.Concat(
	langrules.First,
	ansiblerules.Rules,
	argorules.Rules,
	saltrules.Rules,
	helmrules.Rules,
	hierarules.Rules,
	langrules.Last,
)

// newLoaders returns the hosts' loaders for one run. Ansible's is first, since the files of its projects are no other
// host's.
func newLoaders() []check.Loader {
	return []check.Loader{
		ansiblerules.NewLoader(),
		saltrules.Load,
		helmrules.Load,
		hierarules.Load,
		langrules.Load,
		argorules.Load,
	}
}

// Rules lists the rules.
func Rules() []Rule {
	rules := make([]Rule, len(checks))
	for i, rule := range checks {
		rules[i] = Rule{
			Name:     rule.Name,
			Summary:  rule.Summary,
			Doc:      rule.Doc,
			Severity: Severity(rule.Severity),
			Example:  rule.Example,
			Harm:     rule.Harm,
		}
	}
	return rules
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
