package lint

import (
	"path/filepath"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

var deprecatedSetting = Rule{
	Name:     "deprecated-setting",
	Severity: Warning,
	Summary:  "A setting in `ansible.cfg` that ansible-core 2.19 deprecates",
	Doc: doc(
		`These are ´ansible_managed´, ´jinja2_native´ and ´jinja2_extensions´. Each needs a change elsewhere, so there is no fix.`,
	),
	Example: `-- ansible.cfg --
[defaults]
ansible_managed = Do not edit
-- site.yml --
- hosts: all
`,
	run: func(p *pass) {
		advice := map[string]string{
			"ansible_managed":   "define the variable ansible_managed, in group_vars/all for instance",
			"jinja2_native":     "remove it once you run 2.19, where templates are always native",
			"jinja2_extensions": "replace what the extensions do with filters, tests or lookups",
		}
		for _, project := range p.projects {
			for _, path := range project.Paths {
				if filepath.Base(path) != "ansible.cfg" {
					continue
				}
				f := project.Loader.Load(path)
				for _, at := range deprecatedKey().FindAllStringSubmatchIndex(f.Text, -1) {
					key := strings.ToLower(f.Text[at[2]:at[3]])
					p.report(
						diagnostic{
							place:   between(f, at[2], at[3], key),
							message: "the setting " + key + " is deprecated since ansible-core 2.19",
							advice:  advice[key],
						},
					)
				}
			}
		}
	},
}

var deprecatedKey = lazy.Regexp(`(?im)^[ \t]*(ansible_managed|jinja2_native|jinja2_extensions)[ \t]*[=:]`)
