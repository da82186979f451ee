package scoped

import "strings"

var exprSigns = []string{"{{=", "{%=", "{{-=", "{%-=", "{{+=", "{%+="}

// ExprSignAt returns the offset of the first thing in a text that looks like the start of an expr tag, or -1.
func ExprSignAt(text string) int {
	for at := 0; ; at++ {
		next := strings.IndexByte(text[at:], '{')
		if next < 0 {
			return -1
		}
		at += next
		for _, sign := range exprSigns {
			if strings.HasPrefix(text[at:], sign) {
				return at
			}
		}
	}
}
