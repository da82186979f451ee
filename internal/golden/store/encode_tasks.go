package store

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A reach is the plays that have a part, and their hosts.
type reach struct{ plays, hosts Set }

func (t *Target) encodeTasks(all sections, texts *textIndex) {
	reaches := map[*Part]reach{}
	for i, play := range t.Plays {
		lines := []string{line("play", t.Name, play.Name)}
		for _, part := range play.Parts {
			known := reaches[part]
			reaches[part] = reach{known.plays.Or(SetOf(i)), known.hosts.Or(play.Hosts)}
			lines = append(lines, "\t"+line(part.Home, strconv.Itoa(part.Number)))
		}
		if len(play.Parts) > 0 {
			all.add("order", play.Book, lines[0]+"\n", lines[1:]...)
		}
	}
	parts := slices.SortedFunc(maps.Keys(reaches), func(a, b *Part) int {
		return cmp.Or(cmp.Compare(a.Home, b.Home), a.Number-b.Number)
	})
	writer := &taskWriter{Target: t, texts: texts, hosts: map[string]string{}}
	for _, part := range parts {
		var lines []string
		for _, task := range part.Tasks {
			lines = append(lines, writer.lines(task, reaches[part])...)
		}
		all.add("tasks", part.Home, line("part", t.Name, strconv.Itoa(part.Number))+"\n", lines...)
	}
}

type taskWriter struct {
	*Target
	texts *textIndex
	// hosts holds sets of hosts as they are spelt, by their keys.
	hosts map[string]string
}

func (w *taskWriter) lines(task *Task, within reach) []string {
	kind := "task"
	if task.Handler {
		kind = "handler"
	}
	lines := []string{line(kind, task.Name, task.Module)}
	blocks := map[string][]Cell{}
	headings := map[[2]string]string{}
	for _, row := range task.Rows {
		key := [2]string{row.Plays.Key(), row.Hosts.Key()}
		if _, known := headings[key]; !known {
			headings[key] = w.heading(row, within)
		}
		blocks[headings[key]] = append(blocks[headings[key]], row.Cell)
	}
	for _, heading := range slices.Sorted(maps.Keys(blocks)) {
		if heading != "" {
			lines = append(lines, heading)
		}
		slices.SortFunc(blocks[heading], func(a, b Cell) int {
			return cmp.Or(CompareNames(a.Name, b.Name), cmp.Compare(a.Text, b.Text))
		})
		for _, cell := range blocks[heading] {
			lines = append(lines, "\t"+w.cellLine(cell))
		}
	}
	return lines
}

// heading says where a row holds. It is empty if that is wherever its part runs.
func (w *taskWriter) heading(row Value, within reach) string {
	plays := w.spellPlays(row.Plays.And(within.plays), row.Hosts, within.plays.Has)
	if plays == "in\t"+everyPlay+"\n" {
		plays = ""
	}
	if plays == "" && within.hosts.Minus(row.Hosts).Empty() {
		return ""
	}
	key := row.Hosts.Key()
	if w.hosts[key] == "" {
		w.hosts[key] = w.spellHosts(row.Hosts)
	}
	return strings.TrimSuffix("for\t"+w.hosts[key]+"\n"+plays, "\n")
}

func (w *taskWriter) cellLine(cell Cell) string {
	if !cell.IsFile() {
		return cell.line()
	}
	dest, text := SplitFile(cell.Text)
	name := w.texts.add(cell.From, text)
	fields := []string{dest, cell.From, strconv.Itoa(name.number)}
	if name.source != cell.From {
		fields = append(fields, name.source)
	}
	return cell.Name + "\t" + string(cell.Kind) + "\t" + line(fields...)
}
