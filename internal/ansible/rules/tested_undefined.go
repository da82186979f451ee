package rules

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

var testedUndefined = &check.Rule{
	Name:     "tested-undefined",
	Severity: check.Warning,
	Fixes:    check.Restores,
	Summary:  "A test of a value that may be undefined, whose answer changed in 2.19",
	Doc: check.Doc(`
´is string´, ´is none´, ´is false´ and the other tests of type were false for an undefined value, and fail on it from ansible-core 2.19.
They are reported for a name that may be missing and that other code guards, and for a key that its mapping may lack. The fix asks
´is defined´ first.

A list or mapping with a member that needs an undefined name used to be undefined as a whole, and now is not. ´default´ or
´is defined´ on it gets a note.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - debug: {msg: "{{ proxy | default('no proxy') }}"}
    - debug: {msg: one proxy}
      when: proxy is string
`,
	Harm: check.Doc(`Without ´proxy´ the second task is skipped before 2.19. From then on it fails.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		for site := range project.sitesMentioning(" is ", "is(", "sameas(") {
			for e := range site.expressions {
				tree.Walk(e.Root, func(n ast.Node) bool {
					if test, ok := asJinja(n).(*ast.Test); ok && slices.Contains(typeTests, jinjanames.Short(test.Name)) {
						checkTypeTest(p, site, test)
					}
					return true
				})
			}
		}
		checkGuardedCollections(p, project)
	}),
}

func checkTypeTest(p *check.Pass, site *ansibleSite, test *ast.Test) {
	if !tree.IsPlain(test.X) || tree.SubjectOf(test.X) != test.X {
		return
	}
	project := site.project
	subject := test.X.Range().In(site.Value)
	if read := project.ReadAt(site.Site, test.X); read != nil {
		if read.MaybeLocal || !site.mayLack(read.Name) {
			return
		}
	} else if _, _, isKeyed := tree.Keyed(test.X); !isKeyed || !project.kinds.TypeOf(site.Site, test.X).Seen().May(types.Undefined) {
		return
	}
	if site.isSureField(test.X) {
		return
	}
	if strings.Contains(site.Value[:test.Start], subject+" ==") ||
		strings.Contains(site.Value[:test.Start], subject+" !=") {
		return // a comparison has always failed on it
	}
	if owner, _, isKeyed := tree.Keyed(test.X); isKeyed && site.reads(owner, "vars") {
		return // vars-dictionary would replace the guard, and this rule would add it again
	}
	word := subject
	if _, key, isKeyed := tree.Keyed(test.X); isKeyed {
		word = key
	}
	if site.hasGuardOf(word, test) || site.isUnderCondition(word) {
		return
	}
	d := check.Diagnostic{
		Place: site.At(test.Span),
		Message: "`" + site.Brief(test.X) + "` may be undefined, for which this test was " +
			strconv.FormatBool(test.Negated) + ", and fails from ansible-core 2.19",
		Advice: "ask first whether it is defined",
		// The task that renders a file or reads a variable may have the guard.
		Minor: site.Task == nil,
	}
	guard := subject + " is defined and "
	if test.Negated {
		guard = subject + " is not defined or "
	}
	if len(site.ancestors(test)) == 0 {
		d.Fix = site.Edit(insertion(test.Start, guard))
	} else {
		d.Fix = site.Edit(check.Wrap(test, "("+guard, ")")...)
	}
	p.Report(d)
}

// isSureField reports whether a node reads a field that a result has here. A task that is not skipped always gives
// failed, and the fields of its module unless it fails.
func (site *ansibleSite) isSureField(n ast.Node) bool {
	owner, key, _ := tree.Keyed(n)
	if owner == nil || site.Task == nil {
		return false
	}
	read := site.project.ReadAt(site.Site, owner)
	if read == nil {
		return false
	}
	setters := site.settersOf(read.Name)
	if len(setters) != 1 {
		return false
	}
	task := site.project.taskThatSets(setters[0])
	if task == nil || !task.Registers(read.Name) || task.Loops() || !site.runsOnlyAfter(task) {
		return false
	}
	isOfCommand := slices.Contains([]string{"command", "shell"}, task.Module) &&
		slices.Contains([]string{"rc", "stdout", "stderr"}, key)
	return key == "failed" || isOfCommand && task.Keyword("ignore_errors") == nil && task.Keyword("failed_when") == nil
}

// runsOnlyAfter reports whether a task has no condition that the site's own task lacks.
func (site *ansibleSite) runsOnlyAfter(task *ansible.Task) bool {
	earlier := site.project.Steps[task]
	own := site.project.Steps[site.Task]
	if len(earlier) == 0 || len(own) == 0 {
		return !task.Conditional()
	}
	shared := conditionsOver(own[0], true)
	return !slices.ContainsFunc(conditionsOver(earlier[0], true), func(condition string) bool {
		return !slices.Contains(shared, condition)
	})
}

// A guard is a test, default or in that asks whether something is there.
type guard struct {
	node  ast.Node
	asked string
}

// hasGuardOf reports whether a site asks anywhere if a name or key is there.
func (site *ansibleSite) hasGuardOf(word string, except *ast.Test) bool {
	if site.guards == nil {
		site.guards = site.findGuards()
	}
	return slices.ContainsFunc(site.guards, func(g guard) bool {
		return g.node != except && strings.Contains(g.asked, word)
	})
}

func (site *ansibleSite) findGuards() []guard {
	guards := []guard{}
	for e := range site.expressions {
		tree.Walk(e.Root, func(n ast.Node) bool {
			if asked := askedFor(n); asked != nil {
				guards = append(guards, guard{n, asked.Range().In(site.Value)})
			}
			return true
		})
	}
	return guards
}

// askedFor returns the part of a guard that may be missing, and nil for any other node.
func askedFor(n ast.Node) ast.Node {
	switch n := asJinja(n).(type) {
	case *ast.Test:
		if strings.HasSuffix(n.Name, "defined") {
			return n.X
		}
	case *ast.Filter:
		if isDefault(n) {
			return n.X
		}
	case *ast.Binary:
		if n.Op == ast.In || n.Op == ast.NotIn || n.Op == ast.Coalesce {
			return n.Left
		}
	}
	return nil
}

// checkGuardedCollections finds a guard of a list or mapping that is always defined, but has a member that may not be.
func checkGuardedCollections(p *check.Pass, project *ansibleProject) {
	done := map[string]bool{}
	for _, site := range project.sites {
		definitions := project.Definitions[site.Variable]
		if len(definitions) != 1 || definitions[0].Value == nil || done[site.Variable] ||
			source.Resolve(definitions[0].Value).Kind == yaml.ScalarNode {
			continue
		}
		reads := project.ReadsIn(site.Site)
		at := slices.IndexFunc(reads, func(read xref.Read) bool {
			return read.Route == xref.Direct && project.isOptionalInput(read.Name) && !site.hasGuardOf(read.Name, nil)
		})
		if at < 0 {
			continue
		}
		done[site.Variable] = true
		for _, read := range project.Reads[site.Variable] {
			if reader := project.siteOf[read.Site]; reader != nil && reader.isGuardedItself(read) {
				p.Report(check.Diagnostic{
					Place: reader.At(read.Node.Range()),
					Message: "without " + reads[at].Name + " all of " + read.Name +
						" was undefined, and from ansible-core 2.19 only that member is",
					Advice:  "guard the member",
					Minor:   true,
					Related: []check.Related{site.At(reads[at].Node.Range()).Labeled("the member is here")},
				})
			}
		}
	}
}
