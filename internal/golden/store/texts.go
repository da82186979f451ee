package store

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// HostName is the placeholder of a host's name, and ShortName that of the part before its first dot.
const (
	HostName  = "inventory_hostname"
	ShortName = "inventory_hostname_short"
)

// The words that stand for a value which is not there.
const (
	Undefined = "(undefined)"
	Fails     = "(fails)"
	Unknown   = "(unknown)"
	Private   = "(private)"
)

const maskStart = "(masked "

// Masked hides a text behind a digest. That is short, so that it is of little use for guessing, and differs from name
// to name.
func Masked(name, text string) string {
	if IsMasked(text) {
		return text
	}
	digest := sha256.Sum256([]byte(name + "\x00" + text))
	return fmt.Sprintf("%s%x)", maskStart, digest[:4])
}

// FormDigest stands for a form of an expression. A text and its mask have the same.
func FormDigest(form string) string {
	return strings.TrimSuffix(strings.TrimPrefix(Masked("", form), maskStart), ")")
}

// IsMasked reports whether a text is one that [Masked] gives.
func IsMasked(text string) bool { return strings.HasPrefix(text, maskStart) }

var (
	placeholder = lazy.Regexp(`«(\w+)»`)
	anyMask     = lazy.Regexp(`\(masked [0-9a-f]{8}\)`)
)

// WithoutDigests leaves the digests of masked values out of a text, for a report that others may read.
func WithoutDigests(text string) string { return anyMask().ReplaceAllLiteralString(text, "(masked)") }

// BeforeMask returns what a text has before its first masked part, and whether there is one.
func BeforeMask(text string) (start string, masked bool) {
	start, _, masked = strings.Cut(text, maskStart)
	return start, masked
}

const unknownStart = "«unknown: "

var unknownPart = lazy.Regexp(unknownStart + `[^«»\n]*»`)

// UnknownPart spells what stands in a task or file for an expression that only a run can give.
func UnknownPart(expression string) string { return unknownStart + expression + "»" }

// HasUnknown reports whether a text has an [UnknownPart].
func HasUnknown(text string) bool { return strings.Contains(text, unknownStart) }

// ReplaceUnknown changes the expression in each [UnknownPart] of a text.
func ReplaceUnknown(text string, replace func(expression string) string) string {
	return unknownPart().ReplaceAllStringFunc(text, func(part string) string {
		return UnknownPart(replace(strings.TrimSuffix(part[len(unknownStart):], "»")))
	})
}

// WithBareUnknown gives each [UnknownPart] of a text as its expression alone.
func WithBareUnknown(text string) string {
	return unknownPart().ReplaceAllStringFunc(text, func(part string) string {
		return strings.TrimSuffix(part[len(unknownStart):], "»")
	})
}

// Placeholder spells what stands for each host's own value of a variable.
func Placeholder(name string) string { return "«" + name + "»" }

// HasPlaceholder reports whether a text differs from host to host.
func HasPlaceholder(text string) bool {
	return strings.Count(text, "«") > strings.Count(text, unknownStart)
}

// Fill replaces the placeholders in a text by a host's own values.
func (t *Target) Fill(text string, host int) string {
	if !HasPlaceholder(text) {
		return text
	}
	return placeholder().ReplaceAllStringFunc(text, func(whole string) string {
		switch name := strings.Trim(whole, "«»"); name {
		case HostName:
			return t.Hosts[host]
		case ShortName:
			short, _, _ := strings.Cut(t.Hosts[host], ".")
			return short
		default:
			if own, ok := t.Own[host][name]; ok {
				return own
			}
			return whole // a rendered file may have such a word in it
		}
	})
}

// SameButForMasks reports whether two texts differ only in parts that one of them masks, and the other shows.
func SameButForMasks(name, a, b string) bool {
	left := strings.Split(a, "\n")
	right := strings.Split(b, "\n")
	return anyMask().MatchString(a+b) && slices.EqualFunc(left, right, func(a, b string) bool {
		return a == b || masksPartsOf(name, a, b) || masksPartsOf(name, b, a)
	})
}

// longestUnmasked bounds the search for what a mask stands for.
const longestUnmasked = 1024

// masksPartsOf reports whether a line is another with some more of its parts masked.
func masksPartsOf(name, masked, shown string) bool {
	at := anyMask().FindStringIndex(masked)
	if at == nil {
		return masked == shown
	}
	rest, found := strings.CutPrefix(shown, masked[:at[0]])
	if !found {
		return false
	}
	mask := masked[at[0]:at[1]]
	if after, same := strings.CutPrefix(rest, mask); same {
		return masksPartsOf(name, masked[at[1]:], after)
	}
	for end := 1; end <= min(len(rest), longestUnmasked); end++ {
		if Masked(name, rest[:end]) == mask {
			return masksPartsOf(name, masked[at[1]:], rest[end:])
		}
	}
	return false
}
