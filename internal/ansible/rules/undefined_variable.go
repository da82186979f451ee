package rules

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tojinja"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/nearest"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var undefinedVariable = &check.Rule{
	Name:     "undefined-variable",
	Severity: check.Warning,
	Summary:  "An unguarded name that nothing defines",
	Doc: check.Doc(`
A warning where the name is a slip or two from a known one, and in scoped source where its scope is unknown or lacks it. Otherwise a
note, once a file, since inventories often live elsewhere. So is a name that three files spell alike, or two where an encrypted file
may define it.

A name is taken to be an input, and is not reported, if:

- anything guards it with ´default´ or ´is defined´;
- an argument spec declares it;
- a comment shows it, as in ´# proxy_url: ...´;
- it is a key of a file that could be passed with ´-e´;
- it starts with the name of a role that is not in the project.

Nothing is reported in a project with a vars plugin, which may define any name.`),
	Example: `-- site.yml --
- hosts: all
  vars: {listen_port: 80}
  tasks:
    - service: {name: nginx, state: stopped}
    - lineinfile: {path: /etc/nginx/port.conf, line: "listen {{ listen_prot }};"}
    - service: {name: nginx, state: started}
`,
	Harm: check.Doc(`
´--syntax-check´ passes. The run stops nginx, fails on the name, and never starts it again.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		if len(project.Plugins) > 0 {
			return
		}
		var undefined, scopedNames []string
		for name, reads := range project.Reads {
			if len(project.Definitions[name]) == 0 && project.isReadInWanted(name) {
				undefined = append(undefined, name)
			} else if slices.ContainsFunc(reads, (*xref.Read).Qualified) && project.isReadInWanted(name) {
				scopedNames = append(scopedNames, name)
			}
		}
		slices.Sort(scopedNames)
		for _, name := range scopedNames {
			checkScopes(p, project, name)
		}
		p.Go(func(p *check.Pass) { checkUndefined(p, project, undefined) })
	}),
}

func checkUndefined(p *check.Pass, project *ansibleProject, names []string) {
	slices.Sort(names)
	for _, name := range names {
		global, _ := jinjanames.IsGlobal(name)
		if global || isBuiltIn(name) || slices.ContainsFunc(project.Reads[name], mayBeMissing) {
			continue
		}
		if supplied := project.supplied(); !supplied.has(name) {
			reportUndefined(p, project, name, supplied.known)
		}
	}
}

var commonBuiltIns = strings.Fields(
	`inventory_hostname inventory_hostname_short inventory_dir playbook_dir role_path group_names hostvars
	ansible_facts ansible_os_family ansible_distribution ansible_distribution_version ansible_distribution_major_version
	ansible_distribution_release ansible_hostname ansible_architecture ansible_default_ipv4
	ansible_check_mode ansible_play_hosts`,
)

// isBuiltIn takes any name with Ansible's prefix for its own, unless it is a slip away from a common one.
func isBuiltIn(name string) bool {
	if !vars.MayBeBuiltIn(name) {
		// From ansible-core 2.21 on, _task holds the result that a register mapping takes apart.
		return name == "item" || name == "self" || name == "_task" || strings.HasPrefix(name, "molecule_")
	}
	if facts.IsMagic(name) || vars.IsFact(name) {
		return true
	}
	near, ok := nearest.Name(name, commonBuiltIns)
	return !ok || !isSlip(name, near)
}

func isGuarded(read *xref.Read) bool { return read.MaybeLocal || isGuardedIn(read.Root, read.Node) }

// mayBeMissing reports whether a guard is for a read itself. That of vars['a' ~ k] is for the key, and fails without k.
func mayBeMissing(read *xref.Read) bool {
	if !isGuarded(read) {
		return false
	}
	key := tree.Parent(read.Root, read.Node)
	if printed, isPrinted := tojinja.Printed(key); isPrinted && printed == read.Node {
		key = tree.Parent(read.Root, key)
	}
	joined, isJoined := key.(*ast.Binary)
	index, isKey := tree.Parent(read.Root, key).(*ast.Index)
	return read.MaybeLocal || !isJoined || joined.Op != ast.Concat && joined.Op != ast.Add || !isKey || index.Key != key
}

// isGuardedIn reports whether a part of an expression is under something that catches an undefined value.
func isGuardedIn(root, part ast.Node) (guarded bool) {
	tree.Walk(root, func(n ast.Node) bool {
		if n.Range().End <= part.Range().Start || part.Range().End <= n.Range().Start {
			return false
		}
		name, args, _ := types.Applied(n)
		var subject ast.Node
		if pair, ok := n.(*ast.Binary); ok && pair.Op == ast.Coalesce {
			subject = pair.Left
		} else if len(args) > 0 && slices.Contains([]string{"default", "d", "defined", "undefined", "mandatory"}, name) {
			subject = args[0]
		}
		guarded = guarded ||
			subject != nil && subject.Range().Start <= part.Range().Start && part.Range().End <= subject.Range().End
		return !guarded
	})
	return guarded
}

// isSlip reports whether two names differ as a mistyped one does, and not as siblings such as db_ip4 and db_ip6 or
// rgw_port and mgr_port do.
func isSlip(name, near string) bool {
	last := len(name) - 1
	other := len(near) - 1
	if other < 0 ||
		name[0]|0x20 != near[0]|0x20 && name[last]|0x20 != near[other]|0x20 {
		return false // one slip is not at both ends
	}
	if strings.EqualFold(strings.ReplaceAll(name, "_", ""), strings.ReplaceAll(near, "_", "")) {
		return !strings.HasPrefix(name, "_") && !strings.HasPrefix(near, "_")
	}
	typed := strings.Split(name, "_")
	meant := strings.Split(near, "_")
	if len(typed) != len(meant) {
		return false
	}
	slips := 0
	for i, word := range typed {
		if word == meant[i] {
			continue
		}
		distance := nearest.Distance(word, meant[i])
		longest := max(len(word), len(meant[i]))
		swapped := slices.Equal(sortedBytes(word), sortedBytes(meant[i]))
		if strings.ContainsFunc(word+meant[i], unicode.IsDigit) || longest < 4 && !swapped ||
			longest < 5 && len(word) == len(meant[i]) && !swapped ||
			distance > 1+longest/9 {
			return false
		}
		slips++
	}
	return slips == 1
}

func sortedBytes(word string) []byte { return slices.Sorted(slices.Values([]byte(word))) }

func reportUndefined(p *check.Pass, project *ansibleProject, name string, known []string) {
	d := check.Diagnostic{
		Message: "nothing in the project defines " + name,
		Minor:   true,
		Advice:  "define it, or guard it with default",
	}
	var slips, alike []string
	for _, other := range known {
		if max(len(other)-len(name), len(name)-len(other)) <= 2 && isSlip(name, other) {
			slips = append(slips, other)
		}
		// A name that is not even a slip away is offered only if it starts alike.
		if strings.HasPrefix(other, name[:(len(name)+1)/2]) {
			alike = append(alike, other)
		}
	}
	if near, found := nearest.Name(name, slips); found {
		d.Message = d.Message + "; did you mean " + near + "?"
		d.Advice = "correct the name, or define it"
		d.Minor = project.isLikelySupplied(name)
		if defined := project.Definitions[near]; len(defined) > 0 {
			d.Related = []check.Related{check.AtVar(defined[0]).Labeled(near + " is defined here")}
		}
	} else if near, found := nearest.Name(name, alike); found {
		d.Message = d.Message + "; the nearest is " + near
		d.Advice = "correct the name, or define it"
	}
	var last *varfile.File
	for _, read := range project.Reads[name] {
		site := project.siteOf[read.Site]
		here := d
		if site == nil || d.Minor && site.Site.File == last {
			continue
		}
		if scope, ok := misspeltScope(read); ok {
			here = check.Diagnostic{Message: fmt.Sprintf("there is no scope %s; did you mean %s?", name, scope)}
		}
		last = site.Site.File
		here.Place = site.At(read.Node.Range())
		here.Subject = name
		p.Report(here)
	}
}

// isLikelySupplied reports whether a name is read in too many files for a slip. That is three, or two if an encrypted
// file may define it.
func (p *ansibleProject) isLikelySupplied(name string) bool {
	files := map[*varfile.File]bool{}
	for _, read := range p.Reads[name] {
		files[read.Site.File] = true
	}
	mayDefine := func(f *varfile.File) bool { return f.Vaulted() && p.Kind(f) == ansible.VarsFile && p.MayHide(f, name) }
	return len(files) > 2 || len(files) == 2 && slices.ContainsFunc(p.files, mayDefine)
}

func misspeltScope(read *xref.Read) (string, bool) {
	var scopes []string
	for _, scope := range scoped.Order {
		scopes = append(scopes, string(scope))
	}
	near, ok := nearest.Name(read.Name, scopes)
	_, keyed := tree.Parent(read.Root, read.Node).(*ast.Member)
	return near, ok && keyed && read.Naked() && unicode.IsUpper(rune(read.Name[0]))
}

// checkScopes finds a name that is defined, but never in the scope that is asked for.
func checkScopes(p *check.Pass, project *ansibleProject, name string) {
	levels := project.Levels[name]
	for _, read := range project.Reads[name] {
		site := project.siteOf[read.Site]
		if site == nil || !read.Qualified() || levels == 0 || levels.Has(vars.ExtraVars) || vars.MayBeBuiltIn(name) ||
			isGuarded(read) {
			continue
		}
		if slices.ContainsFunc(read.Chain, func(from scoped.Source) bool {
			return from.Namespace != "" || from.Role != "" ||
				levels.Any(func(level vars.Level) bool { return level.Scope() == from.Scope })
		}) {
			continue
		}
		scope := read.Chain[0].Scope
		p.Report(check.Diagnostic{
			Place:   site.At(read.Node.Range()),
			Message: fmt.Sprintf("%s is undefined: the project defines %s only in other scopes", site.Brief(read.Node), name),
			Advice:  "name the scope that has it",
			Related: site.definitionsOf(read.Node, ^types.Kind(0)),
			Minor:   scope == scoped.Global || scope == scoped.Host && len(project.Inventories) == 0,
		})
	}
}
