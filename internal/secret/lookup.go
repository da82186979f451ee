package secret

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/hiera"
)

// A LookupMask knows which parts of the values that some Hiera lookups met may not be shown.
// A nil one masks nothing.
type LookupMask struct {
	// names is nil if only Sensitive counts.
	names  *Names
	hidden map[*yaml.Node]bool
}

// InLookups masks what is secret or private, and what is built from that.
func (n *Names) InLookups(answers ...*hiera.Answer) *LookupMask {
	m := &LookupMask{names: n, hidden: map[*yaml.Node]bool{}}
	for _, a := range answers {
		m.learn(a)
	}
	return m
}

// SensitiveIn masks only what Puppet itself redacts.
func SensitiveIn(answer *hiera.Answer) *LookupMask { return (*Names)(nil).InLookups(answer) }

// learn marks the secret parts of an answer and of its inputs, and reports whether its value has any.
func (m *LookupMask) learn(a *hiera.Answer) bool {
	var secretInputs []string
	for _, input := range a.Inputs {
		if m.learn(input) {
			secretInputs = append(secretInputs, input.Key)
		}
	}
	whole := a.Sensitive || m.names != nil && (m.names.Covers(rootKey(a.Key)) || m.names.Mentioned(a.Key))
	for _, found := range a.Found {
		m.mark(found.Value, whole, secretInputs)
	}
	m.mark(a.Value, whole, secretInputs)
	return a.Value != nil && !m.Show(a.Value).Equal(a.Value)
}

func (m *LookupMask) mark(v *hiera.Value, secret bool, secretInputs []string) {
	if v == nil || v.Node == nil {
		return
	}
	interpolatesSecret := slices.ContainsFunc(hiera.Tags(v.Node.Value), func(tag hiera.Tag) bool {
		return slices.Contains(secretInputs, tag.Name)
	})
	private := m.names != nil && v.Source != nil && v.Source.File != nil && v.Source.File.Private()
	if v.Kind < hiera.Array && (secret || private || interpolatesSecret) {
		m.hidden[v.Node] = true
	}
	sibling := func(key string) string {
		if other := v.Get(key); other != nil {
			return other.Text
		}
		return ""
	}
	for i, item := range v.Items {
		covered := false
		if v.Kind == hiera.Hash {
			m.mark(v.Keys[i], secret, secretInputs)
			covered = m.names != nil && m.names.CoversEntry(v.Keys[i].Text, sibling)
		}
		m.mark(item, secret || covered, secretInputs)
	}
}

// Show gives a copy of a value with those parts masked.
func (m *LookupMask) Show(v *hiera.Value) *hiera.Value {
	if m == nil || v == nil || v.Kind == hiera.Null || v.Encrypted {
		return v
	}
	shown := *v
	if m.hidden[v.Node] && v.Kind < hiera.Array {
		shown.Kind = hiera.String
		shown.Text = Masked
	} else if m.names != nil && v.Kind == hiera.String {
		shown.Text = m.names.MaskText(v.Text)
	}
	shown.Items = nil
	shown.Keys = nil
	for i, item := range v.Items {
		if v.Kind == hiera.Hash {
			key := m.Show(v.Keys[i])
			if strings.Contains(key.Text, Masked) && shown.Get(key.Text) != nil {
				continue
			}
			shown.Keys = append(shown.Keys, key)
		}
		shown.Items = append(shown.Items, m.Show(item))
	}
	return &shown
}
