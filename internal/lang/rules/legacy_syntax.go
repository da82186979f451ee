package rules

import (
	"strings"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/rewrite"
)

var legacySyntax = &check.Rule{
	Name:     "legacy-syntax",
	Severity: check.Off,
	Summary:  "Anything that `rewrite` would change",
	Doc: check.Doc(`
Turn it on once a project is migrated, so that it stays so. Ansible counts only in a project that holds scoped source or has the setting
´scoped´. ´lint --fix´ never migrates; run ´rewrite -w´.`),
	Example: `-- workflow.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Workflow
spec:
  templates:
    - name: main
      container:
        image: alpine
        args:
          - "{{=workflow.namespace}}"
          - "{{workflow.name}}"
`,
	Harm: check.Doc(`
The workflow runs, but a line that was added after the migration has brought the old syntax back. Readers must know two languages
again, and the next ´rewrite´ changes a file that nobody meant to touch.`),
	Run: check.On(func(p *check.Pass, _ *check.Session) {
		options := rewrite.Options{Inventories: p.Inventories, ExtraVars: p.ExtraVars, AnsibleVersion: p.AnsibleVersion}
		options.IgnoreMachine = true
		if p.Piped != nil && p.Piped.Err == nil {
			options.Stdin = strings.NewReader(p.Piped.File.Text)
			options.StdinName = p.Piped.Name
		}
		result, err := rewrite.Paths(p.Context, p.Paths, options)
		if err != nil {
			p.Fail(err)
			return
		}
		for _, site := range result.Sites {
			if site.Status != rewrite.Rewritten {
				continue
			}
			first, _, _ := strings.Cut(site.Before, "\n")
			p.Report(check.Diagnostic{
				Place: check.Place{
					File:      p.Loader.Load(site.File),
					Line:      site.Line,
					Column:    site.Column,
					EndLine:   site.Line,
					EndColumn: site.Column + utf8.RuneCountInString(first),
					Subject:   site.Before,
				},
				Message: "this is not migrated: rewrite would make it `" + check.Shorten(site.After) + "`",
				Advice:  "run varmigrate rewrite -w",
			})
		}
	}),
}
