package capture

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

var defaultMask = []string{"*password*", "*passwd*", "*passphrase*", "*_pass", "*_pwd", "*token*", "*secret*", "*credential*", "*_key", "*apikey*", "*privatekey*"}

// A mask knows the names whose values may not be copied.
type mask struct {
	patterns []string
	decided  map[string]bool
}

func newMask(patterns []string) *mask {
	m := &mask{decided: map[string]bool{}}
	for _, pattern := range slices.Concat(defaultMask, patterns) {
		m.patterns = append(m.patterns, folded(pattern))
	}
	return m
}

var (
	separators = strings.NewReplacer("-", "_", ".", "_", "/", "_")
	camelHump  = lazy.Regexp(`([a-z0-9])([A-Z])`)
)

func folded(name string) string { return separators.Replace(strings.ToLower(name)) }

// covers reports whether a name is masked. The last pattern that matches decides.
func (m *mask) covers(name string) bool {
	masked, ok := m.decided[name]
	if ok {
		return masked
	}
	forms := []string{folded(name), folded(camelHump().ReplaceAllString(name, "${1}_$2")), folded(name[strings.LastIndex(name, ":")+1:])}
	for _, pattern := range m.patterns {
		pattern, lifted := strings.CutPrefix(pattern, "!")
		if slices.ContainsFunc(forms, func(form string) bool { matched, _ := path.Match(pattern, form); return matched }) {
			masked = !lifted
		}
	}
	m.decided[name] = masked
	return masked
}

var (
	word       = lazy.Regexp(`\w+`)
	dashedWord = lazy.Regexp(`\w+(-\w+)+`)
)

// mentioned reports whether a text has a masked name in it.
func (m *mask) mentioned(text string) bool {
	return slices.ContainsFunc(word().FindAllString(text, -1), m.covers) || strings.Contains(text, "-") && slices.ContainsFunc(dashedWord().FindAllString(text, -1), m.covers)
}

// namingKeys are those that name the value beside them, as in {name: DB_PASSWORD, value: x}.
var (
	namingKeys = []string{"name", "key", "varname", "option"}
	namedKeys  = []string{"value", "default", "enum"}
)

// coversEntry reports whether an entry of a mapping is masked. sibling gives the text under another of its keys.
func (m *mask) coversEntry(key string, sibling func(key string) string) bool {
	return m.covers(key) || slices.Contains(namedKeys, key) && slices.ContainsFunc(namingKeys, func(naming string) bool { return m.covers(sibling(naming)) })
}

func (m *mask) coversIn(mapping *yaml.Node, key string) bool {
	return m.coversEntry(key, func(other string) string { return source.Text(source.Get(mapping, other)) })
}

// within reports whether a value, as it is written, has a masked key at any depth.
func (m *mask) within(n *yaml.Node) bool {
	for key, value := range source.Pairs(n) {
		if m.coversIn(n, key.Value) || m.within(value) {
			return true
		}
	}
	return slices.ContainsFunc(source.Items(n), m.within)
}
