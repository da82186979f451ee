package vars

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// loaded is what a load reads for a host.
type loaded struct {
	files []*varfile.File
	known bool
}

// load works out which files a load reads here.
func (c *Context) load(load *plan.Load) *loaded {
	if !load.Computed {
		return &loaded{load.Files, true}
	}
	result := c.world.trace("", func() any {
		for _, name := range c.namesOf(load) {
			// Ansible passes over an entry of vars_files whose name needs an undefined variable.
			if _, undefined := name.(*jinja.Undefined); undefined && (load.Names != nil || c.loading != nil) {
				return nil
			}
			if f := c.world.Project.Find(c.Step.Search(), "vars", jinja.Str(name)); f != nil {
				return f
			}
		}
		return nil
	})
	if f, ok := result.Value.(*varfile.File); ok {
		return &loaded{[]*varfile.File{f}, result.Certain()}
	}
	_, undefined := errors.AsType[*jinja.Undefined](result.Err)
	return &loaded{known: result.Certain() || undefined && c.loading != nil && len(result.Doubts) == 0}
}

func (c *Context) namesOf(load *plan.Load) []any {
	var names []any
	switch {
	case load.Namespace != "":
		args, _ := c.world.Project.Lookup(load.Node, scoped.VarsFileLookup)
		for _, name := range scoped.Names(args) {
			if value := c.world.renderer.Expression(name, true, environment{Context: c}); jinja.TypeName(value) == "list" {
				names = append(names, jinja.Items(value)...)
			} else if _, undefined := value.(*jinja.Undefined); !undefined || c.loading != nil {
				names = append(names, value)
			}
		}
	case load.Names != nil:
		for _, name := range load.Names {
			names = append(names, c.valueOf(name, nil))
		}
	case c.Step.Task.Target() == nil:
		unknown("the folder's name is computed")
	default:
		names = append(names, c.valueOf(c.Step.Task.Target(), nil))
	}
	return names
}

// reads says whether a task's load reads a file.
func (c *Context) reads(load *plan.Load, step *plan.Step, f *varfile.File) Verdict {
	switch {
	case !load.Computed:
		return yes
	case c.abstract():
		return dependsOnHost
	case step.Index >= c.Step.Index:
		return among(&loaded{}, load, f)
	}
	done := c.performer(step).perform()
	return among(&loaded{done.files, done.namesKnown}, load, f)
}

func among(result *loaded, load *plan.Load, f *varfile.File) Verdict {
	read := slices.Contains(result.files, f)
	switch {
	case !result.known:
		return maybe(
			read || len(result.files) == 0,
			"the name of the file that %s:%d loads is computed",
			load.File.Path,
			load.Node.Line,
		)
	case read:
		return yes
	}
	return no("%s:%d does not load this file for the host", load.File.Path, load.Node.Line)
}

func (c *Context) varsFiles(found []Candidate, name string) []Candidate {
	loads := c.Step.Play.Loads
	if c.loading != nil {
		loads = loads[:slices.Index(loads, c.loading)]
	}
	for _, load := range slices.Backward(loads) {
		first := len(found)
		for _, f := range slices.Backward(load.Files) {
			if mayDefine(f.Vars(), name) && (!c.abstract() || !slices.Contains(load.Unmeant, f)) {
				like := Candidate{Level: VarsFiles, Load: load, Verdict: yes}
				found = layer{set: f.Vars(), like: like}.addTo(found, name)
			}
		}
		for i := first; i < len(found) && load.Computed; i++ {
			found[i].Verdict = among(c.playLoad(load), load, found[i].File).and(found[i].Verdict)
		}
	}
	return found
}

// playLoad works out an entry of vars_files. Ansible does that again for each task.
func (c *Context) playLoad(load *plan.Load) *loaded {
	if c.abstract() {
		return &loaded{}
	}
	early := c.WhileLoading(load)
	if early.loaded == nil {
		early.loadedFrom = c.world.Track(func() { early.loaded = early.load(load) })
	}
	c.world.provenance.Add(early.loadedFrom)
	return early.loaded
}

// WhileLoading returns the context in which the name of an entry of vars_files is worked out.
func (c *Context) WhileLoading(load *plan.Load) *Context {
	return c.world.context(contextKey{Host: c.Host, Step: c.Step, loading: load})
}

// contents gives files as one mapping.
func (c *Context) contents(files []*varfile.File, load *plan.Load) *jinja.Mapping {
	all := &jinja.Mapping{}
	for _, f := range files {
		c.readFrom(f)
		if f.Vars().Sealed != nil {
			unknown("%s cannot be read", f.Path)
		}
		for _, v := range f.Vars().All() {
			all.Set(v.Name, jinja.Lazy(func() any {
				c.readFrom(f)
				return c.valueOf(v.Value, load)
			}))
		}
	}
	return all
}

// lenient evaluates the terms of first_found, which passes over those that are undefined.
func (c *Context) lenient(n *yaml.Node) []any {
	var terms []any
	for _, item := range ansible.Listed(n) {
		terms = append(terms, c.valueOf(item, nil))
	}
	return terms
}
