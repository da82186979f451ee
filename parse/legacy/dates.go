package legacy

import (
	"strings"
	"time"

	"github.com/varmigrate/varmigrate/ast"
)

// A string that fits one of these layouts is a date to govaluate. The first that fits counts.
var dateLayouts = []string{
	time.ANSIC,
	time.UnixDate,
	time.RubyDate,
	time.Kitchen,
	time.RFC3339,
	time.RFC3339Nano,
	time.DateOnly,
	"2006-01-02 15:04",
	time.DateTime,
	"2006-01-02 15:04:05-07:00",
	"2006-01-02T15Z0700",
	"2006-01-02T15:04Z0700",
	"2006-01-02T15:04:05Z0700",
	"2006-01-02T15:04:05.999999999Z0700",
}

func readDate(text string, span ast.Span, casbin bool) (*ast.Time, bool) {
	if !strings.ContainsAny(text, ":-") {
		return nil, false
	}
	for _, layout := range dateLayouts {
		if casbin && !casbinTries(layout, len(text)) {
			continue
		}
		if value, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return &ast.Time{Span: span, Text: text, Layout: layout, Value: value}, true
		}
	}
	return nil, false
}

// casbinTries reports whether casbin's fork tries a layout on a text of some length. It mostly asks for
// the layout's own length, so that 2024-01-02T03:04:05Z stays a string.
func casbinTries(layout string, length int) bool {
	switch layout {
	case time.ANSIC:
		return length == len(layout) || length == len(layout)-1
	case time.Kitchen:
		return length == len(layout) || length == len(layout)+1
	case time.UnixDate:
		return false // the fork's shortest length for it is above its longest
	default:
		return length == len(layout)
	}
}
