package refactor

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var conditionKeys = strings.Fields("when until changed_when failed_when break_when that var")

// checkAnchors refuses where an alias or a merge key uses a spelling of the name as something else.
func (s *search) checkAnchors(f *varfile.File) {
	if s.Kind(f) == ansible.TemplateFile || !strings.Contains(f.Text, "&") || f.Root() == nil {
		return
	}
	conditions := map[*yaml.Node]bool{}
	for _, read := range s.AllReads(s.name) {
		if site := read.Site; site.File == f && site.Expression != nil && site.Text == site.Scalar.Value {
			conditions[site.Scalar] = site.Keyword != "register"
		}
	}
	met := map[*yaml.Node]int{}
	var walk func(n *yaml.Node, key string)
	walk = func(n *yaml.Node, key string) {
		n = source.Resolve(n)
		if s.defining[n] > 0 {
			met[n]++
		}
		if conditions[n] && !slices.Contains(conditionKeys, key) {
			s.obstacle(atNode(f, n), "an anchor shares this condition with a place that takes it as text")
		}
		for i, child := range n.Content {
			if n.Kind == yaml.MappingNode && i%2 == 1 {
				key = n.Content[i-1].Value
			}
			walk(child, key)
		}
	}
	walk(f.Root(), "")
	for n, count := range met {
		if count > s.defining[n] {
			s.obstacle(atNode(f, n), "an anchor shares this with a place where it names no variable")
		}
	}
}

// checkOtherUses refuses where the file of a place is read as something else too.
func (s *search) checkOtherUses(at Place, isDefinition bool) {
	if s.Verbatim[at.File] != 0 {
		s.obstacle(at, "the file is also copied, or read as text or data")
	}
	if !isDefinition {
		return
	}
	for _, name := range s.files.under[at.File] {
		for _, read := range s.AllReads(name) {
			_, key, isKeyed := tree.Keyed(tree.Parent(read.Root, read.Node))
			if !isKeyed || key == s.name || jinjanames.IsDictMethod(key) {
				why := fmt.Sprintf("%s is also loaded into %s, whose key %s may be read here", at.File.Path, name, s.name)
				s.obstacle(atExpression(read.Site, read.Node), why)
			}
		}
	}
}

var lastingCache = lazy.Regexp(`(?m)^fact_caching\s*[=:]\s*(\S+)`)

// checkCacheable refuses where a cacheable set_fact leaves the name among the facts, and something finds it there.
func (s *search) checkCacheable(newName string) {
	var cached []Place
	for _, f := range s.Files() {
		for _, task := range s.TasksIn(f) {
			for _, assignment := range task.Assignments() {
				if assignment.Name == s.name && ansible.MayBeTrue(task.Cacheable(assignment)) {
					cached = append(cached, atLine(f, assignment.Line))
				}
			}
		}
	}
	if len(cached) == 0 {
		return
	}
	settings := s.Loader.Load(filepath.Join(s.Root, "ansible.cfg"))
	if cache := lastingCache().FindStringSubmatch(settings.Text); cache != nil && !strings.HasSuffix(cache[1], "memory") {
		s.obstacle(cached[0], "the fact cache keeps it between runs, under its old name")
	}
	for _, read := range s.AllReads(scoped.Facts) {
		parents := tree.Parents(read.Root)
		access := parents[read.Node]
		_, key, isKeyed := tree.Keyed(access)
		if name, args := applied(parents[access]); key == "get" && name == "get" && len(args) > 1 {
			key, isKeyed = tree.Text(args[1])
		}
		if index, ok := access.(*ast.Index); ok && !isKeyed {
			isKeyed = !s.mayBeAny(s.values.of(read.Site, index.Key))
		}
		if !isKeyed || key == s.name || key == newName {
			s.obstacle(
				atExpression(read.Site, read.Node),
				"a cacheable set_fact puts it in ansible_facts, which is read here",
			)
		}
	}
}

// checkResults is for the registered result of a set_fact, include_vars, add_host or loop, which has the variables as
// keys.
func (s *search) checkResults() {
	for _, f := range s.Files() {
		for _, task := range s.TasksIn(f) {
			if task.Registered == nil || !s.defines(task) {
				continue
			}
			for _, read := range s.AllReads(task.Registered.Name) {
				if mayTakeKey(read, s.name) {
					s.obstacle(atExpression(read.Site, read.Node), "the registered result has the name as a key")
				}
			}
		}
	}
}

func (s *search) defines(task *ansible.Task) bool {
	if task.Loops() && slices.Contains(task.LoopVars(), s.name) {
		return true
	}
	if task.Module == "add_host" {
		return task.Arg(s.name) != nil
	}
	loads := func(step *plan.Step) bool {
		return step.Load != nil && (step.Load.Into == s.name || step.Load.Into == "" &&
			slices.ContainsFunc(step.Load.Files, func(f *varfile.File) bool { return f.Vars().Get(s.name) != nil }))
	}
	return slices.ContainsFunc(s.Steps[task], loads) ||
		slices.ContainsFunc(task.Assignments(), func(a ansible.Assignment) bool { return a.Name == s.name })
}

// holdVariables are the keys of a result on the way to the variables that its task has defined.
var holdVariables = []string{"ansible_facts", "add_host", "host_vars"}

// mayTakeKey reports whether a read of a result may come to one of those variables.
func mayTakeKey(read *xref.Read, name string) bool {
	parents := tree.Parents(read.Root)
	for n := parents[read.Node]; ; n = parents[n] {
		if _, isTest := n.(*ast.Test); isTest {
			return false
		}
		_, key, isKeyed := tree.Keyed(n)
		if !isKeyed || key == name || key == "results" || jinjanames.IsDictMethod(key) {
			return true
		}
		if !slices.Contains(holdVariables, key) {
			return false
		}
	}
}
