package whitespace

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/program"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

var (
	corpus    = flag.String("corpus", "", "a checkout of a Salt formula, which is copied")
	generated = flag.Int("templates", 300, "how many random templates to fix")
)

func TestMain(m *testing.M) { os.Exit(program.Main(m)) }

type pair struct {
	Name, Intended, Before, After string
	// Vars is nil if only the tokens can be compared.
	Vars json.RawMessage
}

// fixAndCompare fixes some files for each setting that they may be written for, in both forms, and has Jinja2 judge the
// states and all that changed.
func fixAndCompare(t *testing.T, files map[string]string, vars map[string]json.RawMessage) {
	t.Helper()
	var pairs []pair
	changed := 0
	for _, intended := range []string{"default", "trim", "lstrip", "both"} {
		for _, form := range []string{"marks", "old-jinja"} {
			dir := projects.Project{Files: files}.Write(t)
			args := []string{"lint", "--only=whitespace-setting", "--whitespace", intended, "--whitespace-fix", form}
			if result := program.Run(t, dir, "", append(args, "--fix")...); result.Status != 0 || result.Stdout != "" {
				t.Fatalf("%q leaves findings:\n%.2000s%s", args, result.Stdout, result.Stderr)
			}
			for name, after := range projects.Read(t, dir) {
				if after != files[name] {
					changed++
				} else if !strings.HasSuffix(name, ".sls") && !strings.HasSuffix(name, ".jinja") {
					continue
				}
				pairs = append(pairs, pair{name, intended, files[name], after, vars[name]})
				if strings.Count(after, "\n") != strings.Count(files[name], "\n") {
					t.Errorf("the lines of %s move", name)
				}
			}
		}
	}
	input, _ := json.Marshal(pairs)
	cmd := ansible.Command(t, "python3", "-B", "testdata/compare.py")
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = os.Stderr
	var different []string
	if out, err := cmd.Output(); err != nil || json.Unmarshal(out, &different) != nil || changed == 0 {
		t.Fatalf("%v, with %d changed", err, changed)
	}
	for _, text := range different[:min(10, len(different))] {
		t.Error(text)
	}
	t.Logf(
		"%d files, of which %d change, each fixed in 8 ways; %d results differ",
		len(pairs)/8,
		changed/8,
		len(different),
	)
}

func TestRecordedCases(t *testing.T) {
	t.Parallel()
	recorded, err := os.ReadFile(program.Root + "/testdata/cases/whitespace.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	vars := map[string]json.RawMessage{}
	for line := range strings.Lines(string(recorded)) {
		var c struct {
			Template string
			Vars     json.RawMessage
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		name := fmt.Sprint(len(files), ".sls")
		files[name] = c.Template
		vars[name] = c.Vars
	}
	fixAndCompare(t, files, vars)
}

func randomTemplate(r *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	text := func() string {
		return pick(
			"",
			"\n",
			"\n",
			"\n\n",
			"\r\n",
			"  ",
			"\t",
		) + pick(
			"",
			"",
			"a:",
			"\f",
			"\u00a0",
		) + pick(
			"",
			"\n",
			" ",
		) + pick(
			"",
			"",
			"  ",
		)
	}
	mark := func() string { return pick("", "", "", "-", "+") }
	statement := func(body string) string { return "{%" + mark() + " " + body + pick(" ", "") + mark() + "%}" }
	out := text()
	for range r.IntN(4) {
		switch r.IntN(6 - min(depth, 2)) {
		case 0:
			out += "{{" + pick("", "-") + " 1 " + pick("", "-") + "}}"
		case 1:
			out += "{#" + mark() + pick("", " c ", "c\n") + pick("", "", "-") + "#}"
		case 2:
			out += statement("set x = 1")
		case 3:
			out += "{%" + mark() + " raw " + pick("", "-") + "%}" + text() + statement("endraw")
		default:
			out += statement("if true") + randomTemplate(r, depth+1) + statement("endif")
		}
		out += text()
	}
	return out
}

func TestGeneratedTemplates(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for seed := range *generated {
		files[fmt.Sprint(seed, ".sls")] = randomTemplate(rand.New(rand.NewPCG(uint64(seed), 1)), 0)
	}
	fixAndCompare(t, files, nil)
}

func TestCorpus(t *testing.T) {
	if *corpus == "" {
		t.Skip("needs -corpus")
	}
	files := projects.Read(t, *corpus)
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasPrefix(name, ".git/") })
	fixAndCompare(t, files, nil)
}

func TestAnsibleHeaders(t *testing.T) {
	t.Parallel()
	headers := []string{
		"#jinja2: trim_blocks: False, lstrip_blocks: True",
		"#jinja2:lstrip_blocks:True",
		`#jinja2: variable_start_string:'[%', variable_end_string:"%]"`,
		"#jinja2: trim_blocks: false",
		`#jinja2: trim_blocks: "false"`,
		`#jinja2: {"trim_blocks": false}`,
		"#jinja2: trim_blocks=False",
		"#jinja2: trim_block: False",
		"#jinja2: trim_blocks: False,",
		"# jinja2: trim_blocks: False",
		"#!/bin/sh\n#jinja2: trim_blocks: False",
		"#jinja2: variable_start_string: [%",
	}
	files := map[string]string{
		projects.Playbook: "- hosts: localhost\n  gather_facts: false\n  ignore_errors: true\n  tasks:\n",
	}
	for i, header := range headers {
		files[fmt.Sprintf("templates/%d.j2", i)] = header + "\ntext"
		files[projects.Playbook] += fmt.Sprintf(
			"    - {debug: {msg: {probe: '%d', value: \"{{ lookup('template', '%[1]d.j2') }}\"}}}\n",
			i,
		)
	}
	dir := projects.Project{Files: files}.Write(t)
	findings := program.Run(t, dir, "", "lint", "--only=whitespace-setting").Stdout
	rendered := map[string]any{}
	for _, reading := range projects.Run(t, dir, "-i", "localhost,", projects.Playbook) {
		rendered[reading.Probe] = reading.Value
	}
	for i, header := range headers {
		if reported, text := strings.Contains(
			findings,
			fmt.Sprintf("templates/%d.j2:", i),
		), rendered[fmt.Sprint(i)]; reported == (text == "text") {
			t.Errorf("under %q Ansible gives %v, and reported is %t", header, text, reported)
		}
	}
}
