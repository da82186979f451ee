package argo

import (
	"math/big"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A spec is the workflow spec of one resource.
type spec struct {
	manifest       *Manifest
	kind           string
	resource, node *yaml.Node
	templates      map[*yaml.Node]*template // inline ones too
	inOrder        []*template
	named          map[string]*template
	parameters     map[string]*yaml.Node
	globalOutputs  []string
	kubeflow       func() bool

	// Set by Link.
	bases, uses, users []*spec
	incomplete         bool // it refers to a template that is not in the tree
}

type template struct {
	spec    *spec
	node    *yaml.Node
	holder  *step // the step that it is written inside, if it is inline
	inputs  map[string]*yaml.Node
	outputs map[string]*yaml.Node
	steps   []*step
	named   map[string]*step
	byNode  map[*yaml.Node]*step
	dag     bool
	// branches is set in a DAG that can go on past a task that failed or was left out.
	branches bool
	// unsettled is set if rendering may add steps, or change their names or order.
	unsettled bool

	calls []call // set by Link

	// These are worked out at the first use, which comes after Link.
	ancestry    func() []big.Int
	names       func() []string
	widest      func() int
	keptResults func() (map[string]bool, bool)
}

// A step is one of a steps template's steps or one of a DAG's tasks.
type step struct {
	template     *template
	node         *yaml.Node
	index, group int
	dependencies []string
	succeeded    []string // the dependencies that must have succeeded
	loop         *loop

	callees []*template // set by Link; empty if the template is not in the tree
}

// A call is one place from which a template is given arguments.
type call struct {
	arguments map[string]*yaml.Node
	from      Scope
	open      bool // rendering may add arguments
}

func text(n *yaml.Node, keys ...string) string { return source.Text(source.Get(n, keys...)) }

func has(n *yaml.Node, keys ...string) bool {
	value := source.Get(n, keys...)
	return value != nil && value.Tag != "!!null"
}

func byName(n *yaml.Node, keys ...string) map[string]*yaml.Node {
	named := map[string]*yaml.Node{}
	for _, item := range source.Items(source.Get(n, keys...)) {
		named[text(item, "name")] = item
	}
	return named
}

func newSpec(m *Manifest, kind string, resource, node *yaml.Node) *spec {
	s := &spec{
		manifest: m, kind: kind, resource: resource, node: node,
		templates: map[*yaml.Node]*template{}, named: map[string]*template{},
		parameters: byName(node, "arguments", "parameters"),
	}
	s.kubeflow = sync.OnceValue(s.markedByKubeflow)
	for _, item := range source.Items(source.Get(node, "templates")) {
		s.named[text(item, "name")] = s.addTemplate(source.Resolve(item), nil)
	}
	return s
}

// shared reports whether other workflows run this spec's templates, with parameters and settings of their own.
func (s *spec) shared() bool { return s.kind == templateKind || s.kind == clusterTemplateKind }

func (s *spec) addTemplate(node *yaml.Node, holder *step) *template {
	t := &template{
		spec: s, node: node, holder: holder, dag: has(node, "dag"),
		inputs: byName(node, "inputs", "parameters"), outputs: byName(node, "outputs", "parameters"),
		named: map[string]*step{}, byNode: map[*yaml.Node]*step{},
		branches: mayGain(node, "dag", "target") && has(node, "dag"),
	}
	t.ancestry = sync.OnceValue(t.traceAncestry)
	t.names = sync.OnceValue(t.declaredNames)
	t.widest = sync.OnceValue(t.mostStepsInScope)
	t.keptResults = sync.OnceValues(t.findKeptResults)
	t.unsettled = lackingNames(node, "steps") && !t.dag || lackingNames(node, "dag", "tasks") && !has(node, "steps")
	s.templates[node] = t
	s.inOrder = append(s.inOrder, t)
	for _, output := range t.outputs {
		if name := text(output, "globalName"); name != "" {
			s.globalOutputs = append(s.globalOutputs, name)
		}
	}
	for group, parallel := range source.Items(source.Get(node, "steps")) {
		for _, item := range source.Items(parallel) {
			t.addStep(source.Resolve(item), group)
		}
	}
	for _, item := range source.Items(source.Get(node, "dag", "tasks")) {
		t.addStep(source.Resolve(item), 0)
	}
	return t
}

var (
	dependency = lazy.Regexp(`([a-zA-Z0-9][-a-zA-Z0-9]*)(\.[A-Za-z]+)?`)
	branching  = lazy.Regexp(`\|\||!|\.(Failed|Errored|Skipped|Omitted|AnySucceeded|AllFailed)`)
)

func (t *template) addStep(node *yaml.Node, group int) {
	s := &step{template: t, node: node, index: len(t.steps), group: group, loop: newLoop(node)}
	for _, name := range source.Items(source.Get(node, "dependencies")) {
		s.dependencies = append(s.dependencies, source.Text(name))
	}
	depends := text(node, "depends")
	for _, match := range dependency().FindAllStringSubmatch(depends, -1) {
		s.dependencies = append(s.dependencies, match[1])
		if match[2] == ".Succeeded" && !strings.ContainsAny(depends, "|!") && !IsUnknown(depends) {
			s.succeeded = append(s.succeeded, match[1])
		}
	}
	t.branches = t.branches || branching().MatchString(depends) ||
		t.dag && (lacking(node, "depends") || lacking(t.node, "dag", "tasks"))
	t.unsettled = t.unsettled || t.dag && (lacking(node, "depends") || holdsUnknown(source.Get(node, "dependencies")))
	t.steps = append(t.steps, s)
	t.named[text(node, "name")] = s
	t.byNode[node] = s
	if inline := source.Get(node, "inline"); inline != nil {
		s.callees = []*template{t.spec.addTemplate(inline, s)}
	}
}

func (t *template) is(kinds ...string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return has(t.node, kind) })
}

func (t *template) runsPod() bool {
	return t.is("container", "containerSet", "script", "resource", "data")
}

func (t *template) givesResult() bool {
	return t.is("container", "containerSet", "script", "data", "http", "plugin")
}

func (s *step) optional() bool {
	return mayGain(s.node, "when") || mayGain(s.node, "continueOn") || s.loop != nil && s.loop.mayBeEmpty
}

// mayLackOutputs reports whether reader can run, or with no reader the template can end, although s gave no outputs.
func (s *step) mayLackOutputs(reader *step) bool {
	if reader != nil && slices.Contains(reader.succeeded, text(s.node, "name")) {
		return false
	}
	return s.optional() || s.template.branches ||
		reader == nil &&
			slices.ContainsFunc(s.template.steps, func(other *step) bool { return s.dependsOn(other) && other.optional() })
}
