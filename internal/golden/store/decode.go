package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/source"
)

var errLine = errors.New("the line is not one that varmigrate writes")

func unfield(text string) (string, error) {
	if !strings.HasPrefix(text, `"`) {
		return text, nil
	}
	text, err := strconv.Unquote(text)
	if err != nil {
		return "", errLine
	}
	return text, nil
}

func unfields(fields []string, least, most int) (texts []string, err error) {
	if len(fields) < least || len(fields) > most {
		return nil, errLine
	}
	texts = make([]string, most)
	for i := 0; i < len(fields) && err == nil; i++ {
		texts[i], err = unfield(fields[i])
	}
	return texts, err
}

type section struct {
	path, kind, home string
	line             int
	data             string
	inFormat1        bool
}

func damaged(path string, line int, cause error) error {
	return &source.Error{
		Path:    path,
		Line:    line,
		Message: "the snapshot is damaged: " + cause.Error() + "; 'varmigrate golden update' on the whole tree writes it anew",
	}
}

// sectionOrder puts what others refer to first.
var sectionOrder = []string{
	"hosts", "plays", "values", "parameters", "texts", "tasks", "order", "expressions", "findings", "source",
}

func isFormat1(text string) bool { return strings.HasPrefix(text, header+"1\n") }

func split(path, text string) (sections []section, err error) {
	archive := txtar.Parse([]byte(text))
	if strings.Count(strings.TrimSpace(string(archive.Comment)), "\n") > 0 {
		return nil, damaged(path, 2, errLine)
	}
	line := strings.Count(string(archive.Comment), "\n") + 1
	for i, file := range archive.Files {
		if file.Name == lastSection && i == len(archive.Files)-1 && strings.TrimSpace(string(file.Data)) == "" {
			return sections, nil
		}
		kind, home, _ := strings.Cut(file.Name, " ")
		if home, err = unfield(home); err != nil || !slices.Contains(sectionOrder, kind) {
			return nil, damaged(path, line, errLine)
		}
		sections = append(sections, section{path, kind, home, line, string(file.Data), isFormat1(text)})
		line += 1 + strings.Count(string(file.Data), "\n")
	}
	return nil, damaged(path, line-1, errors.New("its end is missing"))
}

// decode reads snapshots, given by the paths that are shown for them.
func decode(files map[string]string) (*State, error) {
	var all []section
	state := &State{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		sections, err := split(path, files[path])
		if err != nil {
			return nil, err
		}
		all = append(all, sections...)
		if len(sections) > 0 && sections[0].inFormat1 {
			state.Format1 = append(state.Format1, sourceOf(sections[0].home))
		}
	}
	slices.SortStableFunc(
		all,
		func(a, b section) int { return slices.Index(sectionOrder, a.kind) - slices.Index(sectionOrder, b.kind) },
	)
	hostCount := 0
	texts := &textReader{lines: map[textName][]string{}, cellTexts: map[placedText]string{}}
	tasks := &taskReader{State: state, texts: texts, parts: map[partName]*Part{}}
	for _, s := range all {
		r := &sectionReader{State: state, section: s, hosts: map[string][]string{}, tasks: tasks}
		tasks.startSection()
		for i, text := range strings.Split(s.data, "\n") {
			if text == "" {
				continue
			}
			if err := r.read(text); err != nil {
				return nil, damaged(s.path, s.line+1+i, err)
			}
			if hostCount+len(r.hosts) > maxRange {
				return nil, damaged(s.path, s.line+1+i, fmt.Errorf("the snapshots name more than %d hosts", maxRange))
			}
		}
		hostCount += len(r.hosts)
		if s.kind == "hosts" {
			target := newTarget(s.home, r.hosts)
			target.HasTasks = !s.inFormat1
			state.Targets = append(state.Targets, target)
		}
	}
	return state, nil
}

type sectionReader struct {
	*State
	section
	// hosts holds the further fields of each host's line.
	hosts map[string][]string
	// target and where are those of the block of values.
	target *Target
	where  Value
	tasks  *taskReader
}

func (r *sectionReader) read(text string) error {
	if r.kind == "texts" {
		return r.tasks.texts.read(r.home, text)
	}
	fields := strings.Split(text, "\t")
	switch r.kind {
	case "tasks":
		return r.tasks.readTasks(r.home, fields)
	case "order":
		return r.tasks.readOrder(r.home, fields)
	case "source":
		return r.readSource(fields)
	case "expressions":
		return r.readExpression(fields)
	case "findings":
		texts, err := unfields(fields, 2, 3)
		if err == nil {
			r.Findings = append(r.Findings, Finding{Home: r.home, Rule: texts[0], Subject: texts[1], In: texts[2]})
		}
		return err
	case "hosts":
		names, err := readHosts(fields[0])
		for _, name := range names {
			r.hosts[name] = fields[1:]
		}
		if len(fields) < 2 ||
			slices.ContainsFunc(fields[1:], func(text string) bool { return !strings.ContainsAny(text, "@=") }) {
			return errLine
		}
		return err
	case "plays":
		return r.readPlay(fields)
	case "parameters":
		if r.target == nil {
			r.target = NewManifest(r.home)
			r.where = Value{Plays: SetOf(0), Hosts: SetOf(0)}
			r.Targets = append(r.Targets, r.target)
		}
		return r.readCell(fields)
	}
	return r.readValues(fields)
}

func (r *sectionReader) readExpression(fields []string) error {
	texts, err := unfields(fields, 2, 3)
	if err != nil {
		return err
	}
	e := Expression{Home: r.home, Label: texts[0], Text: texts[1]}
	// Format 1 has no third field, or the word skipped.
	e.Migrated = texts[2] == "" || texts[2] == "skipped"
	if !e.Migrated {
		e.Forms = strings.Split(texts[2], ",")
	}
	r.Expressions = append(r.Expressions, e)
	return nil
}

func newTarget(name string, hosts map[string][]string) *Target {
	t := &Target{Name: name, Hosts: slices.SortedFunc(maps.Keys(hosts), CompareNames), Groups: map[string]Set{}}
	members := map[string][]int{}
	for i, host := range t.Hosts {
		own := map[string]string{}
		for _, text := range hosts[host] {
			if group, ok := strings.CutPrefix(text, "@"); ok {
				group, _ = unfield(group) // a damaged one matches nothing, which check reports
				members[group] = append(members[group], i)
			} else {
				key, value, _ := strings.Cut(text, "=")
				own[key], _ = unfield(value)
			}
		}
		t.Own = append(t.Own, own)
	}
	for group, indexes := range members {
		t.Groups[group] = SetOf(indexes...)
	}
	return t
}

func (r *sectionReader) readPlay(fields []string) error {
	t := r.Target(r.home)
	if len(fields) < 3 || t == nil {
		return errLine
	}
	texts, err := unfields(fields[:2], 2, 2)
	if err != nil {
		return err
	}
	hosts, err := t.matchHosts(fields[2:])
	t.Plays = append(t.Plays, Play{Book: texts[0], Name: texts[1], Hosts: hosts})
	return err
}

func (r *sectionReader) readValues(fields []string) error {
	switch {
	case fields[0] == "for" && len(fields) > 2:
		name, err := unfield(fields[1])
		if err != nil {
			return err
		}
		r.target = r.Target(name)
		r.where = (Value{})
		if r.target == nil {
			r.target = &Target{} // its own snapshot is missing
		}
		r.where.Hosts, err = r.target.matchHosts(fields[2:])
		return err
	case r.target == nil || len(fields) < 2:
		return errLine
	case fields[0] == "":
		return r.readCell(fields[1:])
	case fields[0] != "in":
		return errLine
	}
	plays, err := r.target.matchPlays(fields[1:], r.where.Hosts)
	r.where.Plays = r.where.Plays.Or(plays)
	return err
}

// matchPlays reads the fields of one line that spellPlays wrote.
func (t *Target) matchPlays(fields []string, hosts Set) (Set, error) {
	texts, err := unfields(fields, 1, len(fields))
	if err != nil {
		return Set{}, err
	}
	var plays []int
	for i, play := range t.Plays {
		named := play.Book == texts[0] && (slices.Contains(fields[1:], everyPlay) || slices.Contains(texts[1:], play.Name))
		if (named || fields[0] == everyPlay) && !play.Hosts.And(hosts).Empty() {
			plays = append(plays, i)
		}
	}
	return SetOf(plays...), nil
}

func (r *sectionReader) readCell(fields []string) error {
	if len(fields) < 2 ||
		Kind(fields[1]) != Doubt && (len(fields) != 3 || Kind(fields[1]) != Certain && Kind(fields[1]) != Likely) {
		return errLine
	}
	name, err := unfield(fields[0])
	r.where.Cell = Cell{Name: name, Kind: Kind(fields[1]), Text: strings.Join(fields[2:], "\t"), From: r.home}
	r.target.Values = append(r.target.Values, r.where)
	return err
}
