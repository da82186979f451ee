package capture

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/secret"
)

// A longer text is stored as its start and a digest.
const (
	longestText = 4096
	shownOfLong = 60
)

// A leaf is a part of a value that is no mapping, or an empty one, or a masked one, whose keys may be secret too.
type leaf struct {
	// path is spelt to follow a variable's name.
	path   string
	keys   []string
	text   string
	secret bool
}

// isPlainKey reports whether a key needs no quotes in a name.
func isPlainKey(key string) bool {
	return key != "" && !strings.ContainsFunc(key, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != ':' && r != '-'
	})
}

func spellName(name string) string {
	if isPlainKey(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, "'") + `"`
}

// leaves takes a value apart, so that a change to one key of a large mapping is a change to one line.
func (m *mask) leaves(value any, above leaf, found []leaf) []leaf {
	mapping, ok := value.(*jinja.Mapping)
	if !ok || mapping.Len() == 0 || above.secret {
		above.text = spell(m.hideNested(value))
		above.secret = above.secret || m.assignsSecret(value)
		return append(found, above)
	}
	for key, member := range mapping.All() {
		name, isText := key.(string)
		below := leaf{
			path: above.path + "." + name,
			keys: append(above.keys[:len(above.keys):len(above.keys)], jinja.Str(key)),
		}
		if !isText || !isPlainKey(name) {
			below.path = above.path + "[" + spell(withoutKeyTags(key)) + "]"
		}
		below.secret = above.secret || m.coversMember(mapping, key)
		found = m.leaves(member, below, found)
	}
	return found
}

// assignsSecret reports whether a text, or one in a list, has a secret written into it, as in password=x.
func (m *mask) assignsSecret(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.ContainsAny(value, "=: >") && slices.ContainsFunc(m.Spans(value), func(span ast.Span) bool {
			part := strings.Trim(span.In(value), `"' …`)
			return part != "" && !strings.HasPrefix(part, "/") // a path only says where a secret is
		})
	case *jinja.List:
		return slices.ContainsFunc(value.Items, m.assignsSecret)
	case *jinja.Mapping:
		for key, member := range value.All() {
			if !m.coversMember(value, key) && m.assignsSecret(member) {
				return true
			}
		}
	}
	return false
}

// hidingKeys makes one masked leaf of those whose keys may be secret.
func hidingKeys(leaves []leaf, secret func(leaf) bool) (kept []leaf) {
	var hidden strings.Builder
	for _, l := range leaves {
		if l.path != "" && secret(l) {
			hidden.WriteString(l.path + l.text)
		} else {
			kept = append(kept, l)
		}
	}
	if hidden.Len() > 0 {
		kept = append(kept, leaf{text: hidden.String(), secret: true})
	}
	return kept
}

// withoutKeyTags leaves the tags out of a key. The model does not fill those in, and a migration respells them.
func withoutKeyTags(key any) any {
	if text, ok := key.(string); ok && strings.Contains(text, "{") {
		return anyTag().ReplaceAllLiteralString(text, "…")
	}
	return key
}

func (m *mask) coversMember(mapping *jinja.Mapping, key any) bool {
	return m.CoversEntry(jinja.Str(key), func(other string) string {
		sibling, _ := mapping.Get(other)
		text, _ := sibling.(string)
		return text
	})
}

// hideNested masks the keys of the mappings in a list.
func (m *mask) hideNested(value any) any {
	switch value := value.(type) {
	case *jinja.List:
		hidden := jinja.NewList()
		for _, item := range value.Items {
			hidden.Items = append(hidden.Items, m.hideNested(item))
		}
		return hidden
	case *jinja.Mapping:
		hidden := &jinja.Mapping{}
		for key, member := range value.All() {
			if m.coversMember(value, key) && !harmless(spell(member)) {
				member = store.Masked(jinja.Str(key), spell(member))
			}
			if hidden.Has(withoutKeyTags(key)) {
				hidden.Set(key, m.hideNested(member))
			} else {
				hidden.Set(withoutKeyTags(key), m.hideNested(member))
			}
		}
		return hidden
	}
	return value
}

var sealedText = lazy.Regexp(`^"(\((?:vaulted|encrypted) [0-9a-f]{12}\)|` + regexp.QuoteMeta(vars.Unresolved) + `)"$`)

// spell writes a value as JSON on one line of visible characters, none of which starts a placeholder.
func spell(value any) string {
	text, err := jinja.ToJSON(value)
	if err != nil {
		text = strconv.Quote(jinja.Repr(value))
	}
	if strings.HasPrefix(text, `"(`) {
		text = sealedText().ReplaceAllString(text, "$1")
	}
	if store.Printable(text) && !store.HasPlaceholder(text) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) && !store.HasPlaceholder(string(r)) {
			escaped.WriteRune(r)
		} else {
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return escaped.String()
}

// harmless reports whether a text may stand where a secret would. A digest of so few values would hide nothing.
func harmless(text string) bool {
	return text[0] == '(' || text == "true" || text == "false" || text == "null" || text == `""` || text == "[]" ||
		text == "{}"
}

// cell finishes a leaf of a variable. suffix follows the path in its name.
func (l leaf) cell(variable, suffix string, kind store.Kind, from string) store.Cell {
	cell := store.Cell{Name: variable + secret.MaskShapes(l.path) + suffix, Kind: kind, Text: l.text, From: from}
	switch {
	case l.secret && !harmless(l.text) || secret.Shaped(l.text):
		cell.Text = store.Masked(cell.Name, l.text)
	case len(l.text) > longestText:
		cell.Text = strings.ToValidUTF8(
			l.text[:shownOfLong],
			"",
		) + "… " + strings.Replace(
			store.Masked("", l.text),
			"masked",
			strconv.Itoa(len(l.text))+" bytes,",
			1,
		)
	}
	return cell
}
