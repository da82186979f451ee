package compile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// An item is what compile adds to one of a play's lists. One that only passed a name on has no text.
type item struct {
	// keyword names the list.
	keyword string
	// from is the one of the play's vars that it replaces, if any.
	from *varfile.Var
	// flow is its spelling in a flow list, and block that in a block list, by lines.
	flow  string
	block []string
}

// A playWriter takes the scoped language's keys out of a play, and puts its lookups back into lists.
type playWriter struct {
	e    *source.Editor
	play *ansible.Play
	// removed holds the keys of the play that go.
	removed []*yaml.Node
}

func writePlay(e *source.Editor, play *ansible.Play, fromVars, preTasks []item) {
	w := &playWriter{e: e, play: play}
	for _, mark := range []string{"scoped", ansible.InstalledRolesKey} {
		if key, _ := source.Key(play.Node, mark); key != nil {
			w.removed = append(w.removed, key)
		}
	}
	if len(preTasks) > 0 {
		_, hosts := source.Key(play.Node, "hosts")
		w.addList(preTasks, hosts)
	}
	switch _, vars := source.Key(play.Node, "vars"); {
	case len(fromVars) == 0:
	case vars != nil && vars.Anchor == "" && !e.InFlow(vars) && !slices.ContainsFunc(fromVars, w.liesElsewhere):
		w.splitVars(fromVars)
	default:
		w.emptyVars(fromVars)
	}
	e.RemoveEntries(play.Node, w.removed...)
}

func (w *playWriter) keyOf(it item) *yaml.Node {
	return w.e.KeyAt(it.from.Name, it.from.Line, it.from.Value)
}

// liesElsewhere reports whether a variable comes into the play through an alias, or from a list of mappings.
func (w *playWriter) liesElsewhere(it item) bool {
	_, vars := source.Key(w.play.Node, "vars")
	return w.e.Parent(w.keyOf(it)) != vars
}

// byKeyword groups items, in the order in which their lists first appear.
func byKeyword(items []item) [][]item {
	var lists [][]item
	for _, it := range items {
		at := slices.IndexFunc(lists, func(list []item) bool { return list[0].keyword == it.keyword })
		if at < 0 {
			lists = append(lists, []item{it})
		} else {
			lists[at] = append(lists[at], it)
		}
	}
	return lists
}

func flowItems(items []item) []string {
	var texts []string
	for _, it := range items {
		if it.flow != "" {
			texts = append(texts, it.flow)
		}
	}
	return texts
}

// addList puts items into their list, which is added after a value of the play if there is none.
func (w *playWriter) addList(items []item, after *yaml.Node) {
	e := w.e
	keyword := items[0].keyword
	switch key, _ := source.Key(w.play.Node, keyword); {
	case len(flowItems(items)) == 0:
	case key != nil:
		w.prepend(key, items, func(item) ([]string, string) { return nil, "" })
	case e.InFlow(w.play.Node) || keyword != "pre_tasks":
		e.Add(w.play.Node, after, keyword+": "+flowList(flowItems(items)))
	default:
		dash := "\n" + listIndent(e, w.play.Node, "  ")[len(e.Indent(w.play.Node)):] + "- "
		e.Add(w.play.Node, after, keyword+":"+dash+strings.Join(flowItems(items), dash))
	}
}

// remarksOf gives the blank lines and comments above an item, and the comment beside it.
type remarksOf func(item) (above []string, beside string)

// prepend puts items before those of a list that the play has.
func (w *playWriter) prepend(key *yaml.Node, items []item, remarks remarksOf) {
	e := w.e
	list := e.WrittenValue(key)
	if list.Kind == yaml.SequenceNode && !e.InFlow(list) {
		start, _ := e.LinesAbove(list.Content[0])
		e.Splice(start, start, blockItems(items, e.Indent(list), remarks))
		return
	}
	var comments strings.Builder
	for _, it := range items {
		above, beside := remarks(it)
		for _, line := range append(above, beside) {
			if comment := strings.TrimSpace(line); comment != "" {
				comments.WriteString("\n" + e.Indent(w.play.Node) + comment)
			}
		}
	}
	texts := flowItems(items)
	switch {
	case len(texts) == 0:
	case list.Kind == yaml.SequenceNode && len(list.Content) > 0:
		e.Prepend(list, strings.Join(texts, ", "))
	case list.Kind == yaml.ScalarNode && list.Tag != "!!null":
		e.Replace(list, flowList(append(texts, source.Quote(e.Value(list).Value))))
	default:
		e.Drop(list)
		e.Splice(e.AfterColon(key), e.EntryEnd(key), " "+flowList(texts))
	}
	if comments.Len() > 0 {
		e.After(list, comments.String())
	}
}

// blockItems spells items with their remarks. Each line starts with its line break.
func blockItems(items []item, indent string, remarks remarksOf) string {
	var text strings.Builder
	for _, it := range items {
		above, beside := remarks(it)
		if it.block == nil && beside != "" {
			above = append(above, beside)
		}
		for _, line := range above {
			if comment := strings.TrimSpace(line); comment != "" {
				line = indent + comment
			}
			text.WriteString("\n" + line)
		}
		if it.block != nil {
			lines := append([]string{it.block[0] + beside}, it.block[1:]...)
			text.WriteString("\n" + indent + "- " + strings.Join(lines, "\n"+indent+"  "))
		}
	}
	return text.String()
}

// emptyVars is for vars that are not plainly a block of the play's own. The new lists are written in brackets.
func (w *playWriter) emptyVars(items []item) {
	e := w.e
	varsKey, vars := source.Key(w.play.Node, "vars")
	keys := map[*yaml.Node][]*yaml.Node{}
	for _, it := range items {
		key := w.keyOf(it)
		keys[e.Parent(key)] = append(keys[e.Parent(key)], key)
	}
	lists := byKeyword(items)
	if vars != nil && vars.Anchor == "" && 2*len(keys[vars]) == len(vars.Content) && len(vars.Content) > 0 {
		delete(keys, vars)
		if existing, _ := source.Key(w.play.Node, items[0].keyword); existing != nil {
			w.removed = append(w.removed, varsKey)
		} else {
			e.Replace(varsKey, items[0].keyword)
			e.Replace(vars, flowList(flowItems(lists[0])))
			lists = lists[1:]
		}
	}
	for mapping, removed := range keys {
		e.RemoveEntries(mapping, removed...)
	}
	for _, list := range lists {
		w.addList(list, vars)
	}
}

// splitVars gives each list the lines that its lookups had: before the variables that stay, or after them.
func (w *playWriter) splitVars(items []item) {
	e := w.e
	varsKey, vars := source.Key(w.play.Node, "vars")
	var keys, staying []*yaml.Node
	for _, it := range items {
		keys = append(keys, w.keyOf(it))
	}
	for at := 0; at < len(vars.Content); at += 2 {
		if key := vars.Content[at]; !slices.Contains(keys, key) {
			staying = append(staying, key)
		}
	}
	var before, after [][]item
	for _, list := range byKeyword(items) {
		switch existing, _ := source.Key(w.play.Node, list[0].keyword); {
		case existing != nil:
			w.prepend(existing, list, w.remarks)
		case len(staying) == 0 || w.keyOf(list[0]).Line < staying[0].Line:
			before = append(before, list)
		default:
			after = append(after, list)
		}
	}
	if len(staying) == 0 && len(before) == 0 {
		w.dropVars(varsKey)
		return
	}
	for _, key := range keys {
		start, _ := e.LinesAbove(key)
		e.Drop(key, e.WrittenValue(key))
		e.Splice(start, e.LineEnd(e.EntryEnd(key)), "")
	}
	if len(before) > 0 {
		w.writeBefore(varsKey, before, staying)
	}
	for _, list := range after {
		end := e.LineEnd(e.EntryEnd(staying[len(staying)-1]))
		e.Splice(end, end, w.section(list))
	}
}

// dropVars removes vars whose comments have gone with their entries.
func (w *playWriter) dropVars(key *yaml.Node) {
	e := w.e
	if key == w.play.Node.Content[0] {
		w.removed = append(w.removed, key)
		return
	}
	kept := ""
	if comment := strings.TrimSpace(e.CommentAfter(e.AfterColon(key))); comment != "" {
		kept = "\n" + e.Indent(w.play.Node) + comment
	}
	e.Drop(key, e.WrittenValue(key))
	e.Splice(e.EndOfLineAbove(key), e.LineEnd(e.EntryEnd(key)), kept)
}

// writeBefore gives the line of the key vars to the first list, and a new one to the variables that stay.
func (w *playWriter) writeBefore(varsKey *yaml.Node, lists [][]item, staying []*yaml.Node) {
	e := w.e
	e.Replace(varsKey, lists[0][0].keyword)
	text := blockItems(lists[0], w.itemIndent(), w.remarks)
	for _, list := range lists[1:] {
		text += w.section(list)
	}
	start := e.LineEnd(e.AfterColon(varsKey))
	e.Splice(start, start, text)
	if len(staying) > 0 {
		start, above := e.LinesAbove(staying[0])
		outer, inner := w.splitRemarks(above)
		lines := slices.Concat(outer, []string{e.Indent(w.play.Node) + "vars:"}, inner)
		e.Splice(start, e.EndOfLineAbove(staying[0]), "\n"+strings.Join(lines, "\n"))
	}
}

// section spells a new key of the play with its list.
func (w *playWriter) section(list []item) string {
	above, _ := w.remarks(list[0])
	outer, inner := w.splitRemarks(above)
	remarks := func(it item) ([]string, string) {
		above, beside := w.remarks(it)
		if it.from == list[0].from {
			above = inner
		}
		return above, beside
	}
	heading := slices.Concat(outer, []string{w.e.Indent(w.play.Node) + list[0].keyword + ":"})
	return "\n" + strings.Join(heading, "\n") + blockItems(list, w.itemIndent(), remarks)
}

// splitRemarks parts the lines that belong above a key of the play from those, further indented, that belong below it.
func (w *playWriter) splitRemarks(lines []string) (outer, inner []string) {
	at := slices.IndexFunc(lines, func(line string) bool {
		return strings.IndexByte(line, '#') > len(w.e.Indent(w.play.Node))
	})
	if at < 0 {
		return lines, nil
	}
	return lines[:at], lines[at:]
}

func (w *playWriter) remarks(it item) (above []string, beside string) {
	key := w.keyOf(it)
	_, above = w.e.LinesAbove(key)
	return above, w.e.CommentAfter(w.e.EntryEnd(key))
}

func (w *playWriter) itemIndent() string {
	_, vars := source.Key(w.play.Node, "vars")
	return listIndent(w.e, w.play.Node, w.e.Indent(vars)[len(w.e.Indent(w.play.Node)):])
}
