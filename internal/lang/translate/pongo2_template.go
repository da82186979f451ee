package translate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	engine "github.com/flosch/pongo2/v6"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/pongo2"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/source"
)

// pongoStatements are the accepted statements. Their branches and ends are accepted too.
var pongoStatements = []string{"if", "for", "with", "set", "autoescape", "spaceless", "comment", "verbatim"}

// pongo2Template translates the expressions in a template's tags, and leaves every other byte as it is.
func pongo2Template(text string, options pass.Options) (pass.Translation, error) {
	tags, err := pongo2.Tags(text)
	if err != nil {
		return pass.Translation{}, err
	}
	if err := checkPongoStatements(text, tags); err != nil {
		return pass.Translation{}, err
	}
	translation := pass.Translation{Library: string(pass.Pongo2), Check: pass.Executed}
	var edits []source.Edit
	escaping := []bool{true} // for each open autoescape block
	known := map[string]pass.Translation{}
	for _, tag := range tags {
		switch tag.Keyword {
		case "autoescape":
			escaping = append(escaping, tag.Arguments != "off")
		case "endautoescape":
			escaping = escaping[:max(len(escaping)-1, 1)]
		}
		if tag.Translated || len(tag.Expressions) == 0 {
			continue
		}
		edits = append(edits, pass.Replacing(ast.Span{Start: tag.SignAt, End: tag.SignAt}, "=")...)
		for _, span := range tag.Expressions {
			part, seen := known[span.In(text)]
			if !seen {
				part, err = pongo2Expression(span.In(text), options)
				known[span.In(text)] = part
			}
			if err == nil {
				part.Text, err = keepPongoEscaping(tag, span.In(text), part.Text, escaping[len(escaping)-1])
			}
			if skip, ok := errors.AsType[*pass.SkipError](err); ok {
				return pass.Translation{}, skipAt(text, tag.Span, skip.Reason)
			} else if err != nil {
				return pass.Translation{}, pongo2.Relocate(err, text, span)
			}
			if part.Check != pass.Executed {
				translation.Check = part.Check
				translation.Reason = cmp.Or(translation.Reason, part.Reason)
			}
			translation.Needs = append(translation.Needs, part.Needs...)
			edits = append(edits, pass.Replacing(span, keptApart(text, span, part.Text))...)
		}
	}
	slices.Sort(translation.Needs)
	translation.Needs = slices.Compact(translation.Needs)
	translation.Text = pass.MustApply(text, edits)
	if err := checkPongoBlocks(text, translation.Text); err != nil {
		return pass.Translation{}, err
	}
	return translation, nil
}

func skipAt(text string, at ast.Span, reason string) error {
	place := ast.Errorf(text, at, "%s", at.In(text))
	return &pass.SkipError{Reason: fmt.Sprintf("%s: %v", reason, place)}
}

func checkPongoStatements(text string, tags []pongo2.Tag) error {
	for _, tag := range tags {
		accepted := slices.Contains(pongoStatements, strings.TrimPrefix(tag.Keyword, "end")) ||
			slices.Contains([]string{"", "elif", "else", "empty"}, tag.Keyword)
		if !accepted {
			return skipAt(text, tag.Span, "a template may have only {{ }} and the tags "+
				strings.Join(pongoStatements, ", "))
		}
	}
	return nil
}

// checkPongoBlocks lets pongo2 judge how the blocks nest. It reads the translation, which has the same lines, since it
// would reject the host's filters in the original.
func checkPongoBlocks(text, translation string) error {
	set, err := pongo2.SetWithoutFiles()
	if err != nil {
		return err
	}
	_, err = pongo2.Template(set, translation)
	rejected, ok := errors.AsType[*engine.Error](err)
	if !ok {
		return err
	}
	var start int
	lines := strings.Split(text, "\n")
	for _, line := range lines[:min(max(rejected.Line, 1), len(lines))-1] {
		start += len(line) + 1
	}
	return ast.Errorf(text, ast.Span{Start: start, End: start}, "pongo2 rejects this line: %v", rejected.OrigError)
}

// keptApart adds a space where a translation would run into a word, as that of {% if(a|length) %} would.
func keptApart(text string, span ast.Span, translation string) string {
	isLetter := func(c byte) bool { return c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
	if isLetter(text[span.Start-1]) {
		translation = " " + translation
	}
	if isLetter(text[span.End]) {
		translation += " "
	}
	return translation
}
