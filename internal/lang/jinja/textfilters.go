package jinja

import (
	"html"
	"strconv"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

func init() {
	escape := func(c *Call) any { return htmlEscapes.Replace(Str(c.Value)) }
	filters.add(table{
		"string": func(c *Call) any { return Str(c.Value) },
		"safe":   func(c *Call) any { return Str(c.Value) },
		"trim":   func(c *Call) any { return strings.TrimFunc(Str(c.Value), stripped(c.Arg(0, "chars", nil))) },
		"split":  splitMethod,
		"replace": func(c *Call) any {
			limit := -1
			if count := c.Arg(2, "count", nil); count != nil {
				limit = mustInt(count)
			}
			return replaceText(Str(c.Value), Str(c.required(0, "old")), Str(c.required(1, "new")), limit)
		},
		"wordcount": func(c *Call) any {
			return len(strings.FieldsFunc(Str(c.Value), func(r rune) bool { return r != '_' && !isAlphanumeric(r) }))
		},
		"quote": shellQuote,
		"e":     escape, "escape": escape, "forceescape": escape,
		"striptags": stripTags,
	})
}

var (
	htmlEscapes   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&#39;", `"`, "&#34;")
	htmlReference = lazy.Regexp(`&(#\d+|#[xX][[:xdigit:]]+|[a-zA-Z\d]+);?`)
	shellWord     = lazy.Regexp(`^[\w@%+=:,./-]+$`)
)

func shellQuote(c *Call) any {
	text := ""
	if c.Value != nil {
		text = Str(c.Value)
	}
	if shellWord().MatchString(text) {
		return text
	}
	return "'" + replaceText(text, "'", `'"'"'`, -1) + "'"
}

// referencedText drops the control characters and noncharacters that Go would keep, as Python does.
func referencedText(reference string) string {
	digits, numeric := strings.CutPrefix(strings.TrimSuffix(reference, ";"), "&#")
	if !numeric {
		return html.UnescapeString(reference)
	}
	base := 10
	if digits[0] > '9' {
		base = 16
		digits = digits[1:]
	}
	code, _ := strconv.ParseInt(digits, base, 32) // too large a code is still out of range
	r := rune(code)
	if 0 < r && r < ' ' && !strings.ContainsRune("\t\n\f\r", r) || r == 0x7f ||
		unicode.Is(unicode.Noncharacter_Code_Point, r) {
		return ""
	}
	return html.UnescapeString("&#" + strconv.FormatInt(code, 10) + ";")
}

// stripTags keeps everything from the first tag or comment that is not closed.
func stripTags(c *Call) any {
	var kept strings.Builder
	text := Str(c.Value)
	for {
		before, tag, _ := strings.Cut(text, "<")
		closer := ">"
		if comment, ok := strings.CutPrefix(tag, "!--"); ok {
			tag = comment
			closer = "-->"
		}
		_, after, closed := strings.Cut(tag, closer)
		if !closed {
			return htmlReference().ReplaceAllStringFunc(
				strings.Join(splitText(kept.String()+text, nil, -1), " "),
				referencedText,
			)
		}
		kept.WriteString(before)
		text = after
	}
}
