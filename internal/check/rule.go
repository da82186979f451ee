// Package check defines a lint rule, and what it is given and reports. It holds no rule and no host's logic.
//
// Each host has a [Loader], which supplies subjects to a [Session]: an Ansible project, a site of Argo's, an
// expression. A [Rule] names the type of subject that it needs with [On], and is run on each one.
package check

import "strings"

// A Rule is one kind of finding.
type Rule struct {
	Name    string
	Summary string
	// Doc is Markdown.
	Doc string
	// Severity is the rule's level where the settings give none.
	Severity Severity
	// Example is a txtar archive of files in which the rule finds something.
	Example string
	// Harm says in Markdown what goes wrong when the example runs.
	Harm string
	// Fixes is the effect of the rule's fixes. It must be set if they do more than respell.
	Fixes Effect
	// LocalFix is set if the fix rests on the text alone, and not on what the project around it defines.
	LocalFix bool
	// Unparsed is set if the rule marks text that does not parse, in which any part of a value may be a secret.
	Unparsed bool
	Run      Check
}

// A Severity says how much a finding matters.
type Severity string

// The severities, and the level of a rule that does not run.
const (
	Off     Severity = "off"
	Warning Severity = "warning"
	Error   Severity = "error"
)

// A Check is the work of a rule. It picks what it needs from the subjects that the hosts have supplied.
type Check func(p *Pass, subjects []any)

// On makes a check that runs on each subject of the type T, which may be an interface that several hosts implement.
func On[T any](run func(*Pass, T)) Check {
	return func(p *Pass, subjects []any) {
		for _, subject := range subjects {
			if needed, ok := subject.(T); ok {
				run(p, needed)
			}
		}
	}
}

// InBackground is [On] for a check that [Pass.Go] may run.
func InBackground[T any](run func(*Pass, T)) Check {
	return On(func(p *Pass, subject T) { p.Go(func(p *Pass) { run(p, subject) }) })
}

// All makes one check of several, for a rule that needs more than one type of subject.
func All(checks ...Check) Check {
	return func(p *Pass, subjects []any) {
		for _, run := range checks {
			run(p, subjects)
		}
	}
}

// Doc lets a rule's text be a raw string, in which ´ stands for a backquote.
func Doc(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "´", "`") }
