package rules

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// A hyphenatedName is a variable that is read with a dot before a part such as first-try. These are found in the text,
// since one such as step-1.status does not parse.
type hyphenatedName struct {
	ast.Span
	bracketed string
}

const quotedOrComment = `'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\x60[^\x60]*\x60|//[^\n]*|/\*.*?\*/`

const pathStep = `(\??\.)(\w+(?:-+\w+)*)|(?:\?\.)?\[['"]([^'".]*)['"]\]`

var (
	// A string, a comment, or a path with the sign before it that would make it a part of another.
	pathOrText  = lazy.Regexp(`(?s)` + quotedOrComment + `|[.#]?([A-Za-z_]\w*)(?:` + pathStep + `)*`)
	leadingWord = lazy.Regexp(`^[A-Za-z_]\w*`)
	pathSteps   = lazy.Regexp(pathStep)
)

func (e *expression) findHyphenated() (found []hyphenatedName) {
	text := e.In(e.text)
	if !strings.Contains(text, "-") {
		return nil
	}
	for _, at := range pathOrText().FindAllStringSubmatchIndex(text, -1) {
		if at[2] != at[0] {
			continue
		}
		name := text[at[2]:at[3]]
		bracketed := name
		beforeHyphen := ""
		for _, step := range pathSteps().FindAllStringSubmatch(text[at[3]:at[1]], -1) {
			written := step[0]
			word := step[2]
			if start, _, cut := strings.Cut(word, "-"); cut {
				if beforeHyphen == "" {
					beforeHyphen = name + "." + start
				}
				written = strings.TrimPrefix(step[1], ".") + "['" + word + "']"
			}
			name += "." + word + step[3]
			bracketed += written
		}
		if beforeHyphen != "" && e.meansOneName(name, beforeHyphen) {
			found = append(found, hyphenatedName{ast.Span{Start: e.Start + at[0], End: e.Start + at[1]}, bracketed})
		}
	}
	return found
}

// meansOneName reports whether a path is one variable, and no subtraction from the variable before its hyphen.
func (e *expression) meansOneName(name, beforeHyphen string) bool {
	v, _ := e.env.Scope.Lookup(name)
	return e.env.Encloses(name) &&
		(v.Declared || e.env.Kind(beforeHyphen) == 0 || e.cannotSubtract(name[len(beforeHyphen+"-"):]))
}

// cannotSubtract reports whether what follows a hyphen starts with a word that is no variable or function.
func (e *expression) cannotSubtract(rest string) bool {
	word := leadingWord().FindString(rest)
	return word != "" && !e.env.Reaches(word) && word != "sprig" && !strings.Contains(e.In(e.text), word+"(") &&
		!strings.Contains(e.In(e.text), "let ")
}

func checkHyphenated(p *check.Pass, w *workflowSite, e *expression) {
	consequence := "fails on this expression"
	if e.env.Use == argo.InTag {
		consequence = "never fills this tag in"
	}
	for _, name := range e.hyphenated {
		d := check.Diagnostic{
			Place:   w.At(name.Span),
			Message: "expr reads the - as a subtraction, so Argo " + consequence,
			Advice:  "write " + name.bracketed,
		}
		if !e.isPasted(name) {
			d.Fix = w.editWithQuotes(e, check.Replace(name, name.bracketed))
		}
		p.Report(d)
	}
}
