package golden

import (
	"index/suffixarray"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// respellings holds the expressions that a change spells otherwise and that keep their meaning, as in a migration.
// Tasks and files quote an expression where only a run can give its value, and such a quote is then no difference.
type respellings struct {
	texts *suffixarray.Index
	// masked is set if the text of one is not known, so that any quote may be of it.
	masked bool
	done   map[string]string
}

// findRespellings returns nil if there are none.
func findRespellings(before, now []store.Expression) *respellings {
	gone, added := pairOff(before, now, func(e store.Expression) [2]string { return [2]string{e.Home, e.Text} }, nil)
	respelt := slices.Concat(withFormIn(gone, added), withFormIn(added, gone))
	if len(respelt) == 0 {
		return nil
	}
	texts := []byte(strings.Join(respelt, "\x00"))
	return &respellings{suffixarray.New(texts), slices.ContainsFunc(respelt, store.IsMasked), map[string]string{}}
}

// withFormIn lists the texts of the expressions that share a form with one of some others, which has another text.
func withFormIn(expressions, others []store.Expression) (texts []string) {
	spellings := map[string][]string{}
	for _, other := range others {
		for _, form := range other.Forms {
			spellings[form] = append(spellings[form], other.Text)
		}
	}
	for _, e := range expressions {
		isRespelt := func(form string) bool {
			return slices.ContainsFunc(spellings[form], func(text string) bool { return text != e.Text })
		}
		if slices.ContainsFunc(e.Forms, isRespelt) {
			texts = append(texts, strings.Join(strings.Fields(e.Text), " "))
		}
	}
	return texts
}

// unquote takes the respelt expressions out of the unknown parts of a text.
func (r *respellings) unquote(text string) string {
	if r == nil || !store.HasUnknown(text) && !strings.Contains(text, "{{") {
		return text
	}
	if _, known := r.done[text]; !known {
		unquoted := store.ReplaceUnknown(text, func(quoted string) string {
			if r.masked || r.holds(quoted) {
				return "…"
			}
			return quoted
		})
		r.done[text] = keptTag().ReplaceAllStringFunc(unquoted, func(tag string) string {
			if r.holds(tag) {
				return "{{ … }}"
			}
			return tag
		})
	}
	return r.done[text]
}

// keptTag matches a tag that has stayed text, as one in the key of a mapping does.
var keptTag = lazy.Regexp(`\{\{.*?\}\}`)

func (r *respellings) holds(text string) bool { return len(r.texts.Lookup([]byte(text), 1)) > 0 }
