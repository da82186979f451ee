package digest

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

var (
	tagLayout = lazy.Regexp(`[\s()=]+`)
	comment   = lazy.Regexp(`(?s)(\{#[-+]?).*?([-+]?#\})`)
	rawBlock  = lazy.Regexp(`\{%[-+]?\s*raw\b`)
	statement = lazy.Regexp(`\{%[-+]?\s*([a-z]+)[^%]*%\}`)
	textBreak = lazy.Regexp(`\{\{.*?\}\}|\{#.*?#\}|\n`)
)

// withoutExpressions leaves of each tag its marks, its keywords and the names that it binds.
func withoutExpressions(text string, template *ast.Template) string {
	var out strings.Builder
	done := 0
	for _, tag := range jinja.Tags(template) {
		if tag.Start < done {
			continue
		}
		out.WriteString(text[done:tag.Start])
		rest := []byte(text[tag.Start:tag.End])
		for _, expression := range tag.Exprs {
			span := expression.Range()
			for i := max(span.Start, tag.Start); i < min(span.End, tag.End); i++ {
				rest[i-tag.Start] = ' '
			}
		}
		if tag.Keyword == "" {
			out.WriteString(tagLayout().ReplaceAllString(string(rest), ""))
		} else {
			out.WriteString(tagLayout().ReplaceAllString(string(rest), " "))
		}
		done = tag.End
	}
	return out.String() + text[done:]
}

// withoutComments drops the lines that are a Jinja comment, and empties the other comments, which take blanks with
// them.
func withoutComments(text string) string {
	if !strings.Contains(text, "{#") || rawBlock().MatchString(text) {
		return text
	}
	var out strings.Builder
	done := 0
	for _, at := range comment().FindAllStringSubmatchIndex(text, -1) {
		out.WriteString(text[done:at[0]])
		marks := text[at[2]:at[3]] + text[at[4]:at[5]]
		done = at[1]
		if marks == "{##}" && (at[0] == 0 || text[at[0]-1] == '\n') && strings.HasPrefix(text[done:], "\n") {
			done++
		} else {
			out.WriteString(marks)
		}
	}
	return out.String() + text[done:]
}

// A branch is the text that one body of a statement holds itself, with a mark for each statement in it.
type branch struct {
	label string
	text  strings.Builder
}

// Template splits a template into its branches. The first is the text outside all statements.
func Template(text string, template *ast.Template) []store.Piece {
	text = withoutComments(withoutExpressions(text, template))
	branches := []*branch{{label: "text"}}
	open := slices.Clone(branches)
	done := 0
	for _, at := range statement().FindAllStringSubmatchIndex(text, -1) {
		open[len(open)-1].text.WriteString(text[done:at[0]])
		done = at[1]
		keyword := text[at[2]:at[3]]
		if len(open) > 1 && slices.Contains([]string{"elif", "else", "endif", "endfor", "endmacro"}, keyword) {
			open = open[:len(open)-1]
		}
		open[len(open)-1].text.WriteString("{{" + strings.Join(strings.Fields(text[at[0]:at[1]]), "") + "}}")
		if slices.Contains([]string{"if", "elif", "else", "for", "macro"}, keyword) {
			branches = append(branches, &branch{label: keyword})
			open = append(open, branches[len(branches)-1])
		}
	}
	open[len(open)-1].text.WriteString(text[done:])
	return branchPieces(branches)
}

func branchPieces(branches []*branch) []store.Piece {
	// A shorter literal is found in any text.
	const leastLength = 3
	pieces := make([]store.Piece, len(branches))
	owners := map[string]int{}
	for i, b := range branches {
		pieces[i] = store.Piece{Label: b.label, Digests: store.Digests{store.ContentKey: Text(b.text.String())}}
		for _, literal := range textBreak().Split(b.text.String(), -1) {
			literal = strings.Trim(literal, " \t\r}")
			if len(literal) >= leastLength {
				pieces[i].Texts = append(pieces[i].Texts, literal)
			}
		}
		slices.Sort(pieces[i].Texts)
		pieces[i].Texts = slices.Compact(pieces[i].Texts)
		for _, literal := range pieces[i].Texts {
			owners[literal]++
		}
	}
	for i := range pieces {
		pieces[i].Texts = slices.DeleteFunc(pieces[i].Texts, func(literal string) bool { return owners[literal] > 1 })
	}
	return pieces
}
