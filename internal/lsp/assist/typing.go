package assist

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// An openExpression is the start of an expression, up to the cursor. It is found in the text alone, since what is being
// typed seldom parses.
type openExpression struct {
	text   string
	isExpr bool
}

var (
	tagOpener = lazy.Regexp(`\{[{%#]`)
	rawStart  = lazy.Regexp(`^[-+]?\s*raw\s*[-+]?$`)
	rawEnd    = lazy.Regexp(`\{%[-+]?\s*endraw\s*[-+]?%\}`)
	// statementHead matches what comes before the first expression of a statement.
	statementHead = lazy.Regexp(
		`(?s)^\s*(?:(?:if|elif|include|extends|import|from|do|print)\s|for\s.*?\sin\s|(?:set|with)\s[^=]*=)`,
	)
)

var tagClosers = map[string]string{"{{": "}}", "{%": "%}", "{#": "#}"}

// openTag returns the expression of the tag that a template's text ends in.
func openTag(text string) (openExpression, bool) {
	for {
		found := tagOpener().FindStringIndex(text)
		if found == nil {
			return openExpression{}, false
		}
		opener := text[found[0]:found[1]]
		body, rest, closed := strings.Cut(text[found[1]:], tagClosers[opener])
		if opener != "{#" {
			body, rest, closed = cutOutsideStrings(text[found[1]:], tagClosers[opener])
		}
		if !closed {
			return expressionIn(opener, body)
		}
		text = rest
		if opener == "{%" && rawStart().MatchString(body) {
			end := rawEnd().FindStringIndex(text)
			if end == nil {
				return openExpression{}, false
			}
			text = text[end[1]:]
		}
	}
}

func expressionIn(opener, body string) (openExpression, bool) {
	if strings.HasPrefix(body, "-") || strings.HasPrefix(body, "+") {
		body = body[1:]
	}
	body, isExpr := strings.CutPrefix(body, "=")
	if opener == "{%" {
		head := statementHead().FindString(body)
		return openExpression{body[len(head):], isExpr}, head != ""
	}
	return openExpression{body, isExpr}, opener == "{{"
}

// cutOutsideStrings is [strings.Cut] for a separator that is in no string literal.
func cutOutsideStrings(text, separator string) (before, after string, found bool) {
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == 0 && strings.HasPrefix(text[i:], separator):
			return text[:i], text[i+len(separator):], true
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == '\\':
			i++
		case c == quote:
			quote = 0
		}
	}
	return text, "", false
}

func endsInString(expression string) bool {
	const end = "\x00"
	_, _, outside := cutOutsideStrings(expression+end, end)
	return !outside
}

// wordOperators are the words of Jinja and expr after which an operand comes.
var wordOperators = strings.Fields("and or not in if else matches contains startsWith endsWith")

// expectsOperand reports whether a variable may follow the start of an expression.
func expectsOperand(before string) bool {
	before = strings.TrimSpace(before)
	if before == "" {
		return true
	}
	if endsInString(before) {
		return false
	}
	if word := wordAt(before, len(before)); word.Start < word.End {
		earlier := strings.TrimSpace(before[:word.Start])
		startsTest := wordAt(earlier, len(earlier)).In(earlier) == "is" && word.In(before) == "not"
		return !startsTest && slices.Contains(wordOperators, word.In(before))
	}
	return strings.HasSuffix(before, "||") || !strings.ContainsAny(before[len(before)-1:], `|.)]}"'`)
}
