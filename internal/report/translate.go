package report

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/rewrite"
)

// A TranslationAnswer is one line of translate --jsonl. Exactly one of Out, Skipped and Error is set.
type TranslationAnswer struct {
	Out        *string  `json:"out,omitempty"`
	Lib        string   `json:"lib,omitempty"`
	Plain      bool     `json:"plain,omitempty"`
	Needs      []string `json:"needs,omitempty"`
	Skipped    string   `json:"skipped,omitempty"`
	Error      string   `json:"error,omitempty"`
	Reason     string   `json:"reason,omitempty"`
	Suggestion string   `json:"suggestion,omitempty"`
}

// TranslationLine shapes what [rewrite.Translate] returned.
func TranslationLine(t rewrite.Translation, err error) TranslationAnswer {
	if skip, ok := errors.AsType[*rewrite.SkipError](err); ok {
		return TranslationAnswer{Skipped: skip.Reason, Suggestion: skip.Suggestion}
	}
	if err != nil {
		return TranslationAnswer{Error: err.Error()}
	}
	return TranslationAnswer{
		Out:        &t.Text,
		Lib:        t.Library,
		Plain:      t.Plain,
		Needs:      t.Needs,
		Reason:     t.Reason,
		Suggestion: t.Suggestion,
	}
}

// Translation writes the translation of text to out, and all that is said about it to remarks.
func Translation(out, remarks io.Writer, text string, t rewrite.Translation, failure error) error {
	answer := TranslationLine(t, failure)
	if answer.Out != nil {
		if _, err := fmt.Fprintln(out, t.Text); err != nil {
			return err
		}
	}
	var said strings.Builder
	switch {
	case t.Plain:
		fmt.Fprintf(&said, "note: this needs %s, as in: varmigrate eval --lib %s\n", ruleCompiler(t.Library), t.Library)
	case isLibrary(t.Library):
		fmt.Fprintf(&said, "note: this needs exprlib's %s library, as in: varmigrate eval --lib %[1]s\n", t.Library)
	}
	if len(t.Needs) > 0 {
		fmt.Fprintf(&said, "note: the host must supply %s\n", oneLine(strings.Join(t.Needs, ", ")))
	}
	labelled := [][2]string{
		{"error", answer.Error},
		{"skipped", answer.Skipped},
		{"note", answer.Reason},
		{"suggestion (--unsafe)", answer.Suggestion},
	}
	for _, remark := range labelled {
		if remark[1] != "" {
			fmt.Fprintf(&said, "%s: %s\n", remark[0], oneLine(remark[1]))
		}
	}
	if at, ok := errors.AsType[*ast.SyntaxError](failure); ok {
		if line := strings.Split(text, "\n")[at.Line-1]; len(line) <= 2*excerptLength {
			fmt.Fprintf(&said, "  %s\n  %*s\n", strings.ReplaceAll(line, "\t", " "), at.Column, "^")
		}
	}
	_, err := io.WriteString(remarks, said.String())
	return err
}
