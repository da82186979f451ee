// Package types works out, without evaluating it, what type of value an expression of an Ansible project has.
package types

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/kinds"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Kind is the set of types that a value may have.
type Kind = kinds.Kind

// The kinds, which [kinds.Kind] describes.
const (
	Boolean   = kinds.Boolean
	Number    = kinds.Number
	Text      = kinds.Text
	Spelt     = kinds.Spelt
	Empty     = kinds.Empty
	List      = kinds.List
	Mapping   = kinds.Mapping
	Null      = kinds.Null
	Result    = kinds.Result
	Unknown   = kinds.Unknown
	Undefined = kinds.Undefined
	AnyText   = kinds.AnyText
)

// An Inferrer takes a name to have the kinds of all its definitions, wherever they are.
type Inferrer struct {
	index *xref.Index
	names map[string]Kind
}

// New returns the inferrer of a project.
func New(index *xref.Index) *Inferrer { return &Inferrer{index, map[string]Kind{}} }

// Of gives the kind of a part of a site.
func (in *Inferrer) Of(site *ansible.Site, n ast.Node) Kind {
	return in.of(n, func(n ast.Node) (Kind, bool) {
		read := in.index.ReadAt(site, n)
		switch {
		case read == nil:
			return 0, false
		case read.MaybeLocal:
			return Unknown, true
		case site.Task != nil && slices.Index(site.Task.LoopVars(), read.Name) == 0:
			return in.ofItem(site.Task), true
		}
		return in.ofName(read.Name), true
	})
}

// OfTag gives the kind of an expression in a tag that a string holds, and is otherwise as [Inferrer.Of].
func (in *Inferrer) OfTag(site *ansible.Site, n ast.Node) Kind {
	if name, ok := n.(*ast.Name); ok && site.Task != nil && slices.Index(site.Task.LoopVars(), name.Name) == 0 {
		return in.ofItem(site.Task)
	}
	return in.ofBare(n, false)
}

func (in *Inferrer) ofItem(task *ansible.Task) (kind Kind) {
	how, over := task.Loop()
	for _, item := range source.Items(over) {
		kind |= in.ofValue(item)
	}
	if kind == 0 || how != "" && (how != "items" || kind.May(List)) {
		return Unknown
	}
	return kind
}

func (in *Inferrer) ofName(name string) Kind {
	if kind, ok := in.names[name]; ok {
		return kind
	}
	in.names[name] = Unknown // for a value that reads itself
	kind := builtIn[name]
	for _, v := range in.index.Definitions[name] {
		kind |= in.OfDefinition(v)
	}
	if kind == 0 || builtIn[name] == 0 && in.index.PluginMayGive(name) {
		kind |= Unknown
	}
	in.names[name] = kind
	return kind
}

// OfDefinition gives the kind of one definition.
func (in *Inferrer) OfDefinition(v *varfile.Var) Kind {
	switch {
	case v.Value != nil:
		return in.ofValue(v.Value)
	case in.index.Levels[v.Name].Has(vars.Register) && !in.index.Levels[v.Name].Has(vars.Prompt, vars.LoopVar):
		return Result
	}
	return Unknown
}

// ofValue gives the kind of YAML, which may hold templates.
func (in *Inferrer) ofValue(n *yaml.Node) Kind {
	switch n = source.Resolve(n); {
	case n.Kind == yaml.SequenceNode:
		return List
	case n.Kind == yaml.MappingNode:
		return Mapping
	case n.Tag == "!vault":
		return Unknown
	case ansible.Templated(n.Value) && n.Tag != "!unsafe":
		return in.ofTemplate(n.Value)
	}
	value, err := jinja.FromYAMLNode(n, nil)
	if literal := tree.Literal(value); err == nil && literal != nil {
		return in.ofBare(literal, false)
	}
	return Unknown
}

func (in *Inferrer) ofTemplate(text string) Kind {
	template, err := in.index.Template(text)
	if tag, whole := scoped.WholeTag(template); whole {
		return in.ofBare(tag.X, tag.Expr)
	}
	if err != nil || strings.Contains(text, "{%") || strings.Contains(text, "{#") ||
		strings.HasPrefix(strings.TrimSpace(text), "{{") && strings.Count(text, "{{") == 1 &&
			strings.HasSuffix(strings.TrimSpace(text), "}}") {
		return Unknown
	}
	return Text
}

// ofBare gives the kind of an expression outside any template that sets names of its own.
func (in *Inferrer) ofBare(root ast.Node, isExpr bool) Kind {
	references := in.index.Reader.InExpression(root, isExpr)
	return in.of(root, func(n ast.Node) (Kind, bool) {
		at := slices.IndexFunc(references, func(r scoped.Reference) bool { return r.Node == n })
		if at < 0 {
			return 0, false
		}
		return in.ofName(references[at].Name), true
	})
}

var builtIn = map[string]Kind{
	"inventory_hostname":       Text,
	"inventory_hostname_short": Text,
	"playbook_dir":             Text,
	"role_path":                Text,
	"role_name":                Text,
	"group_names":              List,
	"ansible_play_hosts":       List,
	"ansible_play_batch":       List,
	"ansible_run_tags":         List,
	"ansible_check_mode":       Boolean,
	"ansible_diff_mode":        Boolean,
	"ansible_verbosity":        Number,
	"ansible_os_family":        Text,
	"ansible_distribution":     Text,
	"ansible_hostname":         Text,
	"ansible_fqdn":             Text,
	"ansible_architecture":     Text,
}
