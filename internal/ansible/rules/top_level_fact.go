package rules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

var topLevelFact = &check.Rule{
	Name:     "top-level-fact",
	Severity: check.Warning,
	Summary:  "A fact that is read as a variable of its own, which ends in ansible-core 2.24",
	Doc: check.Doc(`
Finds ´ansible_os_family´ and the other known facts in values, conditions and templates, also through ´hostvars´, ´extract´ and
´map(attribute=...)´. Connection variables such as ´ansible_user´ are no facts.

There is no fix where the project may hide the fact's name, since ´ansible_facts´ would not show that value:

- It defines the name, or passes it with ´-e´. That is a note.
- A script, a CI file or a file of variables that nothing loads may pass it with ´-e´.
- ´template_vars´ or an including template gives it to a template. If the keys of a ´template_vars´ are computed, no template or value is fixed.
- The play loads a wholly encrypted file above the facts: by ´vars_files´, ´include_vars´, a role's vars or ´-e´. One in an inventory loses to them,
  and the setting [´vault-names´](settings.md) rules such a file out.
- It has a vars plugin other than sops', which may define the name where no facts are gathered.
- It sets ´ansible_facts´ itself.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - apt: {name: nginx}
      when: ansible_os_family == 'Debian'
`,
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
			if read := site.project.ReadAt(site.Site, n); read != nil && !read.MaybeLocal {
				reportFact(p, site, n, read.Name, func(fact string) []source.Edit {
					return spellFact(e, n, read.Chain, fact)
				})
			}
			findFactsInHostvars(p, site, e, n)
			if name, args, _ := types.Applied(n); jinjanames.IsLookup(name) && len(args) > 1 && isText(args[0], "vars") {
				name, _ := tree.Text(args[1])
				reportFact(p, site, args[1], name, nil)
			}
			if owner, key, ok := tree.Keyed(n); ok && site.reads(owner, "vars") {
				reportFact(p, site, n, key, nil)
			}
		}, "ansible_")
	}),
}

func isText(n ast.Node, want string) bool {
	text, ok := tree.Text(n)
	return ok && jinjanames.Short(text) == want
}

func spellFact(e check.Expression, n ast.Node, chain []scoped.Source, fact string) []source.Edit {
	if e.Dialect == check.Jinja {
		return []source.Edit{check.Replace(n, scoped.Facts+"["+e.Quoted(fact)+"]")}
	}
	if len(chain) != 1 || chain[0].Namespace != "" || chain[0].Scope != "" && chain[0].Scope != scoped.Host {
		return nil
	}
	all := scoped.Spell(
		scoped.Facts,
		[]scoped.Source{{Scope: scoped.Host}},
		strings.HasPrefix(n.Range().In(e.Value), "H."),
	)
	return []source.Edit{check.Replace(n, toexpr.Print(&ast.Member{X: all, Name: fact}, toexpr.Style{}))}
}

// reportFact reports a name if it is a top-level fact's. edits, which may be nil, gives the fix for the fact's short
// name.
func reportFact(p *check.Pass, site *ansibleSite, n ast.Node, name string, edits func(fact string) []source.Edit) {
	fact, prefixed := strings.CutPrefix(name, "ansible_")
	if !prefixed || !facts.IsFact(fact) || name == scoped.LocalFacts {
		return
	}
	project := site.project
	d := check.Diagnostic{
		Place:   site.At(n.Range()),
		Message: name + " is undefined from ansible-core 2.24, where facts are only in ansible_facts",
		Advice:  fmt.Sprintf("read ansible_facts['%s']", fact),
	}
	d.Subject = name
	for _, v := range slices.Concat(project.Definitions[name], project.Definitions[scoped.Facts]) {
		label := "the project defines " + v.Name + " here, so the two may differ"
		d.Related = append(d.Related, check.AtVar(v).Labeled(label))
	}
	d.Minor = len(project.Definitions[name]) > 0
	if d.Minor {
		d.Message = "Ansible stops defining " + name + " in 2.24, which leaves only the project's own definition"
		d.Advice = "give that definition another name"
	}
	if !d.Minor {
		d.Related = slices.Concat(d.Related, site.hiding(name), site.encryptedOver(name), pluginsHiding(project))
	}
	// A cacheable set_fact writes into ansible_facts, and the var of a registered debug is a key of its result.
	cached := project.Levels[fact].Has(vars.SetFact) &&
		slices.ContainsFunc(project.files, func(f *varfile.File) bool { return strings.Contains(f.Text, "cacheable") })
	isKey := site.Form == ansible.Condition && !site.IsConditional() && site.Task.Keyword("register") != nil
	switch {
	case len(d.Related) > 0:
	case !project.Config(filepath.Dir(site.Site.File.Abs)).InjectFacts:
		d.Message = name + " is undefined, because ansible.cfg turns inject_facts_as_vars off"
	case edits != nil && !cached && !isKey:
		d.Fix = site.Edit(edits(fact)...)
	}
	p.Report(d)
}

func pluginsHiding(project *ansibleProject) (places []check.Related) {
	for _, plugin := range project.Plugins {
		if !plugin.ShowsItsNames() {
			places = append(
				places,
				check.OnLine(plugin.File, 1, "").Labeled("the vars plugin "+plugin.Name+" may define the name"),
			)
		}
	}
	return places
}

func findFactsInHostvars(p *check.Pass, site *ansibleSite, e check.Expression, n ast.Node) {
	if owner, key, ok := tree.Keyed(n); ok && site.isHostvarsOfHost(owner) {
		reportFact(p, site, n, key, func(fact string) []source.Edit {
			path := "[" + e.Quoted(scoped.Facts) + "][" + e.Quoted(fact) + "]"
			return []source.Edit{{Start: owner.Range().End, End: n.Range().End, Text: path}}
		})
	}
	if call, ok := n.(*ast.Call); ok && len(call.Args) > 0 {
		if get, ok := call.Func.(*ast.Member); ok && get.Name == "get" && site.isHostvarsOfHost(get.X) {
			key, _ := tree.Text(call.Args[0])
			reportFact(p, site, call.Args[0], key, func(fact string) []source.Edit {
				return []source.Edit{
					check.Wrap(get.X, "", "["+e.Quoted(scoped.Facts)+"]")[1],
					check.Replace(call.Args[0], e.Quoted(fact)),
				}
			})
		}
	}
	if keys := extractedKeys(site, n); keys != nil {
		first := keys
		open := "["
		closing := "]"
		if list, ok := keys.(*ast.List); ok && len(list.Items) > 0 {
			first = list.Items[0]
			open = ""
			closing = ""
		}
		key, _ := tree.Text(first)
		reportFact(p, site, first, key, func(fact string) []source.Edit {
			return []source.Edit{check.Replace(first, open+e.Quoted(scoped.Facts)+", "+e.Quoted(fact)+closing)}
		})
	}
	if path := attributeOfHosts(site, n); path != nil {
		key, rest, _ := strings.Cut(path.Value, ".")
		reportFact(p, site, path, key, func(fact string) []source.Edit {
			return []source.Edit{check.Replace(path, e.Quoted(strings.TrimSuffix(scoped.Facts+"."+fact+"."+rest, ".")))}
		})
	}
}

// extractArguments returns what follows hostvars in an extract, whether that is mapped over hosts or applied to one.
func extractArguments(site *ansibleSite, n ast.Node) (rest []ast.Node, ok bool) {
	name, args, _ := types.Applied(n)
	if name == "map" && len(args) > 1 {
		if isText(args[1], "extract") {
			name = "extract"
			args = args[1:]
		} else if inner, ok := args[1].(*ast.Call); ok && len(args) == 2 {
			// This is expr's predicate, which is visited for itself.
			rest, ok := extractArguments(site, inner)
			return nil, ok && len(rest) == 0
		}
	}
	if name != "extract" || len(args) < 2 || !site.reads(args[1], "hostvars") {
		return nil, false
	}
	return args[2:], true
}

func extractedKeys(site *ansibleSite, n ast.Node) ast.Node {
	rest, _ := extractArguments(site, n)
	if len(rest) != 1 {
		return nil
	}
	if keyword, ok := rest[0].(*ast.Keyword); ok {
		return keyword.Value
	}
	return rest[0]
}

// attributeOfHosts returns the attribute that a filter such as selectattr reads of the variables of several hosts.
func attributeOfHosts(site *ansibleSite, n ast.Node) *ast.String {
	filter, ok := n.(*ast.Filter)
	if !ok || len(filter.Args) == 0 || !holdsHosts(site, filter.X) {
		return nil
	}
	argument := filter.Args[0]
	if keyword, ok := argument.(*ast.Keyword); ok && keyword.Name == "attribute" {
		argument = keyword.Value
	} else if name := jinjanames.Short(filter.Name); name != "selectattr" && name != "rejectattr" {
		return nil
	}
	path, _ := argument.(*ast.String)
	return path
}

func holdsHosts(site *ansibleSite, n ast.Node) bool {
	n = ast.Unparen(n)
	if call, ok := n.(*ast.Call); ok {
		values, ok := call.Func.(*ast.Member)
		return ok && values.Name == "values" && site.reads(values.X, "hostvars")
	}
	name, args, _ := types.Applied(n)
	if slices.Contains([]string{"selectattr", "rejectattr", "list", "sort"}, name) && len(args) > 0 {
		return holdsHosts(site, args[0])
	}
	rest, ok := extractArguments(site, n)
	return ok && name == "map" && len(rest) == 0
}
