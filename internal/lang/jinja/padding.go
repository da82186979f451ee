package jinja

import (
	"strings"
)

func repeatText(text string, times int) string { return mustString(multiply(text, times)) }

func fillOf(c *Call) string {
	fill := mustString(c.Arg(1, "", " "))
	if lengthOf(fill) != 1 {
		fail("the fill must be one character")
	}
	return fill
}

// padText aligns text to the left (<), right (>) or centre (^).
func padText(text string, width int, fill, align string) string {
	missing := max(width, 0) - lengthOf(text)
	before := 0
	switch align {
	case ">":
		before = missing
	case "^":
		before = missing / 2
	}
	return repeatText(fill, before) + text + repeatText(fill, missing-before)
}

// centerText puts an odd fill character on the left if the width is odd, as Python does.
func centerText(text string, width int, fill string) string {
	if width%2 == 1 && width > lengthOf(text) && lengthOf(text)%2 == 0 {
		text = fill + text
	}
	return padText(text, width, fill, "^")
}

func zeroFill(c *Call) any {
	text := mustString(c.Value)
	signs := 0
	if strings.IndexAny(text, "+-") == 0 {
		signs = 1
	}
	return text[:signs] + padText(text[signs:], max(mustInt(c.required(0, "")), 0)-signs, "0", ">")
}

func expandTabs(c *Call) any {
	var out strings.Builder
	size := mustInt(c.Arg(0, "tabsize", 8))
	column := 0
	for _, r := range mustString(c.Value) {
		if r != '\t' {
			out.WriteRune(r)
			column++
			if r == '\n' || r == '\r' {
				column = 0
			}
		} else if size > 0 {
			checkSize(float64(out.Len()))
			out.WriteString(repeatText(" ", size-column%size))
			column = 0
		}
	}
	return out.String()
}
