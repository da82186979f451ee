package jinja

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

func init() {
	for name, change := range map[string]func(string) string{
		"lower":      pythonLower,
		"upper":      pythonUpper,
		"capitalize": pythonCapitalize,
		"title":      pythonTitle,
		"swapcase":   swapCase,
		"casefold":   func(text string) string { return cases.Fold().String(text) },
	} {
		methods["str"][name] = func(c *Call) any { return change(mustString(c.Value)) }
	}
	every := func(belongs func(r rune) bool) func(string) bool {
		return func(text string) bool { return text != "" && onlyRunes(text, belongs) }
	}
	for name, holds := range map[string]func(string) bool{
		"isalpha": every(unicode.IsLetter), "isalnum": every(isAlphanumeric), "isspace": every(isPythonSpace),
		"isdecimal": every(unicode.IsDigit), "isdigit": every(isPythonDigit), "isnumeric": every(isPythonNumeric),
		"isascii":      isASCIIText,
		"isidentifier": isPythonIdentifier,
		"islower":      isLowerText,
		"isupper":      isUpperText,
		"istitle":      isTitleText,
		"isprintable":  func(text string) bool { return onlyRunes(text, unicode.IsPrint) },
	} {
		methods["str"][name] = func(c *Call) any { return holds(mustString(c.Value)) }
	}
	filters.add(table{
		"lower":      func(c *Call) any { return pythonLower(Str(c.Value)) },
		"upper":      func(c *Call) any { return pythonUpper(Str(c.Value)) },
		"capitalize": func(c *Call) any { return pythonCapitalize(Str(c.Value)) },
		"title":      func(c *Call) any { return jinjaTitle(Str(c.Value)) },
	})
	tests.add(table{
		"lower": func(c *Call) any { return isLowerText(Str(c.Value)) },
		"upper": func(c *Call) any { return isUpperText(Str(c.Value)) },
	})
}

func onlyRunes(text string, belongs func(r rune) bool) bool {
	return strings.TrimLeftFunc(text, belongs) == ""
}

func isASCIIText(text string) bool {
	return onlyRunes(text, func(r rune) bool { return r < utf8.RuneSelf })
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func isPythonSpace(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }

// isPythonDigit and isPythonNumeric fail where the answer needs Unicode's numeric types, which Go's tables lack.
func isPythonDigit(r rune) bool {
	if strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", r) {
		return true
	}
	if r > 0xff && unicode.Is(unicode.No, r) {
		fail("the character %s is not supported", Repr(string(r)))
	}
	return unicode.IsDigit(r)
}

func isPythonNumeric(r rune) bool {
	if unicode.Is(unicode.Han, r) {
		fail("the character %s is not supported", Repr(string(r)))
	}
	return unicode.IsNumber(r)
}

func isPythonIdentifier(text string) bool {
	starts := func(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) }
	return strings.IndexFunc(text, starts) == 0 && onlyRunes(text, func(r rune) bool {
		return starts(r) || unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue)
	})
}

func isLowerRune(r rune) bool { return unicode.In(r, unicode.Ll, unicode.Other_Lowercase) }

func isUpperRune(r rune) bool { return unicode.In(r, unicode.Lu, unicode.Other_Uppercase) }

func isCasedRune(r rune) bool { return isLowerRune(r) || isUpperRune(r) || unicode.IsTitle(r) }

func isLowerText(text string) bool { return allCasedAre(text, isLowerRune) }

func isUpperText(text string) bool { return allCasedAre(text, isUpperRune) }

func allCasedAre(text string, inCase func(r rune) bool) bool {
	return strings.ContainsFunc(text, inCase) &&
		onlyRunes(text, func(r rune) bool { return inCase(r) || !isCasedRune(r) })
}

func isTitleText(text string) bool {
	inWord := false
	for _, r := range text {
		if isCasedRune(r) && isLowerRune(r) != inWord {
			return false
		}
		inWord = isCasedRune(r)
	}
	return strings.ContainsFunc(text, isCasedRune)
}

// pythonLower and pythonUpper use Unicode's full mappings, by which ß becomes SS.
func pythonLower(text string) string {
	if isASCIIText(text) {
		return strings.ToLower(text)
	}
	return cases.Lower(language.Und).String(text)
}

func pythonUpper(text string) string {
	if isASCIIText(text) {
		return strings.ToUpper(text)
	}
	return cases.Upper(language.Und).String(text)
}

func titleOfRune(r rune) string {
	if r < utf8.RuneSelf {
		return string(unicode.ToUpper(r))
	}
	return cases.Title(language.Und).String(string(r))
}

// recase maps each character, given its lower case in this text: that of Σ depends on its place in a word.
func recase(text string, change func(at int, r rune, lower string) string) string {
	var out strings.Builder
	lowered := pythonLower(text)
	for at, r := range text {
		size := len(pythonLower(string(r)))
		out.WriteString(change(at, r, lowered[:size]))
		lowered = lowered[size:]
	}
	return out.String()
}

func pythonCapitalize(text string) string {
	return recase(text, func(at int, r rune, lower string) string {
		if at == 0 {
			return titleOfRune(r)
		}
		return lower
	})
}

func pythonTitle(text string) string {
	return recase(text, func(at int, r rune, lower string) string {
		if before, _ := utf8.DecodeLastRuneInString(text[:at]); isCasedRune(before) {
			return lower
		}
		return titleOfRune(r)
	})
}

func swapCase(text string) string {
	return recase(text, func(_ int, r rune, lower string) string {
		switch {
		case isUpperRune(r):
			return lower
		case isLowerRune(r):
			return pythonUpper(string(r))
		default:
			return string(r)
		}
	})
}

// jinjaTitle differs from the method in what ends a word.
func jinjaTitle(text string) string {
	var out strings.Builder
	for text += " "; text != " "; {
		_, first := utf8.DecodeRuneInString(text)
		end := strings.IndexFunc(text, func(r rune) bool { return isPythonSpace(r) || strings.ContainsRune("-({[<", r) })
		end = max(end, first)
		out.WriteString(pythonUpper(text[:first]) + pythonLower(text[first:end]))
		text = text[end:]
	}
	return out.String()
}
