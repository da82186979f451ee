package rules

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

const oldVaultTag = "!vault-encrypted"

var oldTag = lazy.Regexp(`!(!omap|!pairs|vault-encrypted)\b`)

func findOldTags(p *check.Pass, f *varfile.File) {
	if !oldTag().MatchString(f.Text) || f.Root() == nil {
		return
	}
	var found []check.Diagnostic
	// A tag is no part of a scalar's value, so one fix edits the file's text for all of them.
	fix := &check.Fix{Alone: true}
	var visit func(n *yaml.Node)
	visit = func(n *yaml.Node) {
		if slices.Contains([]string{"!!omap", "!!pairs", oldVaultTag}, n.Tag) {
			d := check.Diagnostic{
				Place:   check.OnLine(f, n.Line, n.Tag),
				Message: "the tag " + n.Tag + " fails from ansible-core 2.23",
				Advice:  "write a plain mapping, which keeps its order",
			}
			if n.Tag == oldVaultTag {
				d.Advice = "write !vault"
				if start := offsetOnLine(f, n.Line, oldVaultTag); start >= 0 {
					fix.Edits = append(fix.Edits, source.Edit{Start: start, End: start + len(oldVaultTag), Text: "!vault"})
					d.Fix = fix
				}
			}
			found = append(found, d)
		}
		for _, child := range n.Content {
			visit(child)
		}
	}
	visit(f.Root())
	for _, d := range found {
		p.Report(d)
	}
}

// offsetOnLine returns the offset in a file of a word that a line has once, or -1.
func offsetOnLine(f *varfile.File, line int, word string) int {
	if strings.Count(f.Line(line), word) != 1 {
		return -1
	}
	for start := 0; ; start += len(word) {
		start += strings.Index(f.Text[start:], word)
		if at, _ := f.Position(start); at == line {
			return start
		}
	}
}
