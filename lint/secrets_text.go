package lint

import (
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/secret"
)

// secretTexts are the secrets near a finding, as they are written. A message may have them cut short or respelt, so
// they are looked for word by word.
type secretTexts []string

var (
	// passage matches what a message quotes.
	passage     = lazy.Regexp("`[^`]*`|" + `"(?:[^"\\]|\\.)*"|\B'[^']*'\B`)
	messageWord = lazy.Regexp(`[\pL\pN_]+`)
	cutWord     = lazy.Regexp(`([\pL\pN_]*) \.\.\. ([\pL\pN_]*)`)
	escapes     = strings.NewReplacer(`\n`, " ", `\t`, " ", `\r`, " ", secret.Masked, " ")
)

// takeFrom masks the secrets in what a message quotes. It is not safe if they may be in the rest of it too.
func (s secretTexts) takeFrom(message string) (masked string, safe bool) {
	if len(s) == 0 {
		return message, true
	}
	masked = passage().ReplaceAllStringFunc(message, func(quoted string) string {
		mark := quoted[:1]
		inner := quoted[1 : len(quoted)-1]
		for _, text := range s {
			single := "'" + text + "'"
			double := `"` + text + `"`
			inner = strings.NewReplacer(single, "'"+secret.Masked+"'", double, `"`+secret.Masked+`"`).Replace(inner)
		}
		isPart := func(text string) bool { return inner != "" && strings.Contains(text, inner) }
		if s.areIn(inner, true) || slices.ContainsFunc(s, isPart) {
			inner = secret.Masked
		}
		return mark + inner + mark
	})
	return masked, !s.areIn(masked, false)
}

// ownWords are those of the rules' descriptions. A message has them whether or not a passphrase or a comment does.
var ownWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for _, rule := range Rules() {
		for _, word := range messageWord().FindAllString(rule.Summary+" "+rule.Doc, -1) {
			words[word] = true
		}
	}
	return words
})

// areIn reports whether a text has a word of a secret. Outside quotes, a short or common one does not count
// unless it is all of the secret.
func (s secretTexts) areIn(text string, quoted bool) bool {
	if len(s) == 0 {
		return false
	}
	words := messageWord().FindAllString(escapes.Replace(text), -1)
	var cut []string
	for _, match := range cutWord().FindAllStringSubmatch(text, -1) {
		cut = append(cut, match[1:]...)
	}
	for _, hidden := range s {
		own := messageWord().FindAllString(escapes.Replace(hidden), -1)
		counts := func(word string) bool {
			return slices.Contains(words, word) && (quoted || len(word) > 2 && (word == hidden || !ownWords()[word]))
		}
		isCut := func(word string) bool { return word != "" && strings.Contains(hidden, word) }
		if slices.ContainsFunc(own, counts) || slices.ContainsFunc(cut, isCut) ||
			len(own) == 0 && len(hidden) > 2 && strings.Contains(text, hidden) {
			return true
		}
	}
	return false
}
