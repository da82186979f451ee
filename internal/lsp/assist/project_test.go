package assist_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/lsp/analysis"
	"github.com/varmigrate/varmigrate/internal/lsp/assist"
)

// cursor marks a place in a text.
const cursor = "‸"

// A project is a folder that an editor has open. It is the working directory.
type project struct {
	*testing.T
	analysis  *analysis.Analysis
	assistant *assist.Assistant
}

func open(t *testing.T, archive string) project {
	t.Helper()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
	return project{t, analysis.New("."), assist.New()}
}

func (p project) snapshot() *analysis.Snapshot {
	p.Helper()
	snapshot, err := p.analysis.Mended(p.Context())
	if err != nil {
		p.Fatal(err)
	}
	return snapshot
}

// hover returns the Markdown at the first place in a file that fits a marked text, and the text of its range.
func (p project) hover(path, marked string) (markdown, covered string) {
	p.Helper()
	snapshot := p.snapshot()
	text := snapshot.File(path).Text
	before, after, _ := strings.Cut(marked, cursor)
	at := strings.Index(text, before+after)
	if at < 0 {
		p.Fatalf("%s has no %q", path, marked)
	}
	hover, err := p.assistant.Hover(p.Context(), snapshot, path, at+len(before))
	if err != nil {
		p.Fatal(err)
	}
	if hover == nil {
		return "", ""
	}
	return hover.Markdown, text[hover.Start:hover.End]
}

// wantHover checks for some texts, in order. One that starts with ! must be nowhere, and with none there is no hover.
func (p project) wantHover(path, marked string, wanted ...string) {
	p.Helper()
	markdown, _ := p.hover(path, marked)
	if len(wanted) == 0 && markdown != "" {
		p.Errorf("%s: want no hover, got:\n%s", marked, markdown)
	}
	rest := markdown
	for _, text := range wanted {
		if unwanted, negated := strings.CutPrefix(text, "!"); negated {
			if strings.Contains(markdown, unwanted) {
				p.Errorf("%s: has %q:\n%s", marked, unwanted, markdown)
			}
			continue
		}
		_, after, found := strings.Cut(rest, text)
		if !found {
			p.Errorf("%s: lacks %q, or has it too early:\n%s", marked, text, markdown)
			return
		}
		rest = after
	}
}

// complete types a marked text at the end of a file.
func (p project) complete(path, marked string) []assist.Item {
	p.Helper()
	saved, err := os.ReadFile(path)
	if err != nil {
		p.Fatal(err)
	}
	before, after, _ := strings.Cut(string(saved)+marked, cursor)
	p.analysis.SetText(path, before+after)
	defer p.analysis.DropText(path)
	completion, err := p.assistant.Complete(p.Context(), p.snapshot(), path, before+after, len(before))
	if err != nil {
		p.Fatal(err)
	}
	if completion == nil {
		return nil
	}
	return completion.Items
}

func (p project) wantNames(path, marked, wanted string) {
	p.Helper()
	var names []string
	for _, item := range p.complete(path, marked) {
		names = append(names, item.Name)
	}
	if got := strings.Join(names, " "); got != wanted {
		p.Errorf("%q: got %q, want %q", marked, got, wanted)
	}
}
