package plan

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// delimiterOptions has Jinja's options with their stock values. The first two say where a tag of expr could start.
var delimiterOptions = [...]struct{ name, stock string }{
	{"variable_start_string", "{{"},
	{"block_start_string", "{%"},
	{"comment_start_string", "{#"},
	{"variable_end_string", "}}"},
	{"block_end_string", "%}"},
	{"comment_end_string", "#}"},
	{"line_statement_prefix", ""},
	{"line_comment_prefix", ""},
}

// delimiters holds the value of each of delimiterOptions, or "" where that is the stock one.
type delimiters [len(delimiterOptions)]string

func delimitersOf(option func(name string) []value) delimiters {
	var d delimiters
	for i, known := range delimiterOptions {
		values := option(known.name)
		switch {
		case !slices.ContainsFunc(values, func(v value) bool { return v.text != known.stock }):
		case len(values) == 1:
			d[i] = values[0].text
		default:
			d[i] = computed
		}
	}
	return d
}

var headerOption = lazy.Regexp(`(\w+)\s*:\s*(?:'([^']*)'|"([^"]*)")`)

// under returns the delimiters as a text's #jinja2: header changes them.
func (d delimiters) under(text string) delimiters {
	for _, match := range headerOption().FindAllStringSubmatch(ansible.Header(text), -1) {
		for i, known := range delimiterOptions {
			if set := match[2] + match[3]; match[1] == known.name && set == known.stock {
				d[i] = ""
			} else if match[1] == known.name {
				d[i] = set
			}
		}
	}
	return d
}

// reading says what becomes of the stock delimiters in a file that is rendered with these.
func (d delimiters) reading() reading {
	starts := d[0] + d[1]
	switch {
	case d == delimiters{}:
		return rendered
	case starts == "" || strings.Contains(starts, computed):
		return perhapsRaw
	}
	return raw
}

// toStock respells a text so that the stock parser finds its tags.
func (d delimiters) toStock(text string) string {
	if d == (delimiters{}) {
		return text
	}
	text = strings.TrimPrefix(text, ansible.Header(text))
	var pairs [][2]string
	for i, known := range delimiterOptions {
		if known.stock != "" {
			pairs = append(pairs, [2]string{cmp.Or(d[i], known.stock), known.stock})
		}
	}
	slices.SortStableFunc(pairs, func(a, b [2]string) int { return len(b[0]) - len(a[0]) })
	var replacements []string
	for _, pair := range pairs {
		replacements = append(replacements, pair[:]...)
	}
	replacements = append(replacements, "{{", "{ { ", "{%", "{ %", "{#", "{ #")
	return strings.NewReplacer(replacements...).Replace(text)
}

// A followedTemplate is a template that has been searched for includes and lookups.
type followedTemplate struct {
	file       *varfile.File
	step       *Step
	delimiters delimiters
	known      strength
}

// render notes the templates that some names stand for.
func (e *evaluator) render(names []value, d delimiters) {
	for _, name := range names {
		for f, known := range e.files(templatesFolder, name.text) {
			e.follow(f, d.under(f.Text), known)
		}
	}
}

// inLoneTemplate goes through a template whether or not anything is seen to render it, since a plugin may.
func (u *useFinder) inLoneTemplate(f *varfile.File) {
	d := delimiters{}.under(f.Text)
	known := possible
	if d != (delimiters{}) {
		known = certain
	} else if u.wanted != raw || !slices.ContainsFunc(u.project.Sites(f), mayNameFile) || !namesFiles(f) {
		return
	}
	for _, step := range slices.Concat(u.renderedAt[f], u.searchesFor(f)) {
		u.at(step).follow(f, d, known)
	}
}

// mayNameFile is a quick test before [namesFiles], for a template with the stock delimiters.
func mayNameFile(site *ansible.Site) bool {
	return site.MayLookUp() ||
		slices.ContainsFunc(site.Tags(), func(tag jinja.Tag) bool { return NamesTemplate(tag.Keyword) })
}

var namesFiles = varfile.Derive(func(f *varfile.File) bool { return mayNameFiles(f.Text) })

func mayNameFiles(text string) bool {
	return strings.Contains(text, "include") || strings.Contains(text, "import") || strings.Contains(text, "extends") ||
		(strings.Contains(text, "lookup") || strings.Contains(text, "query") || strings.Contains(text, "q(")) &&
			opensFile().MatchString(text)
}

// follow notes a template, and the files that it names. What it includes or imports is read with its delimiters.
func (e *evaluator) follow(f *varfile.File, d delimiters, known strength) {
	key := followedTemplate{f, e.step, d, known}
	if e.followed[key] {
		return
	}
	e.followed[key] = true
	e.note(f, d.reading(), known)
	if d.reading() == perhapsRaw {
		e.note(f, rendered, known)
	}
	if !namesFiles(f) {
		return
	}
	template, err := e.project.WholeTemplate(d.toStock(f.Text))
	if err != nil || slices.Contains(d[:], computed) || d[len(d)-2] != "" {
		e.followQuoted(f, d)
	}
	if err != nil {
		return
	}
	inside := e.inside(template)
	for _, statement := range ast.All[*ast.Statement](template) {
		if !NamesTemplate(statement.Keyword) || len(statement.Exprs) == 0 {
			continue
		}
		for _, name := range inside.of(statement.Exprs[0]) {
			inside.followIncluded(f, name.text, d, known)
		}
	}
	e.lookupsIn(template)
}

func (e *evaluator) followIncluded(from *varfile.File, name string, d delimiters, known strength) {
	for _, pattern := range []string{name, filepath.Join(from.Dir(), name)} {
		for f, fits := range e.files(templatesFolder, pattern) {
			e.follow(f, d, min(known, fits))
		}
	}
}

var quoted = lazy.Regexp(`'[^'\n]+'|"[^"\n]+"`)

// followQuoted is for a template whose tags cannot be told. Any quoted text in it may name a file.
func (e *evaluator) followQuoted(f *varfile.File, d delimiters) {
	if d == (delimiters{}) {
		return
	}
	for _, text := range quoted().FindAllString(f.Text, -1) {
		name := text[1 : len(text)-1]
		e.followIncluded(f, name, d, possible)
		e.read(inTemplatesFolder([]value{{text: name}}), perhapsRaw)
	}
}
