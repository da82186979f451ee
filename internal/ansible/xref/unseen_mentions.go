package xref

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// mentions holds where the texts that can only be searched have the names that the project defines.
type mentions struct {
	defined map[string][]*varfile.Var
	byName  map[string][]mention
	// patterns holds the names that plugins build.
	patterns []mentionedPattern
}

type mention struct {
	kind   ReaderKind
	file   *varfile.File
	offset int
	why    string
}

type mentionedPattern struct {
	mention
	pattern string
}

func (m mention) reader() UnseenReader {
	line, _ := m.file.Position(m.offset)
	return UnseenReader{Kind: m.kind, File: m.file, Line: line, Why: m.why}
}

func (m *mentions) readersOf(name string) []UnseenReader {
	var readers []UnseenReader
	for _, found := range m.byName[name] {
		readers = append(readers, found.reader())
	}
	for _, found := range m.patterns {
		if vars.MatchesPattern(found.pattern, name) {
			readers = append(readers, found.reader())
		}
	}
	return readers
}

func (x *Index) findMentions() mentions {
	m := mentions{defined: x.Definitions, byName: map[string][]mention{}}
	for _, site := range x.Sites {
		if site.Err != nil {
			m.addSite(site)
		}
	}
	for _, f := range x.Files() {
		switch kind := x.Kind(f); {
		case f.Vaulted():
		case kind == ansible.TemplateFile && x.Verbatim[f] != 0:
			m.addText(f, Unparsed, "the file has the name, and may be rendered with other delimiters")
		case kind != ansible.TemplateFile && kind != ansible.InventoryFile && x.Malformed(f) != nil:
			m.addText(f, Unparsed, "the file has the name, and does not parse")
		case kind == ansible.InventoryFile && configuresPlugin(f):
			m.addText(f, Plugin, "the settings of an inventory plugin have the name")
		case kind != ansible.TemplateFile && strings.Contains(f.Text, "#jinja2:"):
			m.addLines(f, Unparsed, "a value with other delimiters may have the name")
		}
	}
	for _, path := range x.Paths {
		switch extension := filepath.Ext(path); {
		case extension == ".py" && isPluginPath(path[len(x.Root):]):
			for _, f := range x.withImports(x.Loader.Load(path)) {
				m.addPlugin(f)
			}
		case !slices.Contains(templateExtensions, extension) || x.Knows(path):
		case configuresPlugin(x.Loader.Load(path)):
			m.addText(x.Loader.Load(path), Plugin, "the settings of an inventory plugin have the name")
		case strings.Contains(filepath.Base(path), ".meta."):
			m.addText(x.Loader.Load(path), Unreached, "the argument spec of a playbook has the name")
		case ansible.Templated(x.Loader.Load(path).Text) || strings.Contains(x.Loader.Load(path).Text, "when:"):
			m.addLines(x.Loader.Load(path), Unreached, "the file has the name, though no playbook is seen to use it")
		}
	}
	return m
}

// templateExtensions are those of the files that may be evaluated by a way that the model does not see.
var templateExtensions = []string{".yml", ".yaml", ".j2", ".jinja", ".jinja2", ".cfg"}

func configuresPlugin(f *varfile.File) bool {
	return strings.HasPrefix(f.Text, "plugin:") || strings.Contains(f.Text, "\nplugin:")
}

// isPluginPath leaves out modules, which get only their arguments.
func isPluginPath(path string) bool {
	path = filepath.ToSlash(path)
	return strings.Contains(path, "plugins/") && !strings.Contains(path, "/modules/") &&
		!strings.Contains(path, "/tests/")
}

// withImports returns a plugin and the Python modules that it imports from the project, or from a package beside that.
func (x *Index) withImports(plugin *varfile.File) []*varfile.File {
	files := []*varfile.File{plugin}
	for line := range strings.Lines(plugin.Text) {
		if !strings.HasPrefix(line, "from ") && !strings.HasPrefix(line, "import ") {
			continue
		}
		fields := strings.Fields(strings.ReplaceAll(line, ",", " "))
		if len(fields) < 2 || strings.HasPrefix(fields[1], "ansible.") {
			continue
		}
		modules := []string{strings.ReplaceAll(fields[1], ".", "/")}
		for _, name := range fields[min(3, len(fields)):] {
			modules = append(modules, modules[0]+"/"+name)
		}
		for _, module := range modules {
			for _, dir := range []string{x.Root, filepath.Dir(x.Root)} {
				if path := filepath.Join(dir, module+".py"); x.Loader.IsFile(path) {
					files = append(files, x.Loader.Load(path))
				}
			}
		}
	}
	return files
}

// words yields the words of a text with their offsets.
func words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := 0
		for at, r := range text {
			if isWordLetter(r) {
				continue
			}
			if start < at && !yield(start, text[start:at]) {
				return
			}
			start = at + len(string(r))
		}
		if start < len(text) {
			yield(start, text[start:])
		}
	}
}

// add notes the first mention of a name in each file.
func (m *mentions) add(name string, found mention) {
	known := m.byName[name]
	if m.defined[name] != nil && (len(known) == 0 || known[len(known)-1].file != found.file) {
		m.byName[name] = append(known, found)
	}
}

func (m *mentions) addText(f *varfile.File, kind ReaderKind, why string) {
	for at, word := range words(f.Text) {
		m.add(word, mention{kind, f, at, why})
	}
}

// addLines is addText for YAML, in which a key or a comment reads nothing.
func (m *mentions) addLines(f *varfile.File, kind ReaderKind, why string) {
	offset := 0
	for line := range strings.Lines(f.Text) {
		content := strings.TrimLeft(line, " \t")
		if !strings.HasPrefix(content, "#") || ansible.Templated(line) {
			for at, word := range words(line) {
				if at != len(line)-len(content) || !strings.HasPrefix(line[at+len(word):], ":") {
					m.add(word, mention{kind, f, offset + at, why})
				}
			}
		}
		offset += len(line)
	}
}

func (m *mentions) addSite(site *ansible.Site) {
	for at, word := range words(site.Text) {
		if m.defined[word] == nil {
			continue
		}
		if site.Scalar != nil {
			at = startOfLine(site.File.Text, site.Scalar.Line)
		}
		m.add(word, mention{Unparsed, site.File, at, "a template that does not parse has the name"})
	}
}

func startOfLine(text string, number int) (offset int) {
	for ; number > 1; number-- {
		offset += strings.IndexByte(text[offset:], '\n') + 1
	}
	return offset
}

var (
	// builtName matches a Python string that is a part of a name: 'app_', '_port', '%s_port' or f'{app}_port'.
	builtName   = lazy.Regexp(`['"]((?:\w|%s|\{\w*\})*_(?:\w|%s|\{\w*\})*)['"]`)
	placeholder = lazy.Regexp(`%s|\{\w*\}|^_|_$`)
	allVars     = lazy.Regexp(`\b(?:task_vars|variables|all_vars)\.(?:items|keys|values)\(|` +
		`\bfor \w+ in (?:sorted\(|list\()?(?:task_vars|variables|all_vars)\b[^.\[]|\bdumps?\((?:task_vars|variables)\b[^.\[]`)
)

func (m *mentions) addPlugin(f *varfile.File) {
	m.addText(f, Plugin, "a plugin has the name")
	if !strings.Contains(f.Text, "vars") && !strings.Contains(f.Text, "variables") {
		return
	}
	if at := allVars().FindStringIndex(f.Text); at != nil {
		found := mention{Plugin, f, at[0], "a plugin goes through all variables"}
		m.patterns = append(m.patterns, mentionedPattern{found, ansible.Wildcard})
	}
	for _, at := range builtName().FindAllStringSubmatchIndex(f.Text, -1) {
		pattern := placeholder().ReplaceAllString(f.Text[at[2]:at[3]], ansible.Wildcard)
		if strings.Contains(pattern, ansible.Wildcard) && !IsWhollyComputed(pattern) {
			found := mention{Plugin, f, at[0], "a plugin may build the name"}
			m.patterns = append(m.patterns, mentionedPattern{found, pattern})
		}
	}
}

// IsWhollyComputed reports whether a pattern says next to nothing about the names that fit it.
func IsWhollyComputed(pattern string) bool { return strings.Trim(pattern, ansible.Wildcard+"_") == "" }
