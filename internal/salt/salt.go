// Package salt is the host for Salt. It finds the files of a state tree that Jinja renders.
package salt

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/salt/whitespace"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// A Template is a file that Jinja renders.
type Template struct {
	*varfile.File
	// Tree is nil if the file does not parse, or its header chooses other delimiters.
	Tree   *ast.Template
	Syntax error
	// Header is set if HasHeader is.
	Header    whitespace.Header
	HasHeader bool
	// IsYAML is set if the text is read as YAML, and TopLevel if Salt renders it as a state, a pillar or a managed file.
	IsYAML, TopLevel bool
	// Importers holds the templates that import or include it, and Prints is set if its own text may be used.
	Importers []*Template
	Prints    bool
}

// IsState reports whether a file's name is that of a state or a pillar.
func IsState(path string) bool { return filepath.Ext(path) == ".sls" }

type finder struct {
	loader *varfile.Loader
	paths  []string
	byBase map[string][]string
	found  map[*varfile.File]*Template
	queue  []*Template
	// static holds the files that a state copies without rendering them.
	static map[string]bool
}

// Find lists the templates among some real paths, which are sorted.
func Find(loader *varfile.Loader, paths []string) []*Template {
	f := &finder{
		loader: loader,
		paths:  paths,
		byBase: map[string][]string{},
		found:  map[*varfile.File]*Template{},
		static: map[string]bool{},
	}
	for _, path := range paths {
		f.byBase[filepath.Base(path)] = append(f.byBase[filepath.Base(path)], path)
	}
	stateDirs := map[string]bool{}
	for _, path := range paths {
		if IsState(path) || filepath.Base(path) == "pillar.example" {
			f.addState(loader.Load(path))
			stateDirs[filepath.Dir(path)] = true
		}
	}
	f.follow()
	for _, path := range paths {
		if filepath.Ext(path) == ".jinja" && f.found[loader.Load(path)] == nil &&
			slices.ContainsFunc(foldersAbove(path), func(dir string) bool { return stateDirs[dir] }) {
			f.add(loader.Load(path)) // a library that the states of another tree may import
		}
	}
	f.follow()
	all := slices.SortedFunc(maps.Values(f.found), func(a, b *Template) int { return cmp.Compare(a.Abs, b.Abs) })
	return slices.DeleteFunc(all, func(t *Template) bool { return f.static[t.Abs] && !IsState(t.Abs) })
}

// renderers reads a state's shebang.
func renderers(text string) (usesJinja, isYAML bool) {
	line, _, _ := strings.Cut(strings.TrimPrefix(text, "\ufeff"), "\n")
	pipe, ok := strings.CutPrefix(strings.TrimSpace(line), "#!")
	if !ok || strings.HasPrefix(pipe, "/") {
		return true, true
	}
	words := strings.FieldsFunc(pipe, func(r rune) bool { return strings.ContainsRune("|_. \t", r) })
	isStateconf := slices.Equal(words, []string{"stateconf"})
	return slices.Contains(words, "jinja") || isStateconf, !slices.Contains(words, "json")
}

func (f *finder) addState(file *varfile.File) {
	if usesJinja, isYAML := renderers(file.Text); usesJinja {
		t := f.add(file)
		t.TopLevel = true
		t.Prints = true
		t.IsYAML = isYAML
	} else if isYAML {
		f.addManaged(file)
	}
}

func (f *finder) add(file *varfile.File) *Template {
	if f.found[file] == nil {
		t := &Template{
			File: file,
			IsYAML: slices.Contains(
				[]string{".yaml", ".yml", ".sls"},
				filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(file.Abs, ".jinja"), ".j2")),
			),
		}
		t.Header, t.HasHeader = whitespace.SaltHeader(file.Text)
		if !t.Header.Delimiters {
			t.Tree, t.Syntax = jinja.ParseTemplate(file.Text, jinja.Options{})
		}
		f.found[file] = t
		f.queue = append(f.queue, t)
	}
	return f.found[file]
}

func (f *finder) follow() {
	for ; len(f.queue) > 0; f.queue = f.queue[1:] {
		t := f.queue[0]
		if IsState(t.Abs) || filepath.Ext(t.Abs) == ".jinja" {
			f.addManaged(t.File)
		}
		if t.Tree != nil {
			f.addImported(t)
		}
	}
}

func (f *finder) addImported(t *Template) {
	for _, statement := range ast.All[*ast.Statement](t.Tree) {
		keyword := statement.Keyword
		if keyword != "from" && keyword != "include" && keyword != "extends" && !strings.HasPrefix(keyword, "import") {
			continue
		}
		for _, path := range f.resolve(t.File, ansible.Search{}.PatternOf(statement.Exprs[0])) {
			imported := f.add(f.loader.Load(path))
			imported.Importers = append(imported.Importers, t)
			imported.Prints = imported.Prints || keyword != "from" && keyword != "import"
			imported.IsYAML = imported.IsYAML || keyword == "import_yaml" ||
				t.IsYAML && keyword != "import_text" && keyword != "import_json"
		}
	}
}
