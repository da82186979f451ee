package exprlib_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/rewrite"
)

func manualSection(t *testing.T, heading string) string {
	t.Helper()
	page, err := os.ReadFile("../docs/govaluate.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	return section
}

// captures gives the first group of each match.
func captures(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

func checkPlainForm(t *testing.T, text, want string) {
	t.Helper()
	if got, err := rewrite.Translate(
		rewrite.Govaluate,
		text,
		rewrite.Options{Plain: true},
	); err != nil ||
		got.Text != want {
		t.Errorf("%s gives %s (%v), not %s", text, got.Text, err, want)
	}
}

func TestTheManualsProgramsPrintWhatItSays(t *testing.T) {
	section := manualSection(t, "A program, before and after")
	blocks := captures("(?ms)^```\\w+\n(.*?)^```$", section)
	rules := captures("const text = `(.*)`", section)
	if len(blocks) != 3 || len(rules) != 2 {
		t.Fatalf(
			"want two programs with a rule each, and their output; found %d blocks and %d rules",
			len(blocks),
			len(rules),
		)
	}
	checkPlainForm(t, rules[0], rules[1])
	for _, program := range blocks[:2] {
		path := filepath.Join(t.TempDir(), "main.go")
		if err := os.WriteFile(path, []byte(program), 0o666); err != nil {
			t.Fatal(err)
		}
		output, err := exec.CommandContext(t.Context(), "go", "run", path).CombinedOutput()
		if err != nil || string(output) != blocks[2] {
			t.Errorf("%s\nprints\n%s(%v)", program, output, err)
		}
	}
}

func TestTheManualsPlainForms(t *testing.T) {
	rows := captures("(?m)^\\| (`.*) \\|$", manualSection(t, "The plain form"))
	if len(rows) == 0 {
		t.Fatal("there is no table")
	}
	for _, row := range rows {
		before, after, _ := strings.Cut(row, " | ")
		if after == "Unchanged" {
			after = before
		}
		wanted := captures("`(.*?)`", after)
		for i, text := range captures("`(.*?)`", before) {
			checkPlainForm(t, text, wanted[i])
		}
	}
}
