//go:build unix

// Command bench times varmigrate beside the floor, in turns, so that both meet the same machine:
//
//	go run ./internal/tools/bench [-runs N] [-scale] DIR [COMMAND...]
//	go run ./internal/tools/bench [-runs N] -golden [-edit 'FILE|OLD|NEW'] DIR
//	go run ./internal/tools/bench -lsp [-edits N] DIR
//
// A COMMAND is the arguments of varmigrate as one word. With -scale it also compares each on ten copies of DIR,
// on ten times the hosts, on a file ten times as long, and on 200, 400 and 800 roles that load the same names.
//
// With -golden it times golden check --base and golden update on a copy of the repository DIR, after an edit. The DIR
// "generated" stands for one with 300 playbooks, 200 roles and 1,000 hosts in 150 groups, and needs no -edit.
//
// With -lsp it types in the largest file of tasks, of defaults and of templates, through the language server's
// protocol. Then it follows the server's memory over some edits.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	runs   = flag.Int("runs", 7, "how often to run each command; the median counts")
	scale  = flag.Bool("scale", false, "also measure growth")
	golden = flag.Bool("golden", false, "measure the commands of golden")
	server = flag.Bool("lsp", false, "measure the language server")
	edits  = flag.Int("edits", 1000, "over how many edits -lsp follows memory")
	edit   = flag.String("edit", "", "the edit for -golden, as `FILE|OLD|NEW`")
)

type job struct {
	name, dir string
	command   []string
	// leaves is a folder that the command writes, which is removed after each run.
	leaves string
}

func main() {
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("name a folder to measure on")
	}
	temp, err := os.MkdirTemp("", "varmigrate-bench-")
	check(err)
	defer func() { check(os.RemoveAll(temp)) }()
	build := exec.Command("go", "build", "-o", temp, "./cmd/varmigrate", "./internal/tools/floor")
	build.Stderr = os.Stderr
	check(build.Run())

	dir := flag.Arg(0)
	if *golden {
		compareGolden(temp, dir, *edit)
		return
	}
	if *server {
		compareServer(temp, dir)
		return
	}
	commands := flag.Args()[1:]
	if len(commands) == 0 {
		commands = []string{"lint", "rewrite --scoped"}
	}
	run := func(name, dir, command string) job {
		words := append([]string{filepath.Join(temp, "varmigrate")}, strings.Fields(command)...)
		return job{name: name, dir: dir, command: words}
	}
	floor := []string{filepath.Join(temp, "floor")}
	jobs := []job{{name: "floor", dir: dir, command: floor}}
	for _, command := range commands {
		jobs = append(jobs, run(command, dir, command))
	}
	compare(jobs...)
	small := project(filepath.Join(temp, "small"), 1, 1)
	compare(job{name: "floor, one small playbook", dir: small, command: floor}, run("lint", small, "lint"))
	if !*scale {
		return
	}
	copies := filepath.Join(temp, "copies")
	check(os.Mkdir(copies, 0o777))
	for i := range 10 {
		check(exec.Command("cp", "-R", dir, filepath.Join(copies, fmt.Sprint(i))).Run())
	}
	for _, command := range commands {
		compare(run(command, dir, command), run("ten copies", copies, command))
	}
	base := project(filepath.Join(temp, "base"), 1000, 1000)
	for _, command := range commands {
		compare(run(command+", 1,000 hosts and tasks", base, command),
			run("ten times the hosts", project(filepath.Join(temp, "wide"), 10_000, 1000), command),
			run("ten times the tasks", project(filepath.Join(temp, "long"), 1000, 10_000), command))
	}
	growRoles := func(command, kind, values string) {
		var growing []job
		for _, count := range []int{200, 400, 800} {
			roles := manyRoles(filepath.Join(temp, fmt.Sprint(kind, count)), count, values)
			growing = append(growing, run(fmt.Sprintf("%s, %d roles with %s", command, count, kind), roles, command))
		}
		compare(growing...)
	}
	for _, command := range commands {
		growRoles(command, "constants", "package: p%d\nservice: s%[1]d\n")
		growRoles(command, "templates", "package: p%d-{{ version }}\nservice: s-{{ package }}\n")
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// project writes an inventory and one playbook.
func project(dir string, hosts, tasks int) string {
	var inventory, playbook strings.Builder
	for i := range hosts {
		fmt.Fprintf(&inventory, "[group%d]\nhost%d port=%[2]d\n", i%10, i)
	}
	playbook.WriteString("- hosts: all\n  tasks:\n")
	for i := range tasks {
		fmt.Fprintf(
			&playbook,
			"    - set_fact: {v%d: \"{{ v%d | default(port) }}\"}\n      when: ansible_os_family == 'Debian'\n",
			i+1,
			i,
		)
	}
	write(filepath.Join(dir, "hosts.ini"), inventory.String())
	write(filepath.Join(dir, "site.yml"), playbook.String())
	return dir
}

// manyRoles writes one play whose roles all load the same names, each from files of its own. values is the
// format of such a file, for the number of its role.
func manyRoles(dir string, count int, values string) string {
	const tasks = `- include_vars: "{{ ansible_facts.os_family }}.yml"
- debug: {msg: "{{ package }} {{ service }}"}
`
	var playbook strings.Builder
	playbook.WriteString("- hosts: all\n  roles:\n")
	for i := range count {
		name := fmt.Sprint("role", i)
		fmt.Fprintf(&playbook, "    - %s\n", name)
		role := filepath.Join(dir, "roles", name)
		write(filepath.Join(role, "tasks", "main.yml"), tasks)
		for _, file := range []string{"Debian.yml", "RedHat.yml"} {
			write(filepath.Join(role, "vars", file), fmt.Sprintf(values, i))
		}
	}
	write(filepath.Join(dir, "hosts.ini"), "host\n")
	write(filepath.Join(dir, "site.yml"), playbook.String())
	return dir
}

func write(path, text string) {
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	check(os.WriteFile(path, []byte(text), 0o666))
}

// compare prints each job's time and peak memory, and their ratios to those of the first.
func compare(jobs ...job) {
	times := make([][]float64, len(jobs))
	peaks := make([][]float64, len(jobs))
	for range *runs {
		for i, j := range jobs {
			seconds, mebibytes := j.measure()
			times[i] = append(times[i], seconds)
			peaks[i] = append(peaks[i], mebibytes)
		}
	}
	median := func(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
	for i, j := range jobs {
		seconds := median(times[i])
		peak := median(peaks[i])
		fmt.Printf(
			"%-42s %7.3f s %5.1fx %6.0f MiB %5.1fx\n",
			j.name,
			seconds,
			seconds/median(times[0]),
			peak,
			peak/median(peaks[0]),
		)
	}
	fmt.Println()
}

func (j job) measure() (seconds, mebibytes float64) {
	cmd := exec.Command(j.command[0], j.command[1:]...)
	cmd.Dir = j.dir
	started := time.Now()
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 1 { // 1 is for findings
		log.Fatalf("%s: %v", j.name, err)
	}
	seconds = time.Since(started).Seconds()
	check(os.RemoveAll(j.leaves))
	mebibytes = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // which counts bytes
		mebibytes /= 1024
	}
	return seconds, mebibytes
}
