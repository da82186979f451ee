package rules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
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
Finds ´ansible_os_family´ and the other known facts in values, conditions and templates, also through ´hostvars´, ´extract´,
´map(attribute=...)´ and the ´vars´ lookup. Connection variables such as ´ansible_user´ are no facts.

| Read | Finding |
|---|---|
| ´getent_passwd´ and its kin | As any other fact |
| ´packages´, ´services´, ´mount_points´, or a fact of the project's own module | Only after the module, and if the project does not define the name |
| A computed name, as in ´'ansible_' ~ card´ | Fixed if the name can only be a fact's, or the value is used as a network interface's |
| A name that a role's defaults or an inventory also define | That definition takes over in 2.24. The fix reads the fact, and falls back on it |
| Any, with ´inject_facts_as_vars = True´ in ´ansible.cfg´ | None, since only the default changes. A note in a published role, whose users have other settings |

There is no fix where the project may hide the fact's name, since ´ansible_facts´ would not show that value:

- It defines the name above the facts, or passes it with ´-e´. That is a note, unless only one playbook does and others need the fact.
- A script, a CI file or a file of variables that nothing loads may pass it with ´-e´.
- ´template_vars´ or an including template gives it to a template. If the keys of a ´template_vars´ are computed, no template or value is fixed.
- The play loads a wholly encrypted file above the facts: by ´vars_files´, ´include_vars´, a role's vars or ´-e´. One in an inventory loses to them,
  and the setting [´vault-names´](settings.md) rules such a file out.
- It has a vars plugin other than sops', which may define the name where no facts are gathered.
- It sets ´ansible_facts´ itself.

Nor is there one in the ´until´, ´failed_when´, ´changed_when´ or loop of a task that returns facts. There only the top-level names are new.
Nor for a number that is all of a variable which something computes with, as in ´workers: "{{ ansible_processor_vcpus }}"´: before 2.19
only a lone name keeps a number, and the key of ´ansible_facts´ would give text.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - apt: {name: unattended-upgrades}
      when: ansible_os_family | default('') == 'Debian'
`,
	Harm: check.Doc(`
From 2.24 the name is undefined, so the task is skipped on every Debian host and the run still succeeds. Without ´default´ it fails.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		returned := project.returnedFacts()
		holders := namesHoldingFactNames(project)
		words := slices.Concat([]string{"ansible_", "getent_", "discovered_interpreter_"}, returned.names(), holders)
		project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
			f := factFinder{pass: p, site: site, e: e, returned: returned, holders: holders}
			f.findByName(n)
			f.findInHostvars(n)
			f.findInVars(n)
		}, words...)
	}),
}

// A factFinder looks for facts in one expression.
type factFinder struct {
	pass     *check.Pass
	site     *ansibleSite
	e        check.Expression
	returned *returnedFacts
	// holders lists the variables whose values are computed names of facts.
	holders []string
}

// A factRead is a fact as an expression names it.
type factRead struct {
	// variable is the top-level name, and key that in ansible_facts. Both are empty if the name is computed.
	variable, key string
	// spelling is an expression for the key, or is empty if no fix is known to be right.
	spelling string
	// rivals holds the top-level names that the read may stand for, and that something else may give a value.
	rivals []string
}

// named tells whether a variable's name is that of a fact here.
func (f factFinder) named(variable string) (factRead, bool) {
	key, isFact := facts.Key(variable)
	isCertain := isFact
	if !isFact {
		isFact, isCertain = f.returned.reach(f.site, variable)
	}
	if !isFact || variable == scoped.LocalFacts {
		return factRead{}, false
	}
	read := factRead{variable: variable, key: key, rivals: []string{variable}}
	if isCertain {
		read.spelling = f.e.Quoted(key)
	}
	return read, true
}

func (f factFinder) findByName(n ast.Node) {
	read := f.site.project.ReadAt(f.site.Site, n)
	if read == nil || read.MaybeLocal {
		return
	}
	fact, ok := f.named(read.Name)
	if !ok {
		return
	}
	if f.site.mindsLoneNumber(n) {
		fact.spelling = ""
	}
	edits := spellFact(f.e, n, read.Chain, fact.key)
	if !f.site.project.isOnlyFallback(read.Name) {
		f.report(n, fact, edits...)
		return
	}
	if f.isFallbackOfFact(read, fact.key) {
		return
	}
	var fix []source.Edit
	if f.e.Dialect == check.Jinja {
		text := fmt.Sprintf("%s[%s] | default(%s)", scoped.Facts, fact.spelling, read.Name)
		if n != f.e.Root {
			text = "(" + text + ")"
		}
		fix = []source.Edit{check.Replace(n, text)}
	}
	f.reportWith(n, fact, fix, true)
}

// isOnlyFallback reports whether the project defines a name, and only where a fact outranks it.
func (p *ansibleProject) isOnlyFallback(name string) bool {
	mayOutrank := func(v *varfile.Var) bool {
		path := filepath.ToSlash(v.File.Abs)
		return p.Kind(v.File) != ansible.InventoryFile && filepath.Base(filepath.Dir(path)) != "defaults" &&
			!strings.Contains(path, "/defaults/main/") &&
			!strings.Contains(path, "/group_vars/") && !strings.Contains(path, "/host_vars/")
	}
	return len(p.Definitions[name]) > 0 && !slices.ContainsFunc(p.Definitions[name], mayOutrank) &&
		!p.Levels[name].Any(func(level vars.Level) bool { return level > vars.Fact })
}

// isFallbackOfFact reports whether a read is the x of ansible_facts[key] | default(x).
func (f factFinder) isFallbackOfFact(read *xref.Read, key string) bool {
	name, args := tree.Applied(tree.Parent(f.e.Root, read.Node))
	if !jinjanames.IsDefault(name) || len(args) < 2 {
		return false
	}
	owner, first, ok := tree.Keyed(args[0])
	return ok && first == key && f.site.reads(owner, scoped.Facts)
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

// report reports a read of a fact, with the edits that take it from ansible_facts.
func (f factFinder) report(n ast.Node, fact factRead, edits ...source.Edit) {
	f.reportWith(n, fact, edits, false)
}

// reportWith is told whether the edits keep the project's own definition as a fallback.
func (f factFinder) reportWith(n ast.Node, fact factRead, edits []source.Edit, fallsBack bool) {
	site := f.site
	project := site.project
	config := project.Config(filepath.Dir(site.Site.File.Abs))
	staysInjected := config.InjectFacts && config.InjectFactsIsSet
	if role := project.RoleOf(site.Site.File); staysInjected && (role == nil || !role.Published()) {
		return
	}
	d := f.describe(n, fact, config.InjectFacts)
	if staysInjected {
		d.Minor = true
		d.Message += ", for those users of the role who do not set inject_facts_as_vars"
	}
	var hiding []check.Related
	for _, name := range fact.rivals {
		if !fallsBack {
			hiding = append(hiding, definitionsHiding(project, name)...)
		}
		if len(project.Definitions[name]) == 0 || fallsBack {
			hiding = slices.Concat(hiding, site.hiding(name), site.encryptedOver(name))
		}
	}
	hiding = slices.Concat(hiding, definitionsHiding(project, scoped.Facts), pluginsHiding(project))
	if fallsBack {
		for _, v := range project.Definitions[fact.variable] {
			d.Related = append(d.Related, check.AtVar(v).Labeled("this loses to the fact today"))
		}
	}
	d.Related = append(d.Related, hiding...)
	// A cacheable set_fact writes into ansible_facts, and the var of a registered debug is a key of its result.
	cached := project.Levels[fact.key].Has(vars.SetFact) &&
		slices.ContainsFunc(project.files, func(f *varfile.File) bool { return strings.Contains(f.Text, "cacheable") })
	isKey := site.Form == ansible.Condition && !site.IsConditional() && site.Task.Keyword("register") != nil
	if len(hiding) == 0 && config.InjectFacts && fact.spelling != "" && !cached && !isKey && !site.seesOwnFacts() {
		d.Fix = f.e.Edit(edits...)
	}
	if len(project.Definitions[fact.variable]) == 0 || config.InjectFacts {
		f.pass.Report(d)
	}
}

func (f factFinder) describe(n ast.Node, fact factRead, injected bool) check.Diagnostic {
	project := f.site.project
	d := check.Diagnostic{Place: f.site.At(n.Range())}
	subject := fact.variable
	if subject == "" {
		subject = "the fact in `" + f.site.Brief(n) + "`"
		d.Advice = "read it from ansible_facts, without the prefix ansible_"
	} else {
		d.Subject = subject
		d.Advice = fmt.Sprintf("read ansible_facts['%s']", fact.key)
	}
	switch {
	case !injected:
		d.Message = subject + " is undefined, because ansible.cfg turns inject_facts_as_vars off"
	case len(project.Definitions[fact.variable]) == 0 || f.site.runsWithout(fact.variable):
		d.Message = subject + " is undefined from ansible-core 2.24, where facts are only in ansible_facts"
	case project.isOnlyFallback(fact.variable):
		d.Message = subject + " is the fact today, and silently becomes the project's own value in ansible-core 2.24"
		d.Advice += ", with that value as its default"
	default:
		d.Minor = true
		d.Message = "Ansible stops defining " + subject + " in 2.24, which leaves only the project's own definition"
		d.Advice = "give that definition another name"
	}
	return d
}

// runsWithout reports whether only the vars of some playbooks define a name, and another playbook comes to the site.
// For a value or template, it is enough that the playbook runs its role.
func (site *ansibleSite) runsWithout(name string) bool {
	project := site.project
	definitions := project.Definitions[name]
	if project.Levels[name]&^xref.Of(vars.PlayVars, vars.BlockVars, vars.TaskVars) != 0 ||
		slices.ContainsFunc(
			definitions,
			func(v *varfile.Var) bool { return project.Kind(v.File) != ansible.PlaybookFile },
		) {
		return false
	}
	task := site.Task
	if role := project.RoleOf(site.Site.File); task == nil && role != nil {
		for _, f := range role.Files("tasks", "") {
			if tasks := project.TasksIn(f); len(tasks) > 0 {
				task = tasks[0]
			}
		}
	}
	return slices.ContainsFunc(project.Steps[task], func(step *plan.Step) bool {
		book := step.Play.Book.File
		return book.Path != "" && !slices.ContainsFunc(definitions, func(v *varfile.Var) bool { return v.File == book })
	})
}

func definitionsHiding(project *ansibleProject, name string) (places []check.Related) {
	for _, v := range project.Definitions[name] {
		places = append(places, check.AtVar(v).Labeled("the project defines "+name+" here, so the two may differ"))
	}
	return places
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
