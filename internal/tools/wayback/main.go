// Command wayback measures how much of a project comes back as it was from rewrite --scoped and compile.
//
//	go run ./internal/tools/wayback [-v] ORIGINAL MIGRATED COMPILED
//
// A line of the original counts as edited if the diff to the migrated file removes it, and as different if the diff to
// the compiled file does. Blank lines are left out, since compile leaves some to keep the line numbers.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/varmigrate/varmigrate/internal/source"
)

type tally struct{ edited, different, added int }

func main() {
	verbose := flag.Bool("v", false, "print the diff from each original to its compiled file")
	flag.Parse()
	if flag.NArg() != 3 {
		log.Fatal("usage: wayback [-v] ORIGINAL MIGRATED COMPILED")
	}
	var total tally
	err := fs.WalkDir(os.DirFS(flag.Arg(0)), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type().IsRegular():
			return total.add(path, *verbose)
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	if total.edited == 0 {
		log.Fatal("the migration has edited no line")
	}
	fmt.Printf(
		"%d of %d edited lines come back different (%.1f%%), with %d lines in their place\n",
		total.different, total.edited, 100*float64(total.different)/float64(total.edited), total.added,
	)
}

func (t *tally) add(path string, verbose bool) error {
	original, originalErr := nonBlankLines(flag.Arg(0), path)
	migrated, migratedErr := nonBlankLines(flag.Arg(1), path)
	if err := errors.Join(originalErr, migratedErr); err != nil || migrated == original {
		return err
	}
	compiled, err := nonBlankLines(flag.Arg(2), path)
	if err != nil {
		return err
	}
	file := source.New(path, original)
	diff := file.Diff(compiled)
	t.edited += count(file.Diff(migrated), "-")
	t.different += count(diff, "-")
	t.added += count(diff, "+")
	if verbose {
		fmt.Print(diff)
	}
	return nil
}

func nonBlankLines(dir, path string) (string, error) {
	data, err := os.ReadFile(filepath.Join(dir, path))
	var kept strings.Builder
	for line := range strings.Lines(string(data)) {
		if strings.TrimSpace(line) != "" {
			kept.WriteString(line)
		}
	}
	return kept.String(), err
}

// count gives the number of lines that have a sign in the hunks of a diff.
func count(diff, sign string) int {
	_, hunks, _ := strings.Cut(diff, "\n@@")
	return strings.Count(hunks, "\n"+sign)
}
