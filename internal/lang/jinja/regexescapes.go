package jinja

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// The members of Python's classes. Those of .NET differ on combining marks and control characters.
var (
	unicodeClasses = map[string]string{"d": `\p{Nd}`, "w": `\p{L}\p{N}_`, "s": `\t-\r\x1c-\x1f\x85\p{Z}`}
	asciiClasses   = map[string]string{"d": `0-9`, "w": `a-zA-Z0-9_`, "s": `\t-\r\x20`}
	regexClass     = lazy.Regexp(`^[dwsDWS]`)
	regexHex       = lazy.Regexp(`^(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})`)
)

func (t *regexTranslator) classMembers(letter string) string {
	if t.has("a") {
		return asciiClasses[strings.ToLower(letter)]
	}
	return unicodeClasses[strings.ToLower(letter)]
}

// class gives the set for a letter such as d or D.
func (t *regexTranslator) class(letter string) string {
	if letter < "a" {
		return "(?-i:[^" + t.classMembers(letter) + "])"
	}
	return "(?-i:[" + t.classMembers(letter) + "])"
}

// escape reads what follows a backslash outside a set.
func (t *regexTranslator) escape() regexPiece {
	switch {
	case t.take("A"):
		return regexPiece{text: `\A`, anchor: true}
	case t.take("Z"), t.take("z"):
		return regexPiece{text: `\z`, anchor: true}
	case t.take("b"):
		return regexPiece{text: fmt.Sprintf("(?:(?<=%[1]s)(?!%[1]s)|(?<!%[1]s)(?=%[1]s))", t.class("w")), anchor: true}
	case t.take("B"):
		return regexPiece{text: fmt.Sprintf("(?:(?<=%[1]s)(?=%[1]s)|(?<!%[1]s)(?!%[1]s))", t.class("w")), anchor: true}
	}
	if letter := t.takeMatch(regexClass()); letter != nil {
		return regexPiece{text: t.class(letter[0]), width: 1}
	}
	if !regexOctal().MatchString(t.rest) {
		if number := t.takeMatch(regexGroupNumber()); number != nil {
			return t.backreference(number[0])
		}
	}
	return regexPiece{text: regexLiteral(t.escapedCharacter(regexOctal())), width: 1}
}

// escapedCharacter reads what follows a backslash and stands for one character.
func (t *regexTranslator) escapedCharacter(octal *regexp.Regexp) rune {
	code := func(digits string, base int, limit uint64) rune {
		number, _ := strconv.ParseUint(digits, base, 32) // the form was matched
		if number > limit {
			t.reject("an escape out of range")
		}
		return rune(number)
	}
	if digits := t.takeMatch(octal); digits != nil {
		return code(digits[0], 8, 0o377)
	}
	if digits := t.takeMatch(regexHex()); digits != nil {
		return code(digits[0][1:], 16, unicode.MaxRune)
	}
	r := t.next()
	if at := strings.IndexRune("abfnrtv", r); at >= 0 {
		return rune("\a\b\f\n\r\t\v"[at])
	}
	if asciiAlphanumeric(r) {
		t.reject(`the bad or unsupported escape \` + string(r))
	}
	return r
}

// set reads what follows a [. Classes become alternatives beside the set, since a negated one has no spelling inside
// it.
func (t *regexTranslator) set() string {
	negated := t.take("^")
	var characters strings.Builder
	var parts []string
	member := func() (r rune, class string) {
		r = t.next()
		if r != '\\' {
			return r, ""
		}
		if letter := t.takeMatch(regexClass()); letter != nil {
			return 0, t.class(letter[0])
		}
		return t.escapedCharacter(regexOctalInSet()), ""
	}
	for first := true; first || !t.take("]"); first = false {
		switch low, class := member(); {
		case !strings.HasPrefix(t.rest, "-]") && t.take("-"):
			high, highClass := member()
			if class != "" || highClass != "" || high < low {
				t.reject("a bad character range")
			}
			characters.WriteString(regexLiteral(low) + "-" + regexLiteral(high))
		case class != "":
			parts = append(parts, class)
		default:
			characters.WriteString(regexLiteral(low))
		}
	}
	if len(parts) == 0 && negated {
		return "[^" + characters.String() + "]"
	}
	if characters.Len() > 0 {
		parts = append(parts, "["+characters.String()+"]")
	}
	switch either := strings.Join(parts, "|"); {
	case negated:
		return "(?!" + either + ")(?s:.)"
	case len(parts) == 1:
		return either
	default:
		return "(?>" + either + ")"
	}
}

func asciiAlphanumeric(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
