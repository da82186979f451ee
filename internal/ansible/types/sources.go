package types

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/source"
)

// Sources is all that a value may be made of, through any number of variables.
type Sources struct {
	// Names holds the variables, Texts the text that is written out, and Calls the filters, tests and functions.
	// The constant none counts as a call.
	Names, Texts, Calls map[string]bool
	// Open is set if a part is not written in the project, as for a name that nothing defines.
	Open bool
	// Unsafe is set if a part is text that Ansible must not evaluate: a task's result, or a value marked !unsafe.
	Unsafe bool
}

// HasText reports whether any of the written text is as wanted.
func (s *Sources) HasText(wanted func(string) bool) bool {
	for text := range s.Texts {
		if wanted(text) {
			return true
		}
	}
	return false
}

// HasCall reports whether any of some filters, tests or functions has a part in the value.
func (s *Sources) HasCall(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return s.Calls[name] })
}

type sourceFinder struct {
	*Inferrer
	Sources
	task *ansible.Task
}

// SourcesOf follows a part of a site, or of a tag in one of its strings, back through every definition of its names.
func (in *Inferrer) SourcesOf(site *ansible.Site, n ast.Node) *Sources {
	f := sourceFinder{Inferrer: in, task: site.Task}
	f.Sources = Sources{Names: map[string]bool{}, Texts: map[string]bool{}, Calls: map[string]bool{}}
	f.addWritten(n)
	for _, reference := range in.index.Reader.InExpression(n, site.HasExpr()) {
		f.addName(reference.Name)
	}
	return &f.Sources
}

func (f *sourceFinder) addWritten(root ast.Node) {
	ast.Walk(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.String:
			f.Texts[n.Value] = true
		case *ast.Text:
			f.Texts[n.Value] = true
		case *ast.Nil:
			f.Calls["none"] = true
		default:
			name, _, _ := Applied(n)
			f.Calls[name] = true
		}
		return true
	})
}

func (f *sourceFinder) addName(name string) {
	if f.Names[name] {
		return
	}
	f.Names[name] = true
	if f.task != nil && slices.Index(f.task.LoopVars(), name) == 0 {
		how, over := f.task.Loop()
		f.Open = f.Open || how != "" && how != "items"
		f.addValue(over)
		return
	}
	definitions := f.index.Definitions[name]
	f.Open = f.Open || (len(definitions) == 0 || f.index.PluginMayGive(name)) && !isPlainBuiltIn(name)
	f.Unsafe = f.Unsafe || f.index.Levels[name].Has(vars.Register)
	for _, v := range definitions {
		f.addValue(v.Value)
	}
}

func (f *sourceFinder) addValue(value *yaml.Node) {
	if value == nil {
		f.Open = true
		return
	}
	for _, scalar := range Leaves(value) {
		switch {
		case source.IsVaulted(scalar):
			f.Open = true
		case scalar.Tag == "!unsafe":
			f.Unsafe = f.Unsafe || strings.Contains(scalar.Value, "{")
			f.Texts[scalar.Value] = true
		case ansible.Templated(scalar.Value):
			f.addTemplate(scalar.Value)
		default:
			f.Texts[scalar.Value] = true
		}
	}
}

func (f *sourceFinder) addTemplate(text string) {
	template, err := f.index.Template(text)
	if err != nil {
		f.Open = true
		return
	}
	f.addWritten(template)
	for _, reference := range f.index.Reader.AllInTemplate(template) {
		f.addName(reference.Name)
	}
}

// Leaves lists the scalars of a value once each, also those that it has through an alias.
func Leaves(value *yaml.Node) (scalars []*yaml.Node) {
	seen := map[*yaml.Node]bool{}
	for queue := []*yaml.Node{value}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if n == nil || seen[n] {
			continue
		}
		seen[n] = true
		if n.Kind == yaml.ScalarNode {
			scalars = append(scalars, n)
		}
		queue = append(append(queue, n.Content...), n.Alias)
	}
	return scalars
}

// plainBuiltIns lists the names whose values Ansible gives, and that hold nothing which the project wrote for others.
var plainBuiltIns = strings.Fields(`inventory_hostname inventory_hostname_short playbook_dir role_path role_name
	group_names ansible_play_hosts ansible_play_batch ansible_run_tags ansible_check_mode ansible_diff_mode
	ansible_verbosity ansible_os_family ansible_distribution ansible_hostname ansible_fqdn ansible_architecture`)

func isPlainBuiltIn(name string) bool { return slices.Contains(plainBuiltIns, name) }
