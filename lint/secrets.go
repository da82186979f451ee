package lint

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/rewrite"
)

// A masker takes secrets and private values out of findings. A rule need not think of them as long as it quotes only
// the lines of its place and of its related places. Any other value goes into the diagnostic's Quoted.
type masker struct {
	*check.Session
	names map[*config.Settings]*secret.Names
	// shown holds the files of the findings, with the secrets on their lines, and files those with all their secrets.
	shown, files map[*varfile.File]*maskedFile
	// usedAsSecrets lists the names that the hosts' projects use as secrets.
	usedAsSecrets func() []string
	valueSources  []check.ValueSource
}

type maskedFile struct {
	*varfile.File
	secret.Layout
}

func newMasker(s *round) *masker {
	m := &masker{
		Session: s.Session,
		names:   map[*config.Settings]*secret.Names{},
		shown:   map[*varfile.File]*maskedFile{},
		files:   map[*varfile.File]*maskedFile{},
	}
	m.usedAsSecrets = sync.OnceValue(m.findUsed)
	m.valueSources = check.Subjects[check.ValueSource](s.Session)
	return m
}

// namesFor gives the names that the settings of a file cover. Roles and modules are shared between projects, so what
// one project uses as a secret is one in all of them.
func (m *masker) namesFor(f *varfile.File) *secret.Names {
	settings := m.SettingsOf(f)
	if m.names[settings] == nil {
		m.names[settings] = secret.NewNames(settings.Golden.Mask).With(m.usedAsSecrets())
	}
	return m.names[settings]
}

func (m *masker) findUsed() []string {
	var names []string
	for _, subject := range check.Subjects[check.SecretSource](m.Session) {
		names = append(names, subject.SecretNames()...)
	}
	return names
}

func (m *masker) file(f *varfile.File) *maskedFile {
	if m.files[f] == nil {
		m.files[f] = &maskedFile{f, m.namesFor(f).LayoutOf(f)}
	}
	return m.files[f]
}

// prepare finds the secrets on the lines of some findings, on all cores.
func (m *masker) prepare(findings []Finding) {
	lines := map[*varfile.File]secret.Lines{}
	for _, place := range placesOf(findings) {
		// The value of a key on the last line may be on the next.
		for line := max(place.Line, 1); line <= max(place.Line, place.EndLine, 1)+1; line++ {
			lines[place.File] = append(lines[place.File], line)
		}
	}
	longestFirst := slices.SortedFunc(maps.Keys(lines), func(a, b *varfile.File) int { return len(b.Text) - len(a.Text) })
	var public []*maskedFile
	parallel.Do(func() { m.askGit(longestFirst) }, func() { public = m.asIfPublic(longestFirst, lines) })
	for _, masked := range public {
		if masked.Private() {
			masked = m.file(masked.File)
		}
		m.shown[masked.File] = masked
	}
}

func (m *masker) askGit(files []*varfile.File) {
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Abs)
	}
	m.Loader.AskGit(paths)
	for _, f := range files {
		f.Privacy()
	}
}

// asIfPublic need not wait for git.
func (m *masker) asIfPublic(files []*varfile.File, lines map[*varfile.File]secret.Lines) []*maskedFile {
	names := map[*varfile.File]*secret.Names{}
	for _, f := range files {
		names[f] = m.namesFor(f)
	}
	return parallel.Map(files, func(f *varfile.File) *maskedFile {
		slices.Sort(lines[f])
		return &maskedFile{f, names[f].PublicLayoutOn(f, lines[f])}
	})
}

// placesOf lists the places of some findings and their related ones, each once.
func placesOf(findings []Finding) []check.Place {
	places := map[check.Place]bool{}
	for _, finding := range findings {
		places[finding.from.Place] = true
		for _, other := range finding.from.Related {
			places[other.Place] = true
		}
	}
	return slices.Collect(maps.Keys(places))
}

// offset is that of a column, or of the end of a line that is shorter.
func (f *maskedFile) offset(line, column int) int {
	start := f.LineStart(line)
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
func (f *maskedFile) secretsAt(at check.Place, parts secret.Parts) secretTexts {
	last := max(at.Line, at.EndLine)
	if valueFollows().MatchString(f.Line(last)) {
		last++
	}
	var texts secretTexts
	for _, part := range parts.Within(f.lines(at.Line, last)) {
		if text := strings.TrimSpace(part.In(f.Text)); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// mask changes all that a finding shows, but for its place. The masker must be prepared for it.
func (m *masker) mask(f *Finding, rule *check.Rule) {
	d := f.from
	file := m.shown[d.File]
	parts := file.Constants
	if rule.Unparsed {
		parts = file.Values
	}
	start := file.offset(d.Line, d.Column)
	marked := ast.Span{Start: start, End: max(start, file.offset(d.EndLine, d.EndColumn))}
	f.maskSource(file, parts, marked)

	own := file.secretsAt(d.Place, parts)
	if f.Subject == collapsed(d.File.Line(d.Line)) {
		marked = file.lines(d.Line, d.Line)
	}
	respelt := own.areIn(f.Subject, true) && !strings.Contains(collapsed(f.Source), f.Subject)
	if f.Subject != "" && (len(parts.Within(marked)) > 0 || respelt) {
		f.Subject = collapsed(parts.Mask(file.Text, marked))
		f.Fingerprint = fingerprint(f.Rule, f.Subject)
	}

	near := slices.Clone(own)
	for _, other := range d.Related {
		there := m.shown[other.File]
		near = append(near, there.secretsAt(other.Place, there.Constants)...)
	}
	var spellings []string
	for _, q := range d.Quoted {
		if m.isSecret(q) {
			spellings = append(spellings, q.Shown, q.Masked)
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

// isSecret reports whether a value is a secret under its own name, or was passed on from one in any file.
func (m *masker) isSecret(q check.QuotedValue) bool {
	if q.File.Private() || m.namesFor(q.File).Mentioned(q.Name) || secret.Shaped(q.Value) {
		return true
	}
	holds := func(f *varfile.File) bool {
		return strings.Contains(f.Text, q.Value) && slices.ContainsFunc(m.file(f).Constants, func(part ast.Span) bool {
			return part.In(f.Text) == q.Value || f.Private() && strings.Contains(part.In(f.Text), q.Value)
		})
	}
	return holds(q.File) ||
		slices.ContainsFunc(m.valueSources, func(other check.ValueSource) bool { return holds(other.File) })
}

// maskError is for a file's own fault, which may quote the text at its place.
func (m *masker) maskError(err rewrite.FileError) rewrite.FileError {
	if err.Line == 0 || !m.Loader.IsFile(err.File) {
		return err
	}
	file := m.file(m.Loader.Load(err.File))
	if message, safe := file.secretsAt(check.Place{Line: err.Line}, file.Values).takeFrom(err.Message); safe {
		err.Message = secret.MaskShapes(message)
	} else {
		err.Message = "this cannot be read; the details would show a secret"
	}
	return err
}
