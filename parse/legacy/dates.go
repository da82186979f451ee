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

func readDate(text string, span ast.Span) (*ast.Time, bool) {
	if !strings.ContainsAny(text, ":-") {
		return nil, false
	}
	for _, layout := range dateLayouts {
		if value, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return &ast.Time{Span: span, Text: text, Layout: layout, Value: value}, true
		}
	}
	return nil, false
}
