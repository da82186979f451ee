package whitespace

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// A Harm is a place at which a setting may change more than blank lines.
type Harm struct {
	// Tag is the one that the setting acts on.
	Tag     ast.Span
	Setting Setting
	Kind    Kind
	// Line is the line that comes out under the setting, with outputs as they are written.
	Line string
}

// A Kind is what happens to the text.
type Kind int

// The kinds.
const (
	Glued    Kind = iota + 1 // two lines become one
	Split                    // one line becomes two
	Shifted                  // a line starts in another column
	InValue                  // the blanks or blank lines of a value change
	Captured                 // a macro or a block set gives other text
)

// These bound the walk. Paths that leave the same kind of whitespace count as one.
const (
	maxStates    = 48
	maxRepeating = 2
	maxMacroText = 200_000
)

// A state is the end of the text that one path through the template has given.
type state struct {
	context
	// want and got are the whitespace since the last visible character, under the intended setting and the other.
	want, got string
	culprit   ast.Span
}

type walker struct {
	text            string
	gaps            map[int]*gap // by start
	intended, other Setting
	isYAML          bool
	harms           map[ast.Span]Harm

	// mentions counts each name, and filtered each name under a filter.
	mentions map[string]int
	filtered map[[2]string]int

	macros map[string]*ast.Block
	// inlined holds the macros that are printed in this file, and open those that are being.
	inlined, open          map[string]bool
	inlinedText, repeating int
}

// Harms walks every path through a template under each of the other settings, and lists the harms in order.
// Conditions are taken to be independent, so a harm may be on a path that no data leads down.
// prints is false for a file that is only imported, whose own text is dropped.
func Harms(text string, template *ast.Template, intended Setting, others []Setting, isYAML, prints bool) []Harm {
	w := &walker{
		text:     text,
		gaps:     map[int]*gap{},
		intended: intended,
		harms:    map[ast.Span]Harm{},
		macros:   map[string]*ast.Block{},
	}
	w.countNames(template)
	gaps := gapsOf(text, template)
	for _, g := range gaps {
		w.gaps[g.Start] = g
	}
	blocks := ast.All[*ast.Block](template)
	for _, block := range blocks {
		if first := block.Clauses[0].Tag; first.Keyword == "macro" {
			w.macros[first.Name] = block
		}
	}
	for _, w.other = range others {
		if !slices.ContainsFunc(gaps, func(g *gap) bool { return g.under(w.other) != g.under(intended) }) {
			continue
		}
		w.isYAML = isYAML
		w.inlined = map[string]bool{}
		w.open = map[string]bool{}
		w.inlinedText = 0
		if prints {
			w.document(template.Parts)
		}
		for _, block := range blocks {
			w.isYAML = isYAML
			w.capture(block)
		}
	}
	return slices.SortedFunc(maps.Values(w.harms), func(a, b Harm) int { return a.Tag.Start - b.Tag.Start })
}

func (w *walker) harm(s state, kind Kind, line string) {
	if _, known := w.harms[s.culprit]; !known && kind != 0 {
		w.harms[s.culprit] = Harm{s.culprit, w.other, kind, line}
	}
}

func (w *walker) document(parts []ast.Node) {
	for _, s := range w.body(parts, []state{{}}) {
		if s.want != s.got && w.isYAML && s.endsValueDifferently(s.want+"\n", s.got+"\n") {
			w.harm(s, InValue, s.line)
		}
	}
}

// capture walks a body whose text is kept for later.
func (w *walker) capture(block *ast.Block) {
	first := block.Clauses[0].Tag
	body := block.Clauses[0].Body
	switch keyword := first.Keyword; {
	case keyword == "load_yaml" || keyword == "set" && w.isOnlyUsedThrough(first, "load_yaml", "from_yaml"):
		w.isYAML = true
		w.document(body)
	case keyword == "set" && w.isOnlyUsedThrough(first, "trim"):
		w.document(body)
	case keyword == "set" || keyword == "load_text" || keyword == "macro" && !w.inlined[first.Name]:
		for _, s := range w.body(body, []state{{context: context{captured: true}}}) {
			if s.want != s.got && (keyword != "macro" || s.started && isBroken(s.want) != isBroken(s.got)) {
				w.harm(s, Captured, s.line)
			}
		}
	}
}

// isOnlyUsedThrough reports whether what a block sets goes through one of some filters before anything else sees it.
func (w *walker) isOnlyUsedThrough(set *ast.Statement, filters ...string) bool {
	uses := 0
	through := 0
	if name, ok := set.Binds[0].(*ast.Name); ok {
		uses = w.mentions[name.Name] - 1 // the set's own is no use
		for _, filter := range filters {
			through += w.filtered[[2]string{name.Name, filter}]
		}
	}
	own := len(set.Exprs) > 0 &&
		slices.ContainsFunc(
			ast.All[*ast.Filter](set.Exprs[0]),
			func(f *ast.Filter) bool { return f.X == nil && slices.Contains(filters, f.Name) },
		)
	return own || uses > 0 && uses == through
}

func (w *walker) countNames(template *ast.Template) {
	w.mentions = map[string]int{}
	w.filtered = map[[2]string]int{}
	ast.Walk(template, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Name:
			w.mentions[n.Name]++
		case *ast.Filter:
			if subject, ok := n.X.(*ast.Name); ok {
				w.filtered[[2]string{subject.Name, n.Name}]++
			}
		}
		return true
	})
}

func (w *walker) body(parts []ast.Node, states []state) []state {
	for _, part := range parts {
		switch part := part.(type) {
		case *ast.Text:
			states = w.gap(w.gaps[part.Start], states)
		case *ast.Output:
			states = w.output(part, states)
		case *ast.Statement:
			if part.Keyword == "include" || part.Keyword == "print" {
				states = w.visible(part.In(w.text), part.Start, false, states)
			}
		case *ast.Block:
			states = w.block(part, states)
		}
	}
	return states
}

func (w *walker) block(block *ast.Block, states []state) []state {
	first := block.Clauses[0]
	last := block.Clauses[len(block.Clauses)-1]
	var all []state
	switch first.Tag.Keyword {
	case "if":
		for _, clause := range block.Clauses {
			all = append(all, w.body(clause.Body, slices.Clone(states))...)
		}
	case "for":
		all = w.body(first.Body, slices.Clone(states))
		all = append(all, w.nextRound(first.Body, all, states)...)
		if len(block.Clauses) > 1 {
			all = append(all, w.body(last.Body, slices.Clone(states))...)
		}
	case "set", "macro", "load_yaml", "load_json", "load_text":
		return states
	default:
		return w.body(first.Body, states)
	}
	if last.Tag.Keyword != "else" {
		all = append(all, states...)
	}
	return distinct(all)
}

// nextRound walks a loop's body again, from the states that the first round has added.
// Only so many loops go round at once, or the time would double with each level of nesting.
func (w *walker) nextRound(body []ast.Node, after, before []state) []state {
	if w.repeating >= maxRepeating {
		return nil
	}
	w.repeating++
	defer func() { w.repeating-- }()
	return w.body(body, slices.DeleteFunc(slices.Clone(after), func(s state) bool { return slices.Contains(before, s) }))
}

func distinct(states []state) []state {
	type stateKey struct {
		context
		want, got string
	}
	shape := func(blanks string) string {
		return strings.Repeat("\n", min(2, strings.Count(blanks, "\n"))) + lastLine(blanks)
	}
	seen := map[stateKey]bool{}
	states = slices.DeleteFunc(states, func(s state) bool {
		key := stateKey{s.context, shape(s.want), shape(s.got)}
		key.line = ""
		if s.inBlock {
			key.want = s.want
			key.got = s.got
		}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
	// The paths on which the settings differ are the ones to keep.
	slices.SortStableFunc(states, func(a, b state) int { return cmp.Compare(rank(a), rank(b)) })
	return states[:min(len(states), maxStates)]
}

func rank(s state) int {
	switch {
	case isBroken(s.want) != isBroken(s.got):
		return 0
	case lastLine(s.want) != lastLine(s.got):
		return 1
	}
	return 2
}

func (w *walker) gap(g *gap, states []state) []state {
	want := g.under(w.intended)
	got := g.under(w.other)
	core := strings.TrimFunc(want, isSpace)
	blanks := func(want, got string, culprit ast.Span) {
		for i := range states {
			s := &states[i]
			if want != got && (s.want == s.got || lastLine(want) != lastLine(got) && isBroken(want) && isBroken(got)) {
				s.culprit = culprit
			}
			s.want = s.want + want
			s.got = s.got + got
		}
	}
	if core == "" {
		blanks(want, got, g.culprit(w.intended, w.other))
		return states
	}
	wantBefore, wantAfter, _ := strings.Cut(want, core)
	gotBefore, gotAfter, _ := strings.Cut(got, core)
	blanks(wantBefore, gotBefore, g.before.Span)
	states = w.visible(core, g.End-len(strings.TrimLeftFunc(g.In(w.text), isSpace)), true, states)
	blanks(wantAfter, gotAfter, g.after.Span)
	return states
}

func (w *walker) output(output *ast.Output, states []state) []state {
	if text, constant := tree.Text(output.X); constant && text == "" {
		return states
	}
	name, _ := tree.Called(output.X)
	macro := w.macros[name]
	if macro == nil || w.open[name] || w.inlinedText > maxMacroText {
		return w.visible(output.In(w.text), output.Start, false, states)
	}
	w.open[name] = true
	w.inlined[name] = true
	w.inlinedText = w.inlinedText + macro.End.End - macro.Start
	defer delete(w.open, name)
	return w.body(macro.Clauses[0].Body, states)
}

// visible judges the whitespace before a text, which is literal or stands for what a tag prints, and is written at an
// offset.
func (w *walker) visible(text string, offset int, literal bool, states []state) []state {
	first, _, _ := strings.Cut(strings.ToValidUTF8(w.text[offset:min(len(w.text), offset+keptLine)], ""), "\n")
	first = strings.TrimSuffix(first, "\r")
	for i, s := range states {
		if s.want != s.got {
			shown := lastLine(s.got) + first
			if !isBroken(s.got) {
				shown = s.line + shown
			}
			w.harm(s, s.judge(s.want, s.got, first, w.isYAML), shown)
		}
		states[i] = state{context: s.after(s.want, text, literal)}
	}
	return distinct(states)
}

func isBroken(blanks string) bool { return strings.Contains(blanks, "\n") }

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }
