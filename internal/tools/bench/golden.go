//go:build unix

package main

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// generated is the DIR that stands for the repository which [estate] writes.
const generated = "generated"

// editedCopy makes a repository at dir with the files of another, or the generated ones, and then replaces a text in
// one file. An edit is FILE|OLD|NEW.
func editedCopy(from, dir, edit string) {
	if from == generated {
		estate(dir)
		inFolder(dir, "git", "init", "-q")
		inFolder(dir, "git", "add", "-A")
		inFolder(dir, "git", "-c", "user.name=bench", "-c", "user.email=bench@example.org", "commit", "-qm", "Start")
	} else {
		inFolder(".", "cp", "-R", from, dir)
	}
	parts := strings.Split(edit, "|")
	if len(parts) != 3 {
		log.Fatal("give the edit as FILE|OLD|NEW")
	}
	path := filepath.Join(dir, parts[0])
	text, err := os.ReadFile(path)
	check(err)
	if !strings.Contains(string(text), parts[1]) {
		log.Fatalf("%s does not hold %q", parts[0], parts[1])
	}
	write(path, strings.Replace(string(text), parts[1], parts[2], 1))
}

func inFolder(dir string, command ...string) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Stderr = os.Stderr
	check(cmd.Run())
}

// compareGolden times both commands of golden on an edited copy of a repository. Each run starts without snapshots.
func compareGolden(programs, from, edit string) {
	dir := filepath.Join(programs, "edited")
	if from == generated && edit == "" {
		edit = estateEdit
	}
	editedCopy(from, dir, edit)
	program := filepath.Join(programs, "varmigrate")
	compare(
		job{name: "floor", dir: dir, command: []string{filepath.Join(programs, "floor")}},
		job{name: "golden check --base", dir: dir, command: []string{program, "golden", "check", "--base", "HEAD"}},
		job{
			name:    "golden update",
			dir:     dir,
			command: []string{program, "golden", "update"},
			leaves:  filepath.Join(dir, ".varmigrate", "golden"),
		},
	)
}
