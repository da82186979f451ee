package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var consoleBlock = regexp.MustCompile("(?s)```console\n\\$ (.*?)```")

// TestManual runs each command that the docs show with a prompt, among the files that testdata/manual has for its page.
func TestManual(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	scripts := t.TempDir()
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		name := strings.TrimSuffix(filepath.Base(page), ".md") + ".txtar"
		fixture, _ := os.ReadFile(filepath.Join("testdata", "manual", name)) // most pages need none
		setUp, files, _ := strings.Cut(string(fixture), "-- ")
		var script, wanted strings.Builder
		for i, block := range consoleBlock.FindAllStringSubmatch(string(text), -1) {
			for j, step := range strings.SplitAfter(block[1], "\n$ ") {
				command, output, _ := strings.Cut(strings.TrimSuffix(step, "$ "), "\n")
				fmt.Fprintf(&script, "exec sh -c '%s; test $? -le 1'\ncmp stdout $WORK/.want/%d-%d\n", strings.ReplaceAll(command, "'", "''"), i, j)
				fmt.Fprintf(&wanted, "-- .want/%d-%d --\n%s", i, j, output)
			}
		}
		if files != "" {
			wanted.WriteString("-- " + files)
		}
		if script.Len() > 0 {
			if err := os.WriteFile(filepath.Join(scripts, name), []byte("[!unix] skip\n"+setUp+script.String()+wanted.String()), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	testscript.Run(t, testscript.Params{Dir: scripts})
}
