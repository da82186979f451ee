package rules

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
)

var oldTypeName = &check.Rule{
	Name:     "old-type-name",
	Severity: check.Warning,
	Summary:  "A name of Ansible's own types, which `type_debug` no longer gives from 2.19",
	Doc: check.Doc(`
´type_debug´ gave ´AnsibleUnicode´, ´AnsibleUnsafeText´ or ´NativeJinjaText´ for most strings, and now gives ´str´. An undefined value
is no longer an ´AnsibleUndefined´. An expression that has the new name too is not reported.

There is no fix, since ´is string´ is also true for the strings that the old name did not match.`),
	Example: `-- site.yml --
- hosts: all
  vars:
    packages: nginx
  tasks:
    - debug: {msg: "{{ [packages] if packages | type_debug == 'AnsibleUnicode' else packages | list }}"}
`,
	Harm: check.Doc(`It prints a list of one name before 2.19, and a list of five letters from then on.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
			old, isString := n.(*ast.String)
			if !isString {
				return
			}
			now, isOld := newTypeNames[old.Value]
			isNewName := func(other *ast.String) bool { return other.Value == now.name }
			if isOld && !slices.ContainsFunc(ast.All[*ast.String](e.Root), isNewName) {
				p.Report(check.Diagnostic{
					Place:   site.At(old.Span),
					Message: "from ansible-core 2.19 type_debug gives " + now.name + " in place of " + old.Value,
					Advice:  "use the test is " + now.test,
				})
			}
		}, "type_debug")
	}),
}

// A typeName is what type_debug gives, with the test that tells the same on every release.
type typeName struct{ name, test string }

var newTypeNames = map[string]typeName{
	"AnsibleUnicode":               {"str", "string"},
	"AnsibleUnsafeText":            {"str", "string"},
	"AnsibleVaultEncryptedUnicode": {"str", "string"},
	"NativeJinjaText":              {"str", "string"},
	"NativeJinjaUnsafeText":        {"str", "string"},
	"AnsibleUndefined":             {"UndefinedMarker", "undefined"},
}
