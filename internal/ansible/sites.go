package ansible

import (
	"cmp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/keyvalue"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// A Site is a text with Jinja or expr in it: a scalar of a YAML file, or a whole file.
type Site struct {
	File   *varfile.File
	Scalar *yaml.Node // nil for a whole file
	Text   string
	Form   Form

	// Task or Play is what the site is written in, if any, and Keyword is the key of that which holds it.
	Task    *Task
	Play    *Play
	Keyword string
	// Variable is the name whose value the site is a part of, if that value is evaluated only where it is used.
	Variable string
	// Shared is set if an alias uses the scalar as well, in another form.
	Shared bool

	// One of these is set: Expression for a condition without tags, and Err if the text does not parse.
	Template   *ast.Template
	Expression ast.Node
	Err        error

	// Shift is where Text starts in Scalar.
	Shift  int
	built  bool
	parsed *parsed
}

// A Form is how Ansible reads a site.
type Form int

// The forms.
const (
	Value     Form = iota
	Key            // a mapping's key
	Condition      // an expression without braces, as in when
	KeyValue       // a module's arguments on one line
	WholeFile      // a template, or an INI inventory
)

// conditionKeywords are the keywords of a task that hold conditions.
var conditionKeywords = []string{"when", "until", "changed_when", "failed_when"}

// Tags lists the site's tags. A bare expression counts as one.
func (s *Site) Tags() []jinja.Tag { return s.parsed.tags }

// Code returns the text of the site's [Site.Tags], one a line. Most of a template lies between them.
func (s *Site) Code() string { return s.parsed.code }

// Mentions reports whether a text is a part of the site's [Site.Code].
func (s *Site) Mentions(text string) bool { return strings.Contains(s.parsed.code, text) }

// MayLookUp is false for most sites that call none of lookup, query and q, and true for all that do.
func (s *Site) MayLookUp() bool { return s.parsed.mayLookUp }

// OnlyNames reports whether each of the site's expressions is a name alone, as in most.
func (s *Site) OnlyNames() bool { return s.parsed.onlyNames }

// HasStatement reports whether the site parses, and has a tag such as {% if %}.
func (s *Site) HasStatement() bool { return s.parsed.hasStatement }

// References lists the names that the site reads, in order. The caller must not change them.
func (s *Site) References(reader scoped.Reader) []scoped.Reference {
	if s.parsed.hasExpr {
		return reader.AllInTemplate(s.Template)
	}
	return s.parsed.references
}

// Position returns the line and column in the file of an offset in the site's text.
func (s *Site) Position(offset int) (line, column int) {
	if s.built {
		return s.Scalar.Line, s.Scalar.Column
	}
	if s.Scalar != nil {
		parsed, _ := s.File.YAML()
		offset = parsed.Offset(s.Scalar, s.Shift+offset)
	}
	return s.File.Position(offset)
}

// ErrorAt places a message at an offset in the site's text.
func (s *Site) ErrorAt(offset int, message string) *source.Error {
	line, column := s.Position(offset)
	return &source.Error{Path: s.File.Path, Line: line, Column: column, Message: message}
}

// Sites lists the sites of a file whose use is known, in order.
func (p *Project) Sites(f *varfile.File) []*Site {
	if p.kinds[f] == 0 || p.onlyText[f] {
		return nil
	}
	return p.siteFinder(f)()
}

// WhileFindingSites does some work, and meanwhile finds the sites of the known files on the other cores.
func (p *Project) WhileFindingSites(work func()) {
	jobs := []func(){work}
	for _, role := range p.roles {
		jobs = append(jobs, role.searchAhead)
	}
	for _, f := range p.Files() {
		find := p.siteFinder(f)
		jobs = append(jobs, func() { find() })
	}
	parallel.Do(jobs...)
}

// siteFinder returns a function that takes nothing more from the project than parsed texts, and so may run at any time.
func (p *Project) siteFinder(f *varfile.File) func() []*Site {
	return p.sites.get(f, func() func() []*Site {
		kind := p.kinds[f]
		if earlier := p.earlierSites[f]; earlier.kind == kind {
			return func() []*Site { return earlier.sites }
		}
		var book *Playbook
		if kind == PlaybookFile {
			book = p.Playbook(f)
		}
		tasks := p.TasksIn(f)
		return sync.OnceValue(func() []*Site { return p.newCollector(f).collect(kind, book, tasks) })
	})
}

// SiteOf returns a site for a text that is no scalar of its own, such as a value in an INI file. It cannot be edited.
func (p *Project) SiteOf(f *varfile.File, n *yaml.Node, form Form) *Site {
	c := p.newCollector(f)
	c.add(Site{Scalar: n, Text: n.Value, Form: form, built: true})
	return c.sites[0]
}

// WithText returns what a site would be if it had another text. It has no places, and cannot be edited.
func (p *Project) WithText(s *Site, text string) *Site {
	c := p.newCollector(s.File)
	c.add(Site{Scalar: s.Scalar, Text: text, Form: s.Form, Task: s.Task, Variable: s.Variable, built: true})
	return c.sites[0]
}

// BareArgument returns the site of debug's var or assert's that, if it is a part of key=value arguments that have no
// tag.
func (p *Project) BareArgument(t *Task) *Site {
	key := t.BareOption()
	if key == "" || t.ModuleValue.Kind != yaml.ScalarNode || Templated(t.ModuleValue.Value) {
		return nil
	}
	args, _ := keyvalue.Split(t.ModuleValue.Value, false)
	for _, arg := range args {
		if arg.Key == key && arg.Value != "" && arg.Value == arg.ValueSpan.In(t.ModuleValue.Value) {
			c := p.newCollector(t.File)
			c.add(
				Site{
					Scalar:  t.ModuleValue,
					Text:    arg.Value,
					Form:    Condition,
					Task:    t,
					Keyword: t.ModuleKey.Value,
					Shift:   arg.ValueSpan.Start,
				},
			)
			return c.sites[0]
		}
	}
	return nil
}

// Layout returns the site's text with the line breaks that it has in the file.
func (s *Site) Layout() layout.Text {
	if s.Scalar == nil || s.built || s.Text != s.Scalar.Value {
		return layout.Text(s.Text)
	}
	parsed, _ := s.File.YAML()
	return layout.Text(parsed.Folded(s.Scalar))
}

// Respell returns the edits that replace an expression with one that was printed from the site's [Site.Layout].
func (s *Site) Respell(laidOut layout.Text, part ast.Span, replacement string) []source.Edit {
	// The old expression may have touched a keyword or the tag's braces with a character that the new one lacks.
	if s.Form != Condition {
		if joins(s.Text[:part.Start], replacement) {
			replacement = " " + replacement
		}
		if joins(replacement, s.Text[part.End:]) {
			replacement += " "
		}
	}
	return source.Respell(cmp.Or(string(laidOut), s.Text), part.Start, part.End, replacement)
}

// joins reports whether two texts would be read otherwise with nothing between them: as one word, or as {{-.
func joins(left, right string) bool {
	if left == "" || right == "" {
		return false
	}
	opensTag := strings.HasSuffix(left, "{{") || strings.HasSuffix(left, "{{=")
	return opensTag && (right[0] == '-' || right[0] == '+') ||
		layout.IsWordPart(left[len(left)-1]) && layout.IsWordPart(right[0])
}

// HasStyle reports whether the site is a scalar in one of some styles.
func (s *Site) HasStyle(styles yaml.Style) bool { return s.Scalar != nil && s.Scalar.Style&styles != 0 }

// FirstQuote returns the quote of the first string in a part of the site's text, or 0.
func (s *Site) FirstQuote(part ast.Span) byte {
	if at := strings.IndexAny(part.In(s.Text), `"'`); at >= 0 {
		return s.Text[part.Start+at]
	}
	return 0
}

// HasExpr reports whether any of the site's tags holds expr.
func (s *Site) HasExpr() bool { return s.parsed.hasExpr }
