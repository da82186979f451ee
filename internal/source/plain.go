package source

import (
	"strings"

	"go.yaml.in/yaml/v3"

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
	tag := (&yaml.Node{Kind: yaml.ScalarNode, Value: value}).ShortTag()
	if value == "<<" || tag == stringTag && (len(value) <= len("yes") || value[0] <= '9') && olderTypes().MatchString(value) {
		return ""
	}
	return tag
}
