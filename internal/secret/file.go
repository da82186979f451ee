package secret

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Parts are the parts of a text that may not be shown, in order and apart.
type Parts []ast.Span

// A Layout says where a file's secrets are.
type Layout struct {
	// Values holds each secret whole, and Constants leaves out what the tags in them read.
	// Where a tag does not parse, it may be a part of a password that only looks like one.
	Values, Constants Parts
}

// LayoutOf finds the secrets of a file. Of a private one that is all but the names which it defines.
func (n *Names) LayoutOf(f *varfile.File) Layout {
	if f.Private() {
		all := n.newWalker(f).allButNames()
		return Layout{Values: all, Constants: all}
	}
	return n.PublicLayoutOn(f, nil)
}

// PublicLayoutOn is [Names.LayoutOf] for a file that is not private. If only some lines are shown, it may leave out the
// secrets on any others.
func (n *Names) PublicLayoutOn(f *varfile.File, shown Lines) Layout {
	w := n.newWalker(f)
	if w.parsed == nil {
		values := n.spansIn(f.Text)
		constants := withoutTags(f.Text, values)
		for i := range values { // in a line that does not parse, it is not known where a value ends
			values[i].End = lineEnd(f.Text, values[i].End)
		}
		return Layout{Values: joined(values), Constants: constants}
	}
	if shown != nil && hasOnlyCommonBreaks(f.Text) {
		w.shown = shown
		w.shownNodes = shown.nodesIn(w.parsed)
	}
	for _, document := range w.parsed.Documents {
		w.walk(document, open)
	}
	w.addComments()
	return Layout{Values: joined(w.values), Constants: joined(w.constants)}
}

func (n *Names) newWalker(f *varfile.File) *walker {
	w := &walker{names: n, text: f.Text}
	if extension := filepath.Ext(f.Path); extension != ".j2" && extension != ".sls" {
		if parsed, err := f.YAML(); err == nil && f.Root() != nil && f.Root().Kind != yaml.ScalarNode {
			w.parsed = parsed
		}
	}
	return w
}

// A walker finds the secrets in YAML.
type walker struct {
	names             *Names
	text              string
	parsed            *source.YAML
	values, constants []ast.Span
	// These are nil if all of the text is shown.
	shown      Lines
	shownNodes map[*yaml.Node]bool
}

// An exposure says how much of a node is secret.
type exposure int

const (
	open exposure = iota
	// unlogged is for a task under no_log, whose keys are Ansible's own.
	unlogged
	hidden
)

var (
	taskLists = []string{"block", "rescue", "always", "tasks", "pre_tasks", "post_tasks", "handlers"}
	// keyModules have the names of secrets, and take public keys.
	keyModules = []string{"apt_key", "rpm_key", "authorized_key"}
)

func (w *walker) walk(n *yaml.Node, level exposure) {
	n = source.Resolve(n)
	if !w.mayShow(n) {
		return
	}
	if n != nil && n.Kind == yaml.ScalarNode {
		w.addScalar(n, level)
		return
	}
	for _, item := range source.Items(n) {
		w.walk(item, level)
	}
	noLog := level == unlogged || ansible.MayBeTrue(source.Get(n, "no_log"))
	for key, value := range source.Pairs(n) {
		name := key.Value
		switch {
		case !w.mayShow(key) && !w.mayShow(value):
		case level == hidden:
			w.walk(key, hidden)
			w.walk(value, hidden)
		case name == hiera.OptionsKey: // its keys name secrets, and its values say how to merge them
		case slices.Contains(keyModules, ansible.LastPart(name)) && !noLog:
			w.walk(value, open)
		case w.names.Covers(name) || w.names.CoversIn(n, name):
			w.walk(value, hidden)
		case noLog && (slices.Contains(taskLists, name) || name != "name" && !slices.Contains(steering, name)):
			w.walk(value, unlogged)
		default:
			w.walk(value, open)
		}
	}
}

func (w *walker) mayShow(n *yaml.Node) bool { return w.shown == nil || w.shownNodes[n] }

func (w *walker) addScalar(n *yaml.Node, level exposure) {
	spans := []ast.Span{{End: len(n.Value)}}
	switch {
	case n.Tag == "!!bool" || n.Tag == "!!null":
		return
	case level == open && !source.IsVaulted(n) && !strings.Contains(n.Value, "ENC["):
		spans = w.names.spansIn(n.Value)
	}
	for _, span := range spans {
		w.values = append(w.values, w.inFile(n, span))
	}
	for _, span := range withoutTags(n.Value, spans) {
		w.constants = append(w.constants, w.inFile(n, span))
	}
}

func (w *walker) inFile(scalar *yaml.Node, span ast.Span) ast.Span {
	start := w.parsed.Offset(scalar, span.Start)
	end := w.parsed.Offset(scalar, span.End)
	if end <= start && span.End > span.Start { // the scalar could not be laid out
		end = blockEnd(w.text, lineEnd(w.text, start), 0)
	}
	// The last line break of a block scalar is no part of the next line.
	return ast.Span{Start: start, End: start + len(strings.TrimRight(w.text[start:max(start, end)], " \t\r\n"))}
}

func lineEnd(text string, offset int) int {
	if at := strings.IndexAny(text[offset:], "\r\n"); at >= 0 {
		return offset + at
	}
	return len(text)
}

// addComments adds the secrets in comments, and all of a comment beside a secret: it often holds the one before.
func (w *walker) addComments() {
	values := Parts(joined(w.values))
	offset := 0
	number := 0
	for line := range strings.Lines(w.text) {
		start := offset
		offset += len(line)
		number++
		if !strings.Contains(line, "#") || w.shown != nil && !w.shown.anyIn(number, number) {
			continue
		}
		at := strings.LastIndex(" "+line, " #")
		if at < 0 {
			continue
		}
		comment := ast.Span{Start: start + at + 1, End: lineEnd(w.text, start)}
		if comment.Start >= comment.End {
			continue
		}
		spans := w.names.spansIn(comment.In(w.text))
		if len(values.Within(ast.Span{Start: start, End: comment.Start})) > 0 {
			spans = []ast.Span{{End: comment.End - comment.Start}}
		}
		for _, span := range spans {
			span = ast.Span{Start: comment.Start + span.Start, End: comment.Start + span.End}
			w.values = append(w.values, span)
			w.constants = append(w.constants, span)
		}
	}
}

func (w *walker) allButNames() Parts {
	var parts Parts
	done := 0
	if w.parsed != nil && w.parsed.Documents[0].Kind == yaml.MappingNode {
		for pair := range slices.Chunk(w.parsed.Documents[0].Content, 2) {
			if key := pair[0]; key.Kind == yaml.ScalarNode {
				name := w.inFile(key, ast.Span{End: len(key.Value)})
				parts = append(parts, ast.Span{Start: done, End: name.Start})
				done = len(w.text) - len(strings.TrimLeft(strings.TrimLeft(w.text[name.End:], `"'`), ": "))
			}
		}
	}
	return joined(append(parts, ast.Span{Start: done, End: len(w.text)}))
}

// Within gives the parts that lie in a span, cut to it.
func (p Parts) Within(span ast.Span) Parts {
	first, _ := slices.BinarySearchFunc(p, span.Start, func(part ast.Span, start int) int { return part.End - 1 - start })
	var within Parts
	for _, part := range p[first:] {
		if part.Start >= span.End {
			break
		}
		within = append(within, ast.Span{Start: max(part.Start, span.Start), End: min(part.End, span.End)})
	}
	return within
}

// Mask gives a span of the text with the parts masked.
func (p Parts) Mask(text string, span ast.Span) string {
	within := p.Within(span)
	for i, part := range within {
		blanks := len(part.In(text)) - len(strings.TrimLeft(part.In(text), " \t"))
		within[i] = ast.Span{Start: part.Start - span.Start + blanks, End: part.End - span.Start}
	}
	return masking(span.In(text), joined(within))
}
