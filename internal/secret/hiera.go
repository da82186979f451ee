package secret

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/hiera"
)

// SensitiveKeys lists the keys that lookup_options makes Sensitive for any node, and those that they interpolate.
func SensitiveKeys(project *hiera.Project) []string {
	var pending []string
	for _, f := range project.Defining(hiera.OptionsKey) {
		for name, options := range f.Data.Get(hiera.OptionsKey).Pairs() {
			switch {
			case !convertsToSensitive(options):
			case hiera.Entry{Name: name}.IsPattern():
				keys, _ := project.Matching(name.Text) // a faulty pattern matches none
				pending = append(pending, keys...)
			default:
				pending = append(pending, name.Text)
			}
		}
	}
	var found []string
	seen := map[string]bool{}
	for len(pending) > 0 {
		key := pending[0]
		pending = pending[1:]
		if seen[key] {
			continue
		}
		seen[key] = true
		found = append(found, key)
		for _, f := range project.Defining(hiera.QuoteKey(key)) {
			pending = append(pending, interpolatedKeys(f.Data.Get(key))...)
		}
	}
	return found
}

func convertsToSensitive(options *hiera.Value) bool {
	to := options.Get("convert_to")
	if to != nil && to.Kind == hiera.Array && len(to.Items) > 0 {
		to = to.Items[0]
	}
	return to != nil && strings.HasPrefix(to.Text, "Sensitive")
}

func interpolatedKeys(value *hiera.Value) []string {
	if value == nil {
		return nil
	}
	var keys []string
	value.Walk(func(_ string, part, _ *hiera.Value) {
		for _, tag := range hiera.Tags(part.Text) {
			if slices.Contains([]string{"lookup", "hiera", "alias"}, tag.Function) {
				keys = append(keys, rootKey(tag.Name))
			}
		}
	})
	return keys
}

// rootKey gives the first step of a dotted key.
func rootKey(key string) string {
	if key != "" && (key[0] == '"' || key[0] == '\'') {
		root, _, _ := strings.Cut(key[1:], key[:1])
		return root
	}
	root, _, _ := strings.Cut(key, ".")
	return root
}
