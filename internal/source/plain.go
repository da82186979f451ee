package source

import (
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// fitsPlain reports whether value can stand without quotes, its type aside.
func fitsPlain(value string, inFlow bool) bool {
	spaced := strings.Map(func(r rune) rune {
		if r == '\t' || r == '\n' || isUnicodeBreak(r) {
			return ' '
		}
		return r
	}, value) + " "
	switch {
	case strings.ContainsAny(spaced[:1], " ,[]{}#&*!|>'\"%@`"), strings.HasSuffix(spaced, "  "):
		return false
	case strings.HasPrefix(spaced, "- "), strings.HasPrefix(spaced, "? "):
		return false
	case strings.HasPrefix(spaced, "--- "), strings.HasPrefix(spaced, "... "):
		return false
	case strings.Contains(spaced, ": "), strings.Contains(spaced, " #"):
		return false
	}
	return !inFlow || value[0] != ':' && !strings.ContainsAny(value, ",?[]{}")
}

// olderTypes matches what YAML 1.1 reads as a boolean, a number, a time or a
// special key, and numbers too large for the library to call numbers.
var olderTypes = lazy.Regexp(`^(?:(?i:y|n|yes|no|on|off)|=|<<` +
	`|[-+]?0(?:b[01_]+|o[0-7_]+|x[0-9a-fA-F_]+)` +
	`|[-+]?(?:\d[\d_]*(?::[0-5]?\d)*(?:\.[\d_]*)?|\.[\d_]+)(?:[eE][-+]?\d+)?` +
	`|\d{4}-\d\d?-\d\d?(?:(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d.*)?)$`)

// plainTag returns the tag that value has without quotes, or "" if it is a
// string to some readers only.
func plainTag(value string) string {
	tag := resolvedTag(value)
	if value == "<<" ||
		tag == stringTag && (len(value) <= len("yes") || value[0] <= '9') && olderTypes().MatchString(value) {
		return ""
	}
	return tag
}

// resolvedTag returns the tag that the library gives to a value without quotes. It tells that only by parsing.
func resolvedTag(value string) string {
	switch value {
	case "", "~", "null", "Null", "NULL":
		return "!!null"
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return "!!bool"
	}
	if !strings.Contains("+-.0123456789", value[:1]) {
		return stringTag
	}
	if _, err := strconv.ParseInt(value, 0, 64); err == nil && value != "-0" {
		return "!!int"
	}
	documents, err := decodeAll(value)
	if err != nil || len(documents) != 1 || documents[0].Value != value {
		return stringTag
	}
	return documents[0].Tag
}
