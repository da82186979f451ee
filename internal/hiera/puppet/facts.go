package puppet

import (
	"regexp"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

var (
	rubyComment = lazy.Regexp(`(?m)^\s*#.*$`)
	// factCall finds where Ruby starts to define a fact, up to its name.
	factCall = lazy.Regexp(`(?:Facter\s*(?:\.|::)\s*(?:add|define_fact)\b|Facter::Util::Fact\.new)\s*\(?\s*`)
	// reopenedFact finds a resolution that is added to a fact which exists.
	reopenedFact = lazy.Regexp(`Facter(?:\.fact\(|\[)\s*:?["']?([\w.]+)["']?\s*[\])]&?\.(?:add|define_resolution)\b`)
	writtenName  = lazy.Regexp(
		`^(?::?"([^"\n]*)"|:?'([^'\n]*)'|:(\w+)|%[qQs]?[({\[]([\w.]+)[)}\]])(?:\.to_s(?:ym)?)?[ \t]*(?:[,){;#\r\n]|do\b|$)`,
	)
	interpolated = lazy.Regexp(`#\{[^}]*\}`)
	// factRead finds a use of a fact that does not define it.
	factRead = lazy.Regexp(`(?:Facter\s*(?:\.\s*(?:value|fact)\s*\(?|\[)|confine\s*\(?)\s*:?["']?[\w.]+`)
	wordList = lazy.Regexp(`%[wiWI][(\[{][^)\]}]*`)
)

// RubyDefines reports whether a file of custom facts may define a fact or a part of it.
// Where the file computes a name, it may define any that it has as a string, symbol or key.
func RubyDefines(code, fact string) bool {
	code = rubyComment().ReplaceAllString(code, "")
	for _, match := range reopenedFact().FindAllStringSubmatch(code, -1) {
		if mayBeNamed(match[1], fact) {
			return true
		}
	}
	computes := false
	for _, call := range factCall().FindAllStringIndex(code, -1) {
		match := writtenName().FindStringSubmatch(code[call[1]:])
		if match == nil {
			computes = true
			continue
		}
		name := strings.Join(match[1:], "")
		if interpolated().ReplaceAllString(name, "") == "" {
			computes = true
		} else if mayBeNamed(name, fact) {
			return true
		}
	}
	return computes && spells(factRead().ReplaceAllString(code, ""), fact)
}

// mayBeNamed compares a name, which may have #{} in it, with a fact. Facter ignores case, and reads a dot as a step
// into a fact.
func mayBeNamed(name, fact string) bool {
	pieces := interpolated().Split(name, -1)
	for i, piece := range pieces {
		pieces[i] = regexp.QuoteMeta(piece)
	}
	fits, err := regexp.Compile(`(?i)^` + strings.Join(pieces, `.*`) + `$`)
	return err == nil && (fits.MatchString(fact) || strings.HasPrefix(strings.ToLower(name), fact+"."))
}

func spells(code, fact string) bool {
	name := regexp.QuoteMeta(fact)
	lists := strings.Join(wordList().FindAllString(code, -1), " ")
	return regexp.MustCompile(`(?i)["':]`+name+`\b|\b`+name+`:`).MatchString(code) ||
		regexp.MustCompile(`(?i)\b`+name+`\b`).MatchString(lists)
}

// ExternalDefines reports whether text has a fact's name as a key. That covers the files in facts.d,
// which are text, YAML, JSON or a script that prints one of those, and a manifest that writes such a file.
func ExternalDefines(text, fact string) bool {
	key := `(?im)(?:^|\\n|FACTER_|[\s"'{,])` + regexp.QuoteMeta(fact) + `(?:\.[\w.]+)?\\?["']?\s*(?:=|:(?:[^:]|$))`
	return regexp.MustCompile(key).MatchString(rubyComment().ReplaceAllString(text, ""))
}
