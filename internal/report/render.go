package report

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/explain"
)

// FileList writes a line for each file that a run writes, under the name of its host.
func FileList(w io.Writer, files []*explain.File) error {
	var table strings.Builder
	for i, file := range files {
		if i == 0 || files[i-1].Host != file.Host {
			fmt.Fprintln(&table, oneLine(file.Host))
		}
		from := cmp.Or(file.Source, placeOfTask(file))
		fmt.Fprintf(&table, "  %s\t%s\t%s\n", oneLine(file.Dest), oneLine(from), stateOf(file))
	}
	return writeAligned(w, table.String())
}

func placeOfTask(file *explain.File) string {
	return fmt.Sprintf("%s:%d", file.Task.File, file.Task.Line)
}

func stateOf(file *explain.File) string {
	var states []string
	if file.DelegateTo != "" {
		states = append(states, "on "+oneLine(file.DelegateTo))
	}
	switch {
	case file.Fails:
		states = append(states, "fails")
	case file.Error != "":
		states = append(states, "fails if it runs")
	case len(file.DependsOn) > 0:
		states = append(states, "not certain")
	}
	if file.Masked {
		states = append(states, "masked")
	}
	return strings.Join(states, ", ")
}

// FileTexts writes the text that some hosts get at one dest. Only if they get several does each have a heading.
func FileTexts(w io.Writer, files []*explain.File) error {
	var texts []string
	hosts := map[string][]string{}
	for _, file := range files {
		if file.Error != "" {
			continue
		}
		text := string(file.Bytes())
		if hosts[text] == nil {
			texts = append(texts, text)
		}
		hosts[text] = append(hosts[text], oneLine(file.Host))
	}
	out := bufio.NewWriter(w)
	for _, text := range texts {
		if len(texts) > 1 {
			fmt.Fprintf(out, "==> %s <==\n", strings.Join(hosts[text], ", "))
			text = strings.TrimSuffix(text, "\n") + "\n"
		}
		_, _ = out.WriteString(text) // Flush reports a failure
	}
	return out.Flush()
}

const maxReasons = 6

// FileNotes says why tasks fail and, with reasons, why texts are not certain. It says each thing once.
func FileNotes(w io.Writer, files []*explain.File, reasons bool) error {
	var notes bytes.Buffer
	said := map[string]bool{}
	say := func(note string) {
		if !said[note] {
			said[note] = true
			fmt.Fprintln(&notes, oneLine(note))
		}
	}
	for _, file := range files {
		switch {
		case file.Fails:
			say(fmt.Sprintf("%s: the task fails: %s", placeOfTask(file), file.Error))
		case file.Error != "":
			say(fmt.Sprintf("%s: the task fails if it runs: %s", placeOfTask(file), file.Error))
		}
		for i, reason := range file.DependsOn {
			if reasons && i < maxReasons {
				say("Not certain: " + reason)
			}
		}
		if reasons && len(file.DependsOn) > maxReasons {
			say("There are more reasons; --format json lists them all.")
		}
	}
	if slices.ContainsFunc(files, func(file *explain.File) bool { return file.Masked }) {
		say("Secrets and private values are masked; --show-secrets shows them.")
	}
	_, err := notes.WriteTo(w)
	return err
}

// FileCount says how many files there are, and how many of them are not certain.
func FileCount(files []*explain.File) string {
	hosts := map[string]bool{}
	unsure := 0
	for _, file := range files {
		hosts[file.Host] = true
		if len(file.DependsOn) > 0 {
			unsure++
		}
	}
	summary := fmt.Sprintf("%s for %s", count(len(files), "file"), count(len(hosts), "host"))
	if unsure > 0 {
		summary += fmt.Sprintf(", %d not certain", unsure)
	}
	return summary
}
