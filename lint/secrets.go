package lint

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/project"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/rewrite"
)

// A masker takes secrets and private values out of findings. A rule need not think of them as long as it quotes only
// the lines of its place and of its related places. Any other value goes into the diagnostic's quoted.
type masker struct {
	*survey
	names map[*project.Settings]*secret.Names
	files map[*varfile.File]*maskedFile
	// usedAsSecrets lists the names under no_log and the Sensitive keys.
	usedAsSecrets func() []string
}

// A quotedValue is a value that a message shows, with the name and file that it has.
type quotedValue struct {
	name, value string
	file        *varfile.File
	// shown is the phrase of the message that has it, and masked is that phrase without it.
	shown, masked string
}

type maskedFile struct {
	*varfile.File
	secret.Layout
	lineStarts []int
}

func newMasker(s *survey) *masker {
	m := &masker{survey: s, names: map[*project.Settings]*secret.Names{}, files: map[*varfile.File]*maskedFile{}}
	m.usedAsSecrets = sync.OnceValue(m.findUsed)
	return m
}

// namesFor gives the names that the settings of a file cover. Roles and modules are shared between projects, so what
// one project uses as a secret is one in all of them.
func (m *masker) namesFor(f *varfile.File) *secret.Names {
	settings := m.settingsOf(f)
	if m.names[settings] == nil {
		m.names[settings] = secret.NewNames(settings.Golden.Mask).With(m.usedAsSecrets())
	}
	return m.names[settings]
}

func (m *masker) findUsed() []string {
	var names []string
	for _, p := range m.projects {
		names = append(names, secret.NoLog(p.Project, p.Runs, p.Definitions)...)
	}
	for _, p := range m.hiera.projects {
		names = append(names, secret.SensitiveKeys(p)...)
	}
	return names
}

func (m *masker) file(f *varfile.File) *maskedFile {
	if m.files[f] != nil {
		return m.files[f]
	}
	masked := &maskedFile{File: f, Layout: m.namesFor(f).LayoutOf(f)}
	masked.lineStarts = []int{len(f.Text) - len(strings.TrimPrefix(f.Text, "\ufeff"))}
	for i := range len(f.Text) {
		if f.Text[i] == '\n' || f.Text[i] == '\r' && !strings.HasPrefix(f.Text[i:], "\r\n") {
			masked.lineStarts = append(masked.lineStarts, i+1)
		}
	}
	m.files[f] = masked
	return masked
}

// offset is that of a column, or of the end of a line that is shorter.
func (f *maskedFile) offset(line, column int) int {
	if line > len(f.lineStarts) {
		return len(f.Text)
	}
	start := f.lineStarts[max(line, 1)-1]
	text := f.Line(max(line, 1))
	for at := range text {
		column--
		if column <= 0 {
			return start + at
		}
	}
	return min(start+len(text), len(f.Text))
}

func (f *maskedFile) lines(first, last int) ast.Span {
	return ast.Span{Start: f.offset(first, 1), End: f.offset(max(first, last), len(f.Text)+2)}
}

var valueFollows = lazy.Regexp(`:\s*[|>]?[-+\d]*\s*$`)

// secretsAt gives the texts of those parts that are on the lines of a place.
func (f *maskedFile) secretsAt(at place, parts secret.Parts) secretTexts {
	last := max(at.line, at.endLine)
	if valueFollows().MatchString(f.Line(last)) {
		last++
	}
	var texts secretTexts
	for _, part := range parts.Within(f.lines(at.line, last)) {
		if text := strings.TrimSpace(part.In(f.Text)); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// mask changes all that a finding shows, but for its place.
func (m *masker) mask(f *Finding, rule Rule) {
	d := f.from
	file := m.file(d.file)
	parts := file.Constants
	if rule.Name == syntaxRule.Name {
		parts = file.Values
	}
	start := file.offset(d.line, d.column)
	marked := ast.Span{Start: start, End: max(start, file.offset(d.endLine, d.endColumn))}
	f.maskSource(file, parts, marked)

	own := file.secretsAt(d.place, parts)
	if f.Subject == collapsed(d.file.Line(d.line)) {
		marked = file.lines(d.line, d.line)
	}
	respelt := own.areIn(f.Subject, true) && !strings.Contains(collapsed(f.Source), f.Subject)
	if f.Subject != "" && (len(parts.Within(marked)) > 0 || respelt) {
		f.Subject = collapsed(parts.Mask(file.Text, marked))
		f.Fingerprint = fingerprint(f.Rule, f.Subject)
	}

	near := slices.Clone(own)
	for _, other := range d.related {
		there := m.file(other.file)
		near = append(near, there.secretsAt(other.place, there.Constants)...)
	}
	var spellings []string
	for _, q := range d.quoted {
		if m.isSecret(q) {
			spellings = append(spellings, q.shown, q.masked)
		}
	}
	shown := func(text, otherwise string) string {
		if len(spellings) > 0 {
			text = strings.NewReplacer(spellings...).Replace(text)
		}
		if text, safe := near.takeFrom(text); safe {
			return secret.MaskShapes(text)
		}
		return otherwise
	}
	gist := strings.ToLower(rule.Summary[:1]) + rule.Summary[1:]
	if opening, _, found := strings.Cut(f.Message, ": "); found {
		gist = shown(opening, gist)
	}
	f.Message = shown(f.Message, gist+"; the details would show a secret")
	f.Advice = shown(f.Advice, "see varmigrate rules "+rule.Name)
	for i, other := range f.Related {
		f.Related[i].Message = shown(other.Message, "this has a part in it")
	}
}

func collapsed(text string) string { return strings.Join(strings.Fields(text), " ") }

// maskSource masks the finding's line, and keeps the mark under the same text.
func (f *Finding) maskSource(file *maskedFile, parts secret.Parts, marked ast.Span) {
	line := file.lines(f.Line, f.Line)
	within := parts.Within(line)
	if len(within) == 0 {
		return
	}
	for _, part := range within {
		if part.Start < marked.Start && marked.Start < part.End {
			marked.Start = part.Start
		}
	}
	columnOf := func(offset int) int {
		return utf8.RuneCountInString(parts.Mask(file.Text, ast.Span{Start: line.Start, End: min(offset, line.End)})) + 1
	}
	f.Source = parts.Mask(file.Text, line)
	f.SourceColumn = columnOf(marked.Start)
	f.SourceEndColumn = columnOf(marked.End)
}

// isSecret reports whether a value is a secret under its own name, or was passed on from one in any workflow.
func (m *masker) isSecret(q quotedValue) bool {
	if q.file.Private() || m.namesFor(q.file).Mentioned(q.name) || secret.Shaped(q.value) {
		return true
	}
	holds := func(f *varfile.File) bool {
		return strings.Contains(f.Text, q.value) && slices.ContainsFunc(m.file(f).Constants, func(part ast.Span) bool {
			return part.In(f.Text) == q.value || f.Private() && strings.Contains(part.In(f.Text), q.value)
		})
	}
	return holds(q.file) ||
		slices.ContainsFunc(m.found.Inputs, func(in *workspace.Input) bool { return in.Manifest != nil && holds(in.File) })
}

// maskError is for a file's own fault, which may quote the text at its place.
func (m *masker) maskError(err rewrite.FileError) rewrite.FileError {
	if err.Line == 0 || !m.loader.IsFile(err.File) {
		return err
	}
	file := m.file(m.loader.Load(err.File))
	if message, safe := file.secretsAt(place{line: err.Line}, file.Values).takeFrom(err.Message); safe {
		err.Message = secret.MaskShapes(message)
	} else {
		err.Message = "this cannot be read; the details would show a secret"
	}
	return err
}

// hieraMask is for the rules that show what a lookup gives, which may be built from any file.
func (p *pass) hieraMask(project *hiera.Project, f *varfile.File, answers ...*hiera.Answer) *secret.LookupMask {
	if p.hieraNames == nil {
		p.hieraNames = map[*hiera.Project]*secret.Names{}
	}
	if p.hieraNames[project] == nil {
		p.hieraNames[project] = secret.NewNames(p.settingsOf(f).Golden.Mask).With(secret.SensitiveKeys(project))
	}
	return p.hieraNames[project].InLookups(answers...)
}
