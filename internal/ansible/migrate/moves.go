package migrate

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A move takes an item of vars_files or vars_prompt to the play's vars.
type move struct {
	keyword string
	item    *yaml.Node // nil for an entry that is new
	entry   func() string
}

func (m *migration) move(play *ansible.Play, what move) {
	m.moves[play] = append(m.moves[play], what)
	if len(m.moves[play]) == 1 {
		m.restructure(play.Book.File, func(e *source.Editor) { writeMoves(e, play, m.moves[play]) })
	}
}

// maxInBraces is how many entries may take the line of a list in brackets.
const maxInBraces = 2

// A mover writes the moves of one play.
type mover struct {
	e     *source.Editor
	play  *ansible.Play
	moves []move
	// indent is that of the play's vars.
	indent string
}

// writeMoves leaves the entries on the lines of their items if their list stands next to the play's vars, or takes the
// place of those. It puts others at the end of the vars. Comments and blank lines go with them.
func writeMoves(e *source.Editor, play *ansible.Play, moves []move) {
	w := &mover{e: e, play: play, moves: moves, indent: varsIndent(e, play, moves[0].keyword)}
	joined := w.joinedKeys()
	if len(joined) == 1 && w.writeInBraces(joined[0]) {
		return
	}
	for i, key := range joined {
		w.join(key, i == 0)
	}
	var rest strings.Builder
	for _, keyword := range []string{"vars_files", "vars_prompt"} {
		key, _ := source.Key(play.Node, keyword)
		switch {
		case slices.Contains(joined, key):
		case w.empties(key):
			rest.WriteString(w.headingComment(key) + w.entries(key))
			e.Remove(key)
		case key != nil:
			rest.WriteString(w.entries(key))
		}
	}
	if len(joined) > 0 {
		end := e.LineEnd(e.EntryEnd(joined[len(joined)-1]))
		e.Splice(end, end, rest.String())
		return
	}
	// The list keeps some of its items, and is read after the lookups.
	key, _ := source.Key(play.Node, moves[0].keyword)
	start, _ := e.Extent(key)
	e.Splice(start, start, "vars:"+rest.String()+"\n"+e.Indent(play.Node))
}

func isBlockList(e *source.Editor, n *yaml.Node) bool {
	return n.Kind == yaml.SequenceNode && !e.InFlow(n)
}

func varsIndent(e *source.Editor, play *ansible.Play, keyword string) string {
	if _, own := source.Key(play.Node, "vars"); own != nil {
		return e.Indent(own)
	}
	if _, list := source.Key(play.Node, keyword); isBlockList(e, list) && e.Indent(list) != e.Indent(play.Node) {
		return e.Indent(list)
	}
	return e.Indent(play.Node) + "  "
}

// empties reports whether all the items under a key of the play move.
func (w *mover) empties(key *yaml.Node) bool {
	moved := 0
	for _, what := range w.moves {
		if key != nil && what.keyword == key.Value && what.item != nil {
			moved++
		}
	}
	return moved > 0 && moved == len(ansible.Listed(w.e.WrittenValue(key)))
}

// joinedKeys returns the neighbouring keys of the play that become its vars.
func (w *mover) joinedKeys() []*yaml.Node {
	var keys []*yaml.Node
	for pair := range slices.Chunk(w.play.Node.Content, 2) {
		keys = append(keys, pair[0])
	}
	own, _ := source.Key(w.play.Node, "vars")
	first := slices.Index(keys, own)
	if first < 0 {
		first = slices.IndexFunc(keys, w.empties)
	}
	if first < 0 {
		return nil
	}
	last := first
	for first > 0 && w.empties(keys[first-1]) {
		first--
	}
	for last+1 < len(keys) && w.empties(keys[last+1]) {
		last++
	}
	return keys[first : last+1]
}

// writeInBraces keeps a short list of files that stands in brackets on its line.
func (w *mover) writeInBraces(key *yaml.Node) bool {
	list := w.e.WrittenValue(key)
	isOther := func(what move) bool { return what.keyword != "vars_files" }
	if key.Value != "vars_files" || !w.e.InFlow(list) || len(w.moves) > maxInBraces ||
		slices.ContainsFunc(w.moves, isOther) || len(w.e.CommentsWithin(list)) > 0 {
		return false
	}
	var entries []string
	for _, what := range w.moves {
		entries = append(entries, what.entry())
	}
	w.e.Replace(key, "vars")
	w.e.Replace(list, "{"+strings.Join(entries, ", ")+"}")
	return true
}

// join makes a key's lines a part of the vars. Only the first keeps its heading.
func (w *mover) join(key *yaml.Node, isFirst bool) {
	e := w.e
	heading := e.LineEnd(e.AfterColon(key))
	if key.Value == "vars" {
		if !isFirst {
			e.Drop(key)
			e.Splice(e.EndOfLineAbove(key), heading, w.headingComment(key))
		}
		return
	}
	list := e.WrittenValue(key)
	end := e.LineEnd(e.EntryEnd(key))
	e.Drop(key, list)
	if !isFirst {
		e.Splice(e.EndOfLineAbove(key), end, w.headingComment(key)+w.entries(key))
		return
	}
	if !isBlockList(e, list) {
		heading = e.AfterColon(key)
	}
	e.Replace(key, "vars")
	e.Splice(heading, end, w.entries(key))
}

// headingComment gives the comment beside the key of a block a line of its own.
func (w *mover) headingComment(key *yaml.Node) string {
	if value := w.e.WrittenValue(key); len(value.Content) == 0 || w.e.InFlow(value) {
		return ""
	}
	if comment := strings.TrimSpace(w.e.CommentAfter(w.e.AfterColon(key))); comment != "" {
		return "\n" + w.indent + comment
	}
	return ""
}

// remarks gives the comment on the first line of an item of a block list, and the lines that go above its entry.
func (w *mover) remarks(item *yaml.Node) (above []string, beside string) {
	e := w.e
	_, above = e.LinesAbove(item)
	within := e.CommentsWithin(item)
	last := e.CommentAfter(e.EntryEnd(item))
	if item.Kind != yaml.MappingNode || e.InFlow(item) || len(item.Content) == 2 {
		return append(above, within...), last
	}
	if last != "" {
		within = append(within, last)
	}
	beside = e.CommentAfter(e.EntryEnd(item.Content[0]))
	if at := slices.Index(within, strings.TrimSpace(beside)); at >= 0 {
		within = slices.Delete(within, at, at+1)
	}
	return append(above, within...), beside
}

// entries spells what moves from under a key, each line after its line break. It removes the items if others stay.
func (w *mover) entries(key *yaml.Node) string {
	e := w.e
	var text strings.Builder
	for _, what := range w.moves {
		var above []string
		var beside string
		switch {
		case what.keyword != key.Value:
			continue
		case what.item == nil:
		case !w.empties(key):
			above = e.Remove(what.item)
		case isBlockList(e, e.WrittenValue(key)):
			above, beside = w.remarks(what.item)
		default:
			above, beside = e.CommentsOf(what.item)
		}
		for _, line := range above {
			if comment := strings.TrimSpace(line); comment != "" {
				line = w.indent + comment
			}
			text.WriteString("\n" + line)
		}
		text.WriteString("\n" + w.indent + what.entry() + beside)
	}
	return text.String()
}
