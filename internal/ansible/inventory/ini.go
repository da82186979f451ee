package inventory

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var (
	sectionLine = lazy.Regexp(`^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$`)
	childLine   = lazy.Regexp(`^([^:\]\s]+)\s*(?:#.*)?$`)
	lineFeeds   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// An iniReader holds the place in an INI file.
type iniReader struct {
	*reader
	group *Group
	kind  string // of the section: hosts, vars or children. It is empty under a header that was refused.
	vars  []*varfile.Var
	// undeclared holds the mentions of groups that no [name] or [name:children] has declared yet.
	undeclared map[string][]mention
	mentioned  []string
}

type mention struct {
	line   int
	parent *Group // nil for a :vars section
}

// tryINI reads a file as INI into an inventory of its own.
func tryINI(f *varfile.File) *reader {
	r := &reader{inv: newInventory(), file: f}
	r.readINI()
	return r
}

func (r *reader) readINI() {
	ini := &iniReader{reader: r, group: r.inv.ungrouped, kind: "hosts", undeclared: map[string][]mention{}}
	for i, text := range strings.Split(lineFeeds.Replace(strings.TrimPrefix(r.file.Text, "\uFEFF")), "\n") {
		ini.readLine(i+1, strings.TrimSpace(text))
	}
	ini.endSection()
	for _, name := range ini.mentioned {
		if mentions := ini.undeclared[name]; mentions != nil {
			r.fail(mentions[0].line, "group %s is not declared: add a [%s] section", name, name)
		}
	}
}

func (r *iniReader) readLine(line int, text string) {
	if text == "" || text[0] == '#' || text[0] == ';' {
		return
	}
	switch header := sectionLine().FindStringSubmatch(text); {
	case header != nil:
		r.endSection()
		r.startSection(line, header[1], header[2])
	case text[0] == '[' && text[len(text)-1] == ']':
		r.endSection()
		r.fail(line, "a section's name may hold no spaces, and at most one colon")
	case r.kind == "hosts":
		r.readHost(line, text)
	case r.kind == "children":
		r.readChild(line, text)
	case r.kind == "vars":
		if name, value, ok := strings.Cut(text, "="); ok {
			r.vars = append(r.vars, r.variable(line, strings.TrimSpace(name), strings.TrimSpace(value)))
		} else {
			r.fail(line, "a line of [%s:vars] must be name=value", r.group.Name)
		}
	}
}

func (r *iniReader) startSection(line int, name, kind string) {
	switch kind {
	case "":
		kind = "hosts"
	case "hosts", "children":
	case "vars":
		if r.inv.groupByName[name] == nil {
			r.mention(name, mention{line: line})
		}
	default:
		r.fail(line, "a section is [%s], [%[1]s:vars] or [%[1]s:children], not :%s", name, kind)
		return
	}
	r.group = r.inv.group(name)
	r.kind = kind
	if kind != "vars" {
		for _, m := range r.undeclared[name] {
			if m.parent != nil {
				r.addChild(m.line, m.parent, r.group)
			}
		}
		delete(r.undeclared, name)
	}
}

func (r *iniReader) endSection() {
	r.addGroupVars(r.group, r.vars)
	r.kind = ""
	r.vars = nil
}

func (r *iniReader) mention(name string, m mention) {
	if r.undeclared[name] == nil {
		r.mentioned = append(r.mentioned, name)
	}
	r.undeclared[name] = append(r.undeclared[name], m)
}

func (r *iniReader) readChild(line int, text string) {
	match := childLine().FindStringSubmatch(text)
	if match == nil {
		r.fail(line, "a line of [%s:children] must be one group's name", r.group.Name)
	} else if child := r.inv.groupByName[match[1]]; child != nil {
		r.addChild(line, r.group, child)
	} else {
		r.mention(match[1], mention{line, r.group})
	}
}

func (r *iniReader) readHost(line int, text string) {
	words, err := splitWords(text)
	if err != nil {
		r.fail(line, "%v", err)
		return
	}
	if name := words[0]; name == "" || name == "---" || strings.HasSuffix(name, ":") {
		r.fail(line, "%q is not a host's name; a YAML inventory's file name ends in .yml", name)
		return
	}
	vars := &varfile.Set{}
	for i, word := range words[1:] {
		if name, value, ok := strings.Cut(word, "="); ok {
			vars.Add(r.variable(line, name, value))
		} else {
			// The word may be half of a password, so it is not shown.
			r.fail(line, "word %d must be name=value; quote a value that holds spaces", i+2)
			break
		}
	}
	r.addHosts(line, words[0], r.group, vars)
}

func (r *iniReader) variable(line int, name, text string) *varfile.Var {
	value := literal(text)
	value.Line = line
	value.Column = 1
	source.EachScalar(value, func(item *yaml.Node) {
		item.Line = line
		item.Column = 1
	})
	return &varfile.Var{Name: name, File: r.file, Line: line, Value: value}
}

// splitWords splits a line as Python's shlex does. Unlike a shell, it lets # start a comment inside a word,
// and between double quotes a backslash escapes only a quote or itself.
func splitWords(text string) ([]string, error) {
	var words []string
	var word []byte // nil between words
	var quote byte
	for i := 0; i < len(text) && (quote != 0 || text[i] != '#'); i++ {
		c := text[i]
		if quote == 0 && (c == ' ' || c == '\t') {
			if word != nil {
				words = append(words, string(word))
				word = nil
			}
			continue
		}
		if word == nil {
			word = []byte{}
		}
		switch {
		case c == '\\' && quote != '\'':
			i++
			if i == len(text) {
				return nil, errors.New("the line ends with a backslash; a host's line cannot be continued")
			}
			if quote != 0 && text[i] != quote && text[i] != c {
				word = append(word, c)
			}
			word = append(word, text[i])
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		default:
			word = append(word, c)
		}
	}
	if quote != 0 {
		return nil, errors.New("a quote is not closed")
	}
	if word != nil {
		words = append(words, string(word))
	}
	return words, nil
}
