package golden

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/golden/store"
)

// withoutNewlyKnown leaves out the variables that a snapshot of format 1 has as unknown, and that the same files still
// define. Its release evaluated and masked less, so a value that is known today, or masked whole, need not have
// changed. Their expressions are still compared.
func withoutNewlyKnown(before, now []store.Value) (old, current []store.Value) {
	type definition struct{ variable, file string }
	of := func(v store.Value) definition { return definition{store.Variable(v.Name), v.From} }
	type sighting struct{ name, text, hosts string }
	stillThere := map[sighting]bool{}
	defined := map[definition]bool{}
	for _, v := range now {
		stillThere[sighting{v.Name, v.Text, v.Hosts.Key()}] = true
		defined[of(v)] = true
	}
	newlyKnown := map[string]bool{}
	for _, v := range before {
		wasUnknown := v.Kind != store.Doubt && strings.Contains(v.Text, store.Unknown)
		if wasUnknown && defined[of(v)] && !stillThere[sighting{v.Name, v.Text, v.Hosts.Key()}] {
			newlyKnown[store.Variable(v.Name)] = true
		}
	}
	isNewlyKnown := func(v store.Value) bool { return newlyKnown[store.Variable(v.Name)] }
	return slices.DeleteFunc(before, isNewlyKnown), slices.DeleteFunc(slices.Clone(now), isNewlyKnown)
}
