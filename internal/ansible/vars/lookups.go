package vars

import (
	"path/filepath"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// Supply gives the lookups that need nothing but the project. Any other is unknown, and never run.
func (e environment) Supply(kind, name string) jinja.Callable {
	switch {
	case kind == "function" && name == "now":
		return func(*jinja.Call) any { return unknown("now() is known only at run time") }
	case kind == "function":
		return nil
	case kind != "lookup":
		return func(*jinja.Call) any { return unknown("the %s %s is not worked out here", kind, name) }
	}
	return func(call *jinja.Call) any {
		wantList := jinja.Truth(call.Arg(-1, "wantlist", false))
		found := e.lookup(name, call.Rest(0), call.RestNamed())
		if wantList || len(found.Items) == 0 {
			return found
		}
		if len(found.Items) == 1 {
			return found.Items[0]
		}
		var texts []string
		for _, item := range found.Items {
			text, ok := item.(string)
			if !ok {
				return found
			}
			texts = append(texts, text)
		}
		return strings.Join(texts, ",")
	}
}

func (c *Context) lookup(name string, terms []any, options *jinja.Mapping) *jinja.List {
	if combine := listLookups[name]; combine != nil && len(terms) > 0 {
		return jinja.NewList(combine(terms)...)
	}
	found := jinja.NewList()
	for _, term := range terms {
		switch name {
		case "first_found":
			return c.firstFound(terms, options)
		case "file":
			found.Items = append(found.Items, c.lookUpFile(jinja.Str(term), options))
		case "template":
			found.Items = append(found.Items, c.lookUpTemplate(jinja.Str(term), options))
		case "fileglob":
			found.Items = append(found.Items, c.lookUpGlob(jinja.Str(term))...)
		case "list":
			found.Items = append(found.Items, term)
		case "items":
			if jinja.TypeName(term) == "list" {
				found.Items = append(found.Items, jinja.Items(term)...)
			} else {
				found.Items = append(found.Items, term)
			}
		case "dict":
			for key, value := range mustBe[*jinja.Mapping](term).All() {
				found.Items = append(found.Items, jinja.NewMapping("key", key, "value", value))
			}
		case "vars":
			value, ok := environment{Context: c}.Read(jinja.Str(term), nil)
			if !ok {
				value, ok = options.Get("default")
			}
			if !ok {
				value = &jinja.Undefined{Reason: "no variable is named " + jinja.Str(term)}
			}
			found.Items = append(found.Items, value)
		default:
			unknown("the %s lookup is answered only at run time", name)
		}
	}
	return found
}

func (c *Context) firstFound(terms []any, options *jinja.Mapping) *jinja.List {
	folder := "files"
	if task := c.Place().Task; task != nil {
		module := task.Module
		if c.Step.Load != nil { // a set that loads a file is compiled to this
			module = "include_vars"
		}
		// In older releases, only as a loop does the lookup know what kind of file the task wants.
		if kind, _ := task.Loop(); kind == "first_found" && c.round == nil ||
			c.world.Release.Has(release.FirstFoundKnowsModule) {
			for _, wanted := range []string{"template", "var"} {
				if strings.Contains(module, wanted) {
					folder = wanted + "s"
				}
			}
		}
	}
	for _, name := range searchedNames(terms, options) {
		if filepath.IsAbs(name) && !strings.HasPrefix(name, c.world.Project.Root) {
			unknown("%s is outside the project", name)
		}
		if f := c.world.Project.Find(c.Step.Search(), folder, name); f != nil {
			return jinja.NewList(f.Abs)
		}
	}
	return jinja.NewList()
}

func searchedNames(terms []any, options *jinja.Mapping) []string {
	var names []string
	if len(terms) == 0 {
		terms = []any{options}
	}
	option := func(from *jinja.Mapping, key string) []string {
		if value, ok := from.Get(key); ok {
			return searchedNames([]any{value}, &jinja.Mapping{})
		}
		return nil
	}
	within := func(paths, files []string) {
		if paths == nil {
			paths = []string{""}
		}
		for _, path := range paths {
			for _, file := range files {
				names = append(names, filepath.Join(path, file))
			}
		}
	}
	for _, term := range terms {
		switch term := term.(type) {
		case *jinja.Undefined:
		case *jinja.Mapping:
			within(option(term, "paths"), option(term, "files"))
		case *jinja.List:
			if len(term.Items) > 0 {
				names = append(names, searchedNames(term.Items, options)...)
			}
		default:
			within(option(options, "paths"), []string{jinja.Str(term)})
		}
	}
	return names
}
