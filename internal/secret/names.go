// Package secret tells which committed values may not be shown. A value is a secret by its name, by its shape, or by
// its use: under no_log in Ansible, or as Sensitive in Hiera.
package secret

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// Masked is shown in place of a secret.
const Masked = "(masked)"

var defaultPatterns = []string{
	"*password*", "*passwd*", "*passphrase*", "*_pass", "*_pwd", "*_pw", "*token*", "*secret*", "*credential*",
	"*_key", "*apikey*", "*privatekey*", "vault_*",
}

// Names knows the names whose values are secrets. It is safe for concurrent use.
type Names struct {
	patterns []namePattern
	used     map[string]bool
	verdicts *verdicts
}

// verdicts remembers the verdict on each name.
type verdicts struct {
	mu     sync.RWMutex
	byName map[string]verdict
}

// A verdict is what the last pattern that matches a name says.
type verdict int

const (
	unmatched verdict = iota
	covered
	lifted
)

// A namePattern is a glob for names as [folded] gives them.
type namePattern struct {
	glob string
	// core is a text that every match holds. Looking for it is far cheaper than the match.
	core    string
	verdict verdict
}

func newNamePattern(written string) namePattern {
	glob, lifts := strings.CutPrefix(folded(written), "!")
	pattern := namePattern{glob: glob, verdict: covered}
	if lifts {
		pattern.verdict = lifted
	}
	if core := strings.Trim(glob, "*"); !strings.ContainsAny(core, `*?[\`) {
		pattern.core = core
	}
	return pattern
}

func (p namePattern) matches(name string) bool {
	if !strings.Contains(name, p.core) {
		return false
	}
	matched, _ := path.Match(p.glob, name) // the settings have checked the pattern
	return matched
}

// NewNames adds the patterns of the setting golden.mask to the usual ones. One that starts with ! lifts a mask.
func NewNames(patterns []string) *Names {
	n := &Names{used: map[string]bool{}, verdicts: &verdicts{byName: map[string]verdict{}}}
	for _, pattern := range slices.Concat(defaultPatterns, patterns) {
		n.patterns = append(n.patterns, newNamePattern(pattern))
	}
	return n
}

// With also covers some variables or Hiera keys that are secrets by their use, unless a pattern lifts them.
func (n *Names) With(used []string) *Names {
	wider := &Names{patterns: n.patterns, used: maps.Clone(n.used), verdicts: n.verdicts}
	for _, name := range used {
		wider.used[name] = true
	}
	return wider
}

var (
	separators = strings.NewReplacer("-", "_", ".", "_", "/", "_")
	camelHump  = lazy.Regexp(`([a-z0-9])([A-Z])`)
)

func folded(name string) string { return separators.Replace(strings.ToLower(name)) }

func (n *Names) verdictOn(name string) verdict {
	n.verdicts.mu.RLock()
	result, known := n.verdicts.byName[name]
	n.verdicts.mu.RUnlock()
	if !known {
		result = n.match(name)
		n.verdicts.mu.Lock()
		n.verdicts.byName[name] = result
		n.verdicts.mu.Unlock()
	}
	return result
}

func (n *Names) match(name string) verdict {
	forms := append(make([]string, 0, 3), folded(name))
	if at := strings.LastIndexByte(name, ':'); at >= 0 {
		forms = append(forms, folded(name[at+1:]))
	}
	if name != strings.ToLower(name) {
		forms = append(forms, folded(camelHump().ReplaceAllString(name, "${1}_$2")))
	}
	result := unmatched
	for _, pattern := range n.patterns {
		if slices.ContainsFunc(forms, pattern.matches) {
			result = pattern.verdict
		}
	}
	return result
}

// Covers reports whether the value of a variable, parameter or Hiera key is a secret.
func (n *Names) Covers(name string) bool {
	result := n.verdictOn(name)
	return result == covered || result == unmatched && n.used[name]
}

// Mentioned reports whether a text has a covered name in it, with or without dashes.
func (n *Names) Mentioned(text string) bool {
	for dashed := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '-' && !isWordCharacter(r) }) {
		dashed = strings.Trim(dashed, "-")
		if n.Covers(dashed) {
			return true
		}
		if strings.Contains(dashed, "-") && slices.ContainsFunc(strings.Split(dashed, "-"), n.Covers) {
			return true
		}
	}
	return false
}

func isWordCharacter(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// namingKeys are those that name the value beside them, as in {name: DB_PASSWORD, value: x}.
var (
	namingKeys = []string{"name", "key", "varname", "option"}
	namedKeys  = []string{"value", "default", "enum"}
)

// CoversEntry reports whether an entry of a mapping within a value is a secret. sibling gives the text under another
// of its keys. Only patterns count here: a key is not the variable of the same name.
func (n *Names) CoversEntry(key string, sibling func(key string) string) bool {
	if n.verdictOn(key) == covered {
		return true
	}
	return slices.Contains(namedKeys, key) &&
		slices.ContainsFunc(namingKeys, func(naming string) bool { return n.verdictOn(sibling(naming)) == covered })
}

// CoversIn is [Names.CoversEntry] for a mapping as it is written.
func (n *Names) CoversIn(mapping *yaml.Node, key string) bool {
	return n.CoversEntry(key, func(other string) string { return source.Text(source.Get(mapping, other)) })
}

// Within reports whether a value, as it is written, has a covered key at any depth.
func (n *Names) Within(value *yaml.Node) bool {
	for key, inner := range source.Pairs(value) {
		if n.CoversIn(value, key.Value) || n.Within(inner) {
			return true
		}
	}
	return slices.ContainsFunc(source.Items(value), n.Within)
}
