package hiera

import (
	"strings"

	"github.com/varmigrate/varmigrate/internal/varfile"
)

// readFacts reads what facter or puppet facts prints, or what a server caches.
func readFacts(file *varfile.File) (*Value, error) {
	facts, err := (&decoder{file: file, facts: true}).decode()
	if err != nil {
		return nil, err
	}
	if facts.Kind != Hash {
		return nil, file.ErrorAt(
			facts.Node,
			"facts must be a hash, as facter --json or facter --yaml prints them, and this is "+facts.Kind.String(),
		)
	}
	if values, name := facts.Get("values"), facts.Get("name"); values != nil && values.Kind == Hash && name != nil {
		facts = values
		if facts.Get("clientcert") == nil {
			tableOf(facts).set(NewString("clientcert"), name)
		}
	}
	return facts, nil
}

// FactName gives a variable's name without the ways of saying that it is a fact: ::facts.os.name is os.name.
func FactName(variable string) string {
	return strings.TrimPrefix(strings.TrimPrefix(variable, "::"), "facts.")
}
