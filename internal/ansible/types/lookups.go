package types

import (
	"slices"
	"sync"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// lookupResults gives one result of each plugin whose results are all alike.
var lookupResults = sync.OnceValue(func() fields {
	return named(map[Kind]string{
		Text: `env file pipe password unvault url lines fileglob first_found varnames inventory_hostnames sequence
			community.general.dig community.general.random_string community.general.random_pet`,
	}).add("ini csvfile", union(text, unknown)).
		add("filetree community.general.filetree", named(map[Kind]string{
			Text:   "root path state src mode owner group",
			Number: "uid gid size mtime ctime",
		}).mapping().with(Presumed))
})

// oneForEachTerm lists the plugins that give exactly one result for a term.
var oneForEachTerm = []string{"env", "file", "pipe", "password", "unvault", "template", "vars", "ini", "first_found"}

func (s *scope) ofLookup(wantsList bool, args arguments) Type {
	plugin, _ := args.text(0, "")
	plugin = jinjanames.Short(plugin)
	terms := args.positional[min(1, len(args.positional)):]
	element := func() Type { return s.ofLookupResult(plugin, terms, args) }
	wantlist := args.get(-1, "wantlist")
	switch {
	case wantsList || isTrue(wantlist):
		return listBy(element)
	case wantlist != nil || args.spread:
		return unknown
	}
	found := element()
	if len(terms) != 1 || !slices.Contains(oneForEachTerm, plugin) {
		// Texts are joined by commas. Other results stay a list unless there is just one.
		if found.Kind() != Text {
			return unknown
		}
		found = union(found, just(List|Null).unlikely())
	}
	if args.get(-1, "errors") != nil || plugin == "first_found" {
		return union(found.with(Presumed), just(Null|List).unlikely())
	}
	return found
}

func (s *scope) ofLookupResult(plugin string, terms []ast.Node, args arguments) Type {
	fallback := args.get(-1, "default")
	switch {
	case plugin == "template":
		return unionOf(terms, s.ofTemplateFile)
	case plugin == "vars":
		found := unionOf(terms, func(term ast.Node) Type {
			if name, ok := tree.Text(term); ok {
				return s.ofRead(name)
			}
			return unknown
		})
		if fallback != nil {
			return orElse(found, s.of(fallback))
		}
		return found
	case plugin == "env" && fallback != nil:
		return union(text, s.of(fallback))
	}
	written := make([]Type, len(terms))
	for i, term := range terms {
		written[i] = s.of(term)
	}
	if _, ok := lookupResults()[plugin]; !ok && len(terms) == 1 && plugin != "dict" {
		return unknown // plugins differ in whether they take one list as their terms
	}
	path := ""
	if len(terms) > 1 {
		path, _ = tree.Text(terms[1])
	}
	return ofPluginItem(plugin, tuple(written...), path)
}

// ofTemplateFile gives what the template lookup makes of a file.
func (s *scope) ofTemplateFile(term ast.Node) Type {
	notKnown := union(text.with(Rendered|WasData), unknown)
	name, ok := tree.Text(term)
	steps := s.index.Steps[s.task]
	if !ok || len(steps) == 0 {
		return notKnown
	}
	var files []*varfile.File
	for _, step := range steps {
		if f := s.index.Find(step.Search(), "templates", name); !slices.Contains(files, f) {
			files = append(files, f)
		}
	}
	return unionOf(files, func(f *varfile.File) Type {
		if f == nil || f.Err != nil || f.Vaulted() {
			return notKnown
		}
		return once(s.templates, f, func() Type {
			template, err := s.index.WholeTemplate(f.Text)
			if err != nil {
				return notKnown
			}
			return place{Inferrer: s.Inferrer, file: f}.ofTemplate(template, f.Text)
		})
	})
}
