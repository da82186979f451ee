package store

import (
	"slices"
	"strconv"
	"strings"
)

// missingText stands for a text whose snapshot is missing, as it may be after a merge.
const missingText = "(not in the snapshots)\n"

type partName struct {
	target, home string
	number       int
}

// A taskReader reads the sections of tasks and of their order.
type taskReader struct {
	*State
	texts *textReader
	parts map[partName]*Part

	// The rest is where the current line stands. everywhere has all the hosts and plays of the target.
	target            *Target
	part              *Part
	task              *Task
	play              *Play
	where, everywhere Value
	// inSomePlays is set once a block has named plays.
	inSomePlays bool
}

func (r *taskReader) startSection() {
	r.part = nil
	r.task = nil
	r.play = nil
}

func (r *taskReader) chooseTarget(name string) {
	if r.target != nil && r.target.Name == name {
		return
	}
	r.target = r.Target(name)
	if r.target == nil {
		r.target = &Target{Name: name} // its own snapshot is missing
	}
	r.everywhere = Value{Plays: firstOf(len(r.target.Plays)), Hosts: firstOf(len(r.target.Hosts))}
}

func (r *taskReader) readTasks(home string, fields []string) (err error) {
	switch fields[0] {
	case "part":
		return r.readPart(home, fields[1:])
	case "task", "handler":
		texts, err := unfields(fields[1:], 2, 2)
		if err != nil || r.part == nil {
			return errLine
		}
		r.task = &Task{Name: texts[0], Module: texts[1], Handler: fields[0] == "handler"}
		r.part.Tasks = append(r.part.Tasks, r.task)
		r.where = r.everywhere
		r.inSomePlays = false
		return nil
	}
	if r.task == nil || len(fields) < 2 {
		return errLine
	}
	switch fields[0] {
	case "for":
		r.where = r.everywhere
		r.inSomePlays = false
		r.where.Hosts, err = r.target.matchHosts(fields[1:])
		return err
	case "in":
		plays, err := r.target.matchPlays(fields[1:], r.where.Hosts)
		if r.inSomePlays {
			plays = plays.Or(r.where.Plays)
		}
		r.where.Plays = plays
		r.inSomePlays = true
		return err
	case "":
		return r.readCell(fields[1:])
	}
	return errLine
}

func (r *taskReader) readPart(home string, fields []string) error {
	target, number, err := nameAndNumber(fields)
	if err != nil {
		return err
	}
	r.chooseTarget(target)
	r.part = &Part{Home: home, Number: number}
	r.task = nil
	r.parts[partName{target, home, number}] = r.part
	return nil
}

func nameAndNumber(fields []string) (name string, number int, err error) {
	texts, err := unfields(fields, 2, 2)
	if err != nil {
		return "", 0, err
	}
	if number, err = strconv.Atoi(texts[1]); err != nil {
		return "", 0, errLine
	}
	return texts[0], number, nil
}

func (r *taskReader) readCell(fields []string) error {
	if len(fields) < 3 || Kind(fields[1]) != Certain && Kind(fields[1]) != Likely {
		return errLine
	}
	name, err := unfield(fields[0])
	if err != nil {
		return err
	}
	row := r.where
	row.Cell = Cell{Name: name, Kind: Kind(fields[1]), Text: strings.Join(fields[2:], RoundSeparator)}
	if row.IsFile() {
		if row.Cell, err = r.withFile(row.Cell, fields[2:]); err != nil {
			return err
		}
	}
	r.task.Rows = append(r.task.Rows, row)
	return nil
}

func (r *taskReader) withFile(cell Cell, fields []string) (Cell, error) {
	texts, err := unfields(fields, 3, 4)
	if err != nil {
		return cell, err
	}
	name := textName{source: texts[1]}
	if len(fields) == 4 {
		name.source = texts[3]
	}
	if name.number, err = strconv.Atoi(texts[2]); err != nil {
		return cell, errLine
	}
	cell.From = texts[1]
	cell.Text, err = r.texts.cellText(texts[0], name)
	return cell, err
}

func (r *taskReader) readOrder(book string, fields []string) error {
	if fields[0] == "play" {
		texts, err := unfields(fields[1:], 2, 2)
		if err != nil {
			return err
		}
		r.chooseTarget(texts[0])
		r.play = &Play{} // stays so if the inventory's snapshot lacks the play
		isNamed := func(play Play) bool { return play.Book == book && play.Name == texts[1] }
		if i := slices.IndexFunc(r.target.Plays, isNamed); i >= 0 {
			r.play = &r.target.Plays[i]
		}
		return nil
	}
	if fields[0] != "" || r.play == nil {
		return errLine
	}
	home, number, err := nameAndNumber(fields[1:])
	if part := r.parts[partName{r.target.Name, home, number}]; part != nil {
		r.play.Parts = append(r.play.Parts, part)
	}
	return err
}
