package rules

import (
	"path/filepath"
	"strings"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

var deprecatedSetting = &check.Rule{
	Name:     "deprecated-setting",
	Severity: check.Warning,
	Summary:  "A setting in `ansible.cfg` that ansible-core 2.19 deprecates",
	Doc: check.Doc(
		`These are ´ansible_managed´, ´jinja2_native´ and ´jinja2_extensions´. Each needs a change elsewhere, so there is no fix.`,
	),
	Example: `-- ansible.cfg --
[defaults]
ansible_managed = Do not edit
-- site.yml --
- hosts: all
`,
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		advice := map[string]string{
			"ansible_managed":   "define the variable ansible_managed, in group_vars/all for instance",
			"jinja2_native":     "remove it once you run 2.19, where templates are always native",
			"jinja2_extensions": "replace what the extensions do with filters, tests or lookups",
		}
		for _, path := range project.Paths {
			if filepath.Base(path) != "ansible.cfg" {
				continue
			}
			f := project.Loader.Load(path)
			for _, at := range deprecatedKey().FindAllStringSubmatchIndex(f.Text, -1) {
				key := strings.ToLower(f.Text[at[2]:at[3]])
				p.Report(check.Diagnostic{
					Place:   check.Between(f, at[2], at[3], key),
					Message: "the setting " + key + " is deprecated since ansible-core 2.19",
					Advice:  advice[key],
				})
			}
		}
	}),
}

var deprecatedKey = lazy.Regexp(`(?im)^[ \t]*(ansible_managed|jinja2_native|jinja2_extensions)[ \t]*[=:]`)
