package golden

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// A mutation replaces one match of a pattern, in one of the files whose names match another.
type mutation struct{ name, files, pattern, replacement string }

// Two mutations change no text.
const (
	removeFile     = "remove a file"
	makeExecutable = "make a file executable"
)

var mutations = []mutation{
	{"change a value", `.`, `\bv\d{3}\b`, "${0}x"},
	{"change a variable", `_vars/|defaults/|vars/`, `\bv\d{3}\b`, "${0}x"},
	{"change a template", `\.j2$`, `\bv\d{3}\b`, "${0}x"},
	{"change a file or plugin", `files/|\.py$`, `\bv\d{3}\b`, "${0}x"},
	{"rename a variable", `\.yml$`, `(?m)^(\s*)x:`, "${1}z:"},
	{"turn true to false", `.`, `\btrue\b`, "false"},
	{"negate a condition", `\.(yml|j2)$`, `(when: |\{% if )(\w)`, "${1}not $2"},
	{"change a mode", `\.yml$`, `"0640"|preserve`, `"0600"`},
	{"change a tag", `\.yml$`, `\[always\]`, "[never]"},
	{"drop a keyword", `\.yml$`, `(?m)^\s+(notify|when|ignore_errors|serial|run_once): .+\n`, ""},
	{"add a keyword to a play", `^site`, `(?m)^  gather_facts: false\n`, "$0  serial: 1\n  order: reverse_sorted\n"},
	{"swap two roles", `^site`, `(    - role: writer\n.*\n)(    - role: reporter\n)`, "$2$1"},
	{"swap two tasks", `tasks/`, `(?m)^(- .*\n(?:  .*\n)*)(- .*\n(?:  .*\n)*)`, "$2$1"},
	{"drop a task", `tasks/|handlers/`, `(?m)^- .*\n(?:  .*\n)*`, ""},
	{"change a setting", `^ansible.cfg$`, `\z`, "[tags]\nskip = always\n"},
	{"add a comment", `\.(yml|cfg)$`, `\A`, "# A note.\n"},
	{removeFile, `_vars/|defaults/|files/`, `\A`, ""},
	{makeExecutable, `files/`, `\A`, ""},
}

// A mutant is one file of a project after a mutation.
type mutant struct {
	mutation
	file, text string
	line       int
}

func (m mutant) String() string { return fmt.Sprintf("%s at %s:%d", m.name, m.file, m.line) }

// mutate makes a mutation at one of the places that it fits, if there is any.
func (m mutation) mutate(files map[string]string, random *rand.Rand) (mutant, bool) {
	names := regexp.MustCompile(m.files)
	pattern := regexp.MustCompile(m.pattern)
	var all []mutant
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !names.MatchString(name) {
			continue
		}
		text := files[name]
		for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
			changed := text[:at[0]] + string(pattern.ExpandString(nil, m.replacement, text, at)) + text[at[1]:]
			all = append(all, mutant{m, name, changed, 1 + strings.Count(text[:at[0]], "\n")})
		}
	}
	if len(all) == 0 {
		return mutant{}, false
	}
	return all[random.IntN(len(all))], true
}
