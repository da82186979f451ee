package compile

import (
	"fmt"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A reading is how stock Ansible gets a read's value: from the first of its options that is there. It is in expr,
// without scopes.
type reading struct {
	options []option
	value   ast.Node
}

type option struct{ present, value ast.Node }

func (r reading) or(fallback ast.Node) ast.Node {
	if len(r.options) == 1 {
		if name, _ := tree.Called(r.options[0].present); name == "defined" {
			return tree.Call("default", r.options[0].value, fallback)
		}
	}
	for _, o := range slices.Backward(r.options) {
		fallback = &ast.Conditional{Cond: o.present, Then: o.value, Else: fallback}
	}
	return fallback
}

func variable(name string) ast.Node {
	return &ast.Index{X: &ast.Name{Name: "$env"}, Key: &ast.String{Value: name}}
}

// plain reads a variable. Being defined would say too little of one whose value is a template, which may be undefined
// in turn.
func plain(name string, templated bool) option {
	if templated {
		return option{
			tree.Call("q", &ast.String{Value: "ansible.builtin.varnames"}, &ast.String{Value: "^" + name + "$"}),
			variable(name),
		}
	}
	return option{tree.Call("defined", variable(name)), variable(name)}
}

func (c *compiler) isTemplated(candidate *vars.Candidate) bool {
	return candidate.Level != vars.SetFact && len(c.ReadsInValue(candidate.File, candidate.Value)) > 0
}

// lowered says how stock Ansible gets a read's value.
func (c *compiler) lowered(read *reach.Read) reading {
	if whole := c.wholeNamespace(read); whole != nil {
		return reading{[]option{{&ast.Bool{Value: true}, whole}}, whole}
	}
	if read.Erasable() {
		templated := slices.ContainsFunc(
			read.Views,
			func(v reach.View) bool { return slices.ContainsFunc(v.Today(), c.isTemplated) },
		)
		return reading{[]option{plain(read.Name, templated)}, variable(read.Name)}
	}
	order, reason := c.twinOrder(read)
	if reason != "" {
		c.failAt(
			read.Site,
			read.Node.Range(),
			"stock Ansible would find another %s here, and %s; give one of the definitions another name",
			read.Name,
			reason,
		)
		return reading{value: &ast.Nil{}}
	}
	var r reading
	if len(order) == 0 || !viaHostvars(order[0]) {
		r.options = append(
			r.options,
			option{tree.Call("default", variable(c.probeExtra(read)), &ast.Bool{}), variable(read.Name)},
		)
	}
	for _, candidate := range order {
		if !viaHostvars(candidate) {
			r.options = append(r.options, plain(c.twinOf(candidate.Var), c.isTemplated(candidate)))
			continue
		}
		own := &ast.Index{X: variable("hostvars"), Key: variable("inventory_hostname")}
		name := &ast.String{Value: read.Name}
		r.options = append(
			r.options,
			option{&ast.Binary{Op: ast.In, Left: name, Right: own}, &ast.Index{X: own, Key: name}},
		)
	}
	if last := len(r.options) - 1; len(order) > 0 {
		r.value = reading{options: r.options[:last]}.or(r.options[last].value)
	} else {
		r.value = r.or(tree.Call("undef", &ast.String{Value: read.Node.Range().In(read.Site.Text) + " is undefined"}))
	}
	return r
}

// viaHostvars reports whether a definition is read from hostvars, which holds the Host scope and extra vars, and needs
// no twin.
func viaHostvars(c *vars.Candidate) bool {
	return c.Namespace() == "" && (c.Level.Scope() == scoped.Host || c.Level == vars.Magic)
}

func sameOption(a, b *vars.Candidate) bool { return a.Var == b.Var || viaHostvars(a) && viaHostvars(b) }

// twinOrder finds one order of twins that gives a read its meaning in every place, or says why there is none.
func (c *compiler) twinOrder(read *reach.Read) (order []*vars.Candidate, reason string) {
	if read.MaybeLocal {
		return nil, "the template may set that name itself"
	}
	for _, view := range read.Views {
		at := 0
		for _, candidate := range view.Under(read.Name, read.Chain) {
			if view.At.Merges(*candidate) {
				return nil, "hash_behaviour would merge them"
			}
			known := slices.IndexFunc(order, func(other *vars.Candidate) bool { return sameOption(candidate, other) })
			if known < 0 {
				known = at
				order = slices.Insert(order, at, candidate)
			}
			at = known + 1
			reason = c.whyNoTwin(read, candidate)
			if reason != "" {
				return nil, reason
			}
		}
	}
	for _, view := range read.Views {
		var found []*vars.Candidate
		for _, o := range order {
			for _, candidate := range view.All {
				if sameOption(o, candidate) || viaHostvars(o) && candidate.Level == vars.IncludeVars {
					found = append(found, candidate)
				}
			}
		}
		if !reach.Same(view.Winners(found), view.Under(read.Name, read.Chain)) {
			return nil, "no one form finds the right one everywhere that this is evaluated"
		}
	}
	return order, ""
}

func (c *compiler) whyNoTwin(read *reach.Read, candidate *vars.Candidate) string {
	place := fmt.Sprintf("the one at %s:%d", candidate.File.Path, candidate.Line)
	switch {
	case !viaHostvars(candidate) &&
		(candidate.Value == nil || candidate.Level == vars.Prompt || !c.Project.Owns(candidate.File) ||
			filepath.Ext(candidate.File.Abs) == ".json" || candidate.Value.Tag == staticTag):
		return place + " cannot be written a second time"
	case !viaHostvars(candidate):
	case candidate.Level == vars.SetFact && candidate.Step.Task == read.Site.Task && candidate.Step.Task.Loops():
		return "hostvars, which would serve, misses the earlier rounds of a loop"
	case candidate.Level != vars.SetFact &&
		c.dependsOn(candidate.File, candidate.Value, map[*yaml.Node]bool{}, scoped.Play, scoped.Defaults) != nil:
		return place + " needs a variable of the play, which hostvars does not have"
	}
	return ""
}

// dependsOn returns a read, in a value or in those that it reads, that may find a definition in one of the scopes.
func (c *compiler) dependsOn(
	f *varfile.File,
	value *yaml.Node,
	seen map[*yaml.Node]bool,
	scopes ...scoped.Scope,
) *reach.Read {
	if seen[value] {
		return nil
	}
	seen[value] = true
	for _, read := range c.ReadsInValue(f, value) {
		if slices.ContainsFunc(read.Chain, func(from scoped.Source) bool { return slices.Contains(scopes, from.Scope) }) {
			return read
		}
		for level, v := range read.MayFind() {
			if slices.Contains(scopes, level.Scope()) ||
				level != vars.SetFact && c.dependsOn(v.File, v.Value, seen, scopes...) != nil {
				return read
			}
		}
	}
	return nil
}

// twinOf writes a definition a second time, under a name that nothing else has. An alias saves copying the value.
func (c *compiler) twinOf(v *varfile.Var) string {
	if c.twins[v] != "" {
		return c.twins[v]
	}
	name := fmt.Sprintf("%s__%d", v.Name, len(c.twins)+1)
	c.twins[v] = name
	why := fmt.Sprintf("this %s is also defined as %s, for a read that Ansible's order would miss it in", v.Name, name)
	c.noteHelper(v.File, &yaml.Node{Line: v.Line, Column: 1}, why)
	c.restructure(v.File, func(e *source.Editor) {
		key := e.KeyAt(v.Name, v.Line, v.Value)
		anchor := v.Value.Anchor
		written := e.WrittenValue(key)
		switch {
		case v.Value.Tag == "!!null":
			e.Add(e.Parent(key), written, name+": null")
			return
		case anchor == "" && written.Kind == yaml.ScalarNode:
			start, _ := e.Extent(written)
			anchor = name
			e.Splice(start, start, "&"+name+" ")
		case anchor == "":
			anchor = name
			e.Splice(e.AfterColon(key), e.AfterColon(key), " &"+name)
		}
		e.Add(e.Parent(key), written, name+": *"+anchor)
	})
	return name
}

// probeExtra returns a variable that says whether a name is an extra var, which overrides its twins too.
// A task finds out before anything can have set the name: nothing else then beats the task's own vars.
func (c *compiler) probeExtra(read *reach.Read) string {
	flag := read.Name + "__extra"
	for play, touched := range c.Touched {
		for _, met := range c.Plays[play] {
			for _, earlier := range met.Run.Plays {
				key := fmt.Sprintf("%s %p", flag, earlier.Play)
				if !touched[read.Site.File] || earlier.Start.Index > met.Start.Index || c.probed[key] ||
					!c.Project.Owns(earlier.Book.File) {
					continue
				}
				c.probed[key] = true
				c.noteHelper(
					earlier.Book.File,
					earlier.Node,
					"a task at the start of this play notes whether -e sets "+read.Name,
				)
				module := c.moduleName(earlier.Book.File, "set_fact")
				c.addPreTask(earlier.Play, func(*source.Editor) string {
					return fmt.Sprintf(
						`{name: "Note whether %[1]s is an extra var", %[3]s: {%[2]s: "{{ %[1]s != '%[2]s' }}"}, vars: {%[1]s: %[2]s}, when: %[2]s is not defined, tags: always}`,
						read.Name,
						flag,
						module,
					)
				})
			}
		}
	}
	return flag
}

func (c *compiler) addPreTask(play *ansible.Play, task func(*source.Editor) string) {
	c.preTasks[play] = append(c.preTasks[play], task)
}

// wholeNamespace returns the mapping that a namespace stands for, if the read is of one.
func (c *compiler) wholeNamespace(read *reach.Read) ast.Node {
	if !c.Reader.IsNamespace(read.Name) {
		return nil
	}
	var files []*varfile.File
	known := true
	for _, load := range c.LoadsInto(read.Name) {
		known = known && !load.Computed && len(load.Files) == 1 && load.Files[0].Vars().Sealed == nil &&
			(files == nil || files[0] == load.Files[0])
		files = load.Files
	}
	if !known {
		c.failAt(
			read.Site,
			read.Node.Range(),
			"the keys of %s are not known before the run; read them one by one, as in %[1]s.key",
			read.Name,
		)
		return &ast.Nil{}
	}
	whole := &ast.Map{}
	for _, v := range files[0].Vars().All() {
		whole.Pairs = append(whole.Pairs, ast.Pair{Key: &ast.String{Value: v.Name}, Value: variable(c.twinOf(v))})
	}
	return whole
}
