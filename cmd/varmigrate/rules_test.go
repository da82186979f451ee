package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	ansiblerules "github.com/varmigrate/varmigrate/internal/ansible/rules"
	argorules "github.com/varmigrate/varmigrate/internal/argo/rules"
	"github.com/varmigrate/varmigrate/internal/check"
	helmrules "github.com/varmigrate/varmigrate/internal/helm/rules"
	hierarules "github.com/varmigrate/varmigrate/internal/hiera/rules"
	langrules "github.com/varmigrate/varmigrate/internal/lang/rules"
	"github.com/varmigrate/varmigrate/internal/report"
	saltrules "github.com/varmigrate/varmigrate/internal/salt/rules"
	"github.com/varmigrate/varmigrate/lint"
)

var update = flag.Bool("update", false, "write docs/rules.md anew")

const rulesHeading = `# Rules

Each rule of ` + "`varmigrate lint`" + ` is shown here with an example and its finding. [Linting](lint.md) says how to silence a rule or
change its level.

<!-- Generated from the rules by: go test ./cmd/varmigrate -run RulesPage -update -->
`

// rulesByHost gives a table of the rules for each host.
func rulesByHost(t *testing.T) string {
	t.Helper()
	var tables strings.Builder
	listed := 0
	for _, host := range []struct {
		name  string
		rules []*check.Rule
	}{
		{"Several languages", slices.Concat(langrules.First, langrules.Last)},
		{"Ansible", ansiblerules.Rules},
		{"Argo and Helm", slices.Concat(argorules.Rules, helmrules.Rules)},
		{"Salt", saltrules.Rules},
		{"Hiera", hierarules.Rules},
	} {
		fmt.Fprintf(&tables, "\n| %s | Finds |\n|---|---|\n", host.name)
		for _, rule := range host.rules {
			fmt.Fprintf(&tables, "| [`%s`](#%[1]s) | %s |\n", rule.Name, strings.ReplaceAll(rule.Summary, "|", `\|`))
		}
		listed += len(host.rules)
	}
	if listed != len(lint.Rules()) {
		t.Errorf("the tables list %d of %d rules", listed, len(lint.Rules()))
	}
	return tables.String()
}

func TestRulesPage(t *testing.T) {
	path, err := filepath.Abs("../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	page.WriteString(rulesHeading + rulesByHost(t))
	for _, rule := range lint.Rules() {
		page.WriteString("\n")
		if err := report.Rule(&page, rule); err != nil {
			t.Fatal(err)
		}
		page.WriteString("\n```text\n" + runExample(t, rule) + "```\n")
	}
	if *update {
		err = os.WriteFile(path, []byte(page.String()), 0o666)
	}
	if stored, _ := os.ReadFile(path); err != nil || string(stored) != page.String() {
		t.Errorf("docs/rules.md is out of date; run this test with -update (%v)", err)
	}
}

// runExample gives the findings in a rule's example, and the lines that its fix changes.
func runExample(t *testing.T, rule lint.Rule) string {
	files, err := txtar.FS(txtar.Parse([]byte(rule.Example)))
	t.Chdir(t.TempDir())
	if err != nil || os.CopyFS(".", files) != nil {
		t.Fatalf("the example of %s cannot be unpacked: %v", rule.Name, err)
	}
	var out strings.Builder
	for _, fix := range []bool{false, true} {
		result, err := lint.Paths(t.Context(), []string{"."}, lint.Options{Only: []string{rule.Name}, Fix: fix})
		if err != nil || !fix && (!result.Fails() || report.Findings(&out, result.Findings) != nil) {
			t.Fatalf("%s finds nothing in its example: %v", rule.Name, err)
		}
		for _, change := range result.Changes {
			for line := range strings.Lines(change.Diff()) {
				if (line[0] == '+' || line[0] == '-') && line[1] != line[0] {
					out.WriteString(line)
				}
			}
		}
	}
	return strings.TrimRight(out.String(), "\n") + "\n"
}
