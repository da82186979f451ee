package store

import (
	"strconv"
	"strings"
)

// A Part is some tasks that follow each other in a play and have one home. Plays that run a role alike share its parts,
// so a role's tasks are stored once, with the role.
type Part struct {
	Home string
	// Number tells it from the other parts that a target has in the same home. The first is 1.
	Number int
	Tasks  []*Task
}

// A Task is a task or handler in a part.
type Task struct {
	// Name is empty if it has none, and has no tags in it.
	Name, Module string
	Handler      bool
	Place
	// Rows holds what it does. It does not run where it has none. A row counts only in the plays that have the part.
	Rows []Value
}

// The names of a task's cells that are no arguments. A keyword is in brackets too.
const (
	// Runs has the text [Always], or "if" and a condition.
	Runs = "(runs)"
	// Rounds has the number of rounds of a loop.
	Rounds = "(rounds)"

	fileStart = "(file "
)

// Always is the text of [Runs] for a task that is sure to run.
const Always = "yes"

// RoundSeparator stands between the texts of a cell whose rounds differ.
const RoundSeparator = "\t"

// FileCell returns the cell of the nth file that a task writes. dest must be one line.
func FileCell(n int, kind Kind, source, dest, text string) Cell {
	return Cell{Name: fileStart + strconv.Itoa(n) + ")", Kind: kind, Text: dest + "\n" + text, From: source}
}

// IsFile reports whether a cell of a task is as [FileCell] makes it.
func (c Cell) IsFile() bool { return strings.HasPrefix(c.Name, fileStart) }

// SplitFile takes the text of such a cell apart.
func SplitFile(cellText string) (dest, text string) {
	dest, text, _ = strings.Cut(cellText, "\n")
	return dest, text
}
