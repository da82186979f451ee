package argo

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// sameMeaning returns an error if Argo would read a changed scalar differently.
func sameMeaning(old, now node) error {
	switch {
	case old.key == "when" && isOneExprTag(now.Value):
		var n tally
		return n.compareOnSamples(old.Value, now.Value, rand.New(rand.NewPCG(*seed, 0)), samplesPerCondition*3)
	case becameExpression(old, now):
		return sameText(old.Value, "{{="+now.Value+"}}")
	default:
		return sameText(old.Value, now.Value)
	}
}

// becameExpression recognises `valueFrom: {parameter: "{{a.b}}"}` rewritten to `{expression: a.b}`.
func becameExpression(old, now node) bool {
	return old.key == "parameter" && now.key == "expression"
}

// aliases are variables with children, and the child under which the controller repeats the value.
var aliases = map[string]string{
	"workflow.creationTimestamp": "RFC3339",
	"workflow.parameters":        "json",
	"workflow.labels":            "json",
	"workflow.annotations":       "json",
}

// substitutionPasses is enough for a tag whose name holds another tag.
const substitutionPasses = 3

// sameText fills in both texts with made-up values of the variables that the old one names.
func sameText(before, after string) error {
	// An expression that was already there may read the clock or draw a random number.
	for i, tag := range tagPattern.FindAllString(before, -1) {
		if isExprTag(tag) && strings.Count(before, tag) == strings.Count(after, tag) {
			mask := fmt.Sprintf("(expression %d)", i)
			before = strings.ReplaceAll(before, tag, mask)
			after = strings.ReplaceAll(after, tag, mask)
		}
	}
	for _, format := range []string{"Value%d", "0%d.0", " <a href=\"%d\">&\\ it's\né "} {
		vars := variables{}
		want, got := before, after
		var err error
		for range substitutionPasses {
			inventValues(want, format, vars)
			if want, err = fill(want, vars, true); err != nil {
				return fmt.Errorf("%q was changed, though Argo cannot read it: %w", before, err)
			}
		}
		for range substitutionPasses {
			if got, err = fill(got, vars, true); err != nil {
				return fmt.Errorf("%q became %q, which fails: %w", before, after, err)
			}
		}
		if got != want {
			return fmt.Errorf("%q became %q\nand gives %q\nin place of %q", before, after, got, want)
		}
	}
	return nil
}

func inventValues(text, format string, vars variables) {
	names, _ := simpleTags(text)
	// A tag inside another's name gives part of that name, so its value must be a word.
	for _, match := range tagPattern.FindAllStringSubmatch(text, -1) {
		if at := strings.LastIndex(match[1], "{{"); at > 0 && argoName.MatchString(match[1][at+2:]) {
			if inner := match[1][at+2:]; vars[inner] == "" {
				vars[inner] = fmt.Sprintf("key%d", len(vars))
			}
		}
	}
	for _, name := range names {
		if vars[name] != "" || strings.Contains(name, "{{") {
			continue
		}
		value := fmt.Sprintf(format, len(vars))
		vars[name] = value
		for parent, child := range aliases {
			if name == parent || name == parent+"."+child {
				vars[parent], vars[parent+"."+child] = value, value
			}
		}
	}
}
