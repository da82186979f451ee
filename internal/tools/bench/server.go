//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A document is a file to type in.
type document struct {
	kind, path, text string
	// addition is typed at its end, and does not parse for much of the way.
	addition string
}

// firstName finds a tag that starts with a variable, outside a comment.
var firstName = regexp.MustCompile(`(?m)^[^#\n]*?\{\{ [a-z]\w+ `)

// nameEnd is where the first variable that the document reads ends.
func (d document) nameEnd() int { return firstName.FindStringIndex(d.text)[1] - len(" ") }

// withName returns the text with something typed at the end of that name.
func (d document) withName(typed string) string {
	return d.text[:d.nameEnd()] + typed + d.text[d.nameEnd():]
}

// largestIn picks the largest file that reads a variable, in the folders of some name.
func largestIn(dir, folder, addition string) document {
	largest := document{kind: folder, addition: addition}
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.Contains(path[len(dir):], "/"+folder+"/") {
			return err
		}
		text, err := os.ReadFile(path)
		if len(text) > len(largest.text) && firstName.Match(text) {
			largest.path = path
			largest.text = string(text)
		}
		return err
	}))
	if largest.path == "" {
		log.Fatalf("no file in a folder %s reads a variable", folder)
	}
	return largest
}

func secondsOf(work func()) float64 {
	started := time.Now()
	work()
	return time.Since(started).Seconds()
}

func percentile(all []float64, percent int) float64 {
	return slices.Sorted(slices.Values(all))[len(all)*percent/100]
}

// compareServer times the language server from a message to its answer, in turns with the floor.
func compareServer(programs, dir string) {
	dir, err := filepath.Abs(dir)
	check(err)
	program := filepath.Join(programs, "varmigrate")
	floor := job{name: "floor", dir: dir, command: []string{filepath.Join(programs, "floor")}}
	documents := []document{
		largestIn(dir, "tasks", `- debug: {msg: "{{ typed }}"}`),
		largestIn(dir, "defaults", `typed: "{{ playbook_dir }}"`),
		largestIn(dir, "templates", `{{ typed | default(1) }}`),
	}
	for _, d := range documents {
		timeTyping(startServer(program, dir), d, floor)
	}
	if *edits > 0 {
		followMemory(startServer(program, dir), documents)
	}
}

func timeTyping(c *client, d document, floor job) {
	defer c.stop()
	var floors, inName, hovers, inLine []float64
	opening := secondsOf(func() { c.open(d.path, d.text) })
	for i := range len(d.addition) {
		if i%3 == 0 {
			seconds, _ := floor.measure()
			floors = append(floors, seconds)
		}
		// Every other keystroke takes the one before back, so that the hover is on a real name.
		inName = append(inName, secondsOf(func() { c.change(d.path, d.withName(strings.Repeat("x", (i+1)%2))) }))
		if i%2 == 1 {
			hovers = append(hovers, secondsOf(func() { c.hover(d.path, d.text[:d.nameEnd()-1]) }))
		}
	}
	for i := range len(d.addition) {
		inLine = append(inLine, secondsOf(func() { c.change(d.path, d.text+"\n"+d.addition[:i+1]) }))
	}
	base := percentile(floors, 50)
	fmt.Printf("%s; the floor takes %.3f s\n", d.path, base)
	show := func(name string, times ...float64) {
		median := percentile(times, 50)
		fmt.Printf(
			"%-42s %7.3f s %5.1fx, nine in ten within %.1fx\n",
			name,
			median,
			median/base,
			percentile(times, 90)/base,
		)
	}
	show("opening", opening)
	show("a keystroke in a name", inName...)
	show("a keystroke in a new line", inLine...)
	show("the first hover after a keystroke", hovers...)
	fmt.Println()
}

// followMemory makes edits that all differ, in turns in the documents.
func followMemory(c *client, documents []document) {
	defer c.stop()
	for _, d := range documents {
		c.open(d.path, d.text)
	}
	var samples []float64
	for i := 1; i <= *edits; i++ {
		d := documents[i%len(documents)]
		c.change(d.path, d.withName(fmt.Sprint("_", i)))
		if i%10 == 0 {
			samples = append(samples, c.mebibytes())
		}
		if i%200 == 0 {
			fmt.Printf("%-42s %6.0f MiB\n", fmt.Sprintf("edits %d to %d", i-199, i), percentile(samples, 50))
			samples = nil
		}
	}
}
