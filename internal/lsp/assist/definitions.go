package assist

import (
	"context"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func (a *ansibleFile) hoverOnDefinition(ctx context.Context, offset int) (*Hover, error) {
	word := wordAt(a.file.Text, offset)
	name := word.In(a.file.Text)
	if len(a.index.Definitions[name]) == 0 || !covers(word, offset) {
		return nil, nil
	}
	isHere := func(n *yaml.Node) bool {
		return source.Text(n) == name && spanInFile(a.file, n, ast.Span{End: len(name)}) == word
	}
	for _, task := range a.index.TasksIn(a.file) {
		control := task.Keyword("loop_control")
		switch {
		case isHere(task.Keyword("register")):
			return hoverOver(word, describeResult(name, []*ansible.Task{task})), nil
		case isHere(source.Get(control, "loop_var")) || isHere(source.Get(control, "index_var")):
			return hoverOver(word, describeLoop(name, []*ansible.Task{task})), nil
		}
	}
	line, _ := a.file.Position(offset)
	at := slices.IndexFunc(a.index.Definitions[name], func(v *varfile.Var) bool {
		return v.File == a.file && v.Line == line && spellsDefinition(a.file.Text, word, v)
	})
	if at < 0 {
		return nil, nil
	}
	return a.answer(ctx, a.questionForDefinition(a.index.Definitions[name][at]), word)
}

var (
	keyEnd    = lazy.Regexp(`^["']?\s*[:=]`)
	promptKey = lazy.Regexp(`\bname["']?:\s*["']?$`)
	setKey    = lazy.Regexp(`\bvarname["']?[:=]\s*["']?$`)
)

// spellsDefinition tells the name of a definition from the same word elsewhere on its line.
func spellsDefinition(text string, word ast.Span, v *varfile.Var) bool {
	line := lineAt(text, word.Start)
	before := text[line.Start:word.Start]
	if v.Value == nil {
		return promptKey().MatchString(before)
	}
	if setKey().MatchString(before) {
		return true
	}
	for at := line.Start; ; {
		found := strings.Index(text[at:line.End], v.Name)
		if found < 0 {
			return false
		}
		other := wordAt(text, at+found)
		if other.In(text) == v.Name && keyEnd().MatchString(text[other.End:line.End]) {
			return other == word
		}
		at = other.End
	}
}
