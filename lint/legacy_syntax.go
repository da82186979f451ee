package lint

import (
	"strings"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/rewrite"
)

var legacySyntax = Rule{
	Name: "legacy-syntax", Severity: Off, Summary: "Anything that `rewrite` would change",
	Doc: doc(`
Turn it on once a project is migrated, so that it stays so. Ansible counts only in a project that holds scoped source or has the setting
´scoped´. ´lint --fix´ never migrates; run ´rewrite -w´.`),
	Example: `-- workflow.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Workflow
spec:
  templates:
    - name: main
      container: {image: alpine, args: ["{{workflow.name}}"]}
`,
	run: func(p *pass) {
		if len(p.projects) > 0 {
			return // the pass over the rest covers them too
		}
		options := rewrite.Options{Inventories: p.Inventories, ExtraVars: p.ExtraVars, AnsibleVersion: p.AnsibleVersion}
		options.IgnoreMachine = true
		if p.piped != nil && p.piped.Err == nil {
			options.Stdin = strings.NewReader(p.piped.File.Text)
			options.StdinName = p.piped.Name
		}
		result, err := rewrite.Paths(p.ctx, p.paths, options)
		if err != nil {
			p.errors = append(p.errors, err)
			return
		}
		for _, site := range result.Sites {
			if site.Status != rewrite.Rewritten {
				continue
			}
			first, _, _ := strings.Cut(site.Before, "\n")
			p.report(diagnostic{
				place: place{
					p.loader.Load(site.File),
					site.Line,
					site.Column,
					site.Line,
					site.Column + utf8.RuneCountInString(first),
					site.Before,
				},
				message: "this is not migrated: rewrite would make it `" + shortened(
					site.After,
				) + "`",
				advice: "run varmigrate rewrite -w",
			})
		}
	},
}
