package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/urfave/cli/v3"
	"golang.org/x/tools/txtar"
)

const (
	checkout     = "../.."
	contentsPage = "docs/README.md"
)

// manual returns the text of each page, by its path from the root.
func manual(t *testing.T) map[string]string {
	t.Helper()
	names, _ := filepath.Glob(checkout + "/docs/*.md")
	pages := map[string]string{}
	for _, name := range append(names, checkout+"/README.md", checkout+"/CHANGELOG.md") {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pages[strings.TrimPrefix(filepath.ToSlash(name), checkout+"/")] = string(text)
	}
	return pages
}

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")

// TestManual runs the docs' console blocks, and their sh blocks that need only varmigrate, beside a copy of examples.
// A page may have a script in testdata/manual, which runs first. It finds the page's blocks as .blocks/yaml-1 and so
// on.
func TestManual(t *testing.T) {
	scripts := t.TempDir()
	for page, text := range manual(t) {
		name := strings.TrimSuffix(filepath.Base(page), ".md") + ".txtar"
		if page == contentsPage {
			name = "contents.txtar" // README.txtar is for the root's
		}
		fixture, _ := os.ReadFile(filepath.Join("testdata", "manual", name)) // most pages need none
		script := txtar.Parse(fixture)
		counts := map[string]int{}
		script.Comment = slices.Clip(script.Comment) // or adding to it would overwrite the files
		for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
			counts[block[1]]++
			script.Files = append(
				script.Files,
				txtar.File{Name: fmt.Sprintf(".blocks/%s-%d", block[1], counts[block[1]]), Data: []byte(block[2])},
			)
			addCommands(script, block[1], block[2])
		}
		if len(script.Comment) == 0 {
			continue
		}
		script.Comment = append([]byte("[!unix] skip\n"), script.Comment...)
		if err := os.WriteFile(filepath.Join(scripts, name), txtar.Format(script), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, testscript.Params{Dir: scripts, Setup: setUpReader})
}

// setUpReader gives a script what a reader has: the examples, a home folder, and a name in git.
func setUpReader(env *testscript.Env) error {
	home := filepath.Join(env.WorkDir, ".home")
	if err := os.Mkdir(home, 0o777); err != nil {
		return err
	}
	env.Setenv("HOME", home)
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		env.Setenv("GIT_"+role+"_NAME", "test")
		env.Setenv("GIT_"+role+"_EMAIL", "test@example.org")
	}
	return os.CopyFS(filepath.Join(env.WorkDir, "examples"), os.DirFS(checkout+"/examples"))
}

// addCommands compares both streams, since a terminal shows both.
func addCommands(script *txtar.Archive, language, block string) {
	run := func(command string) {
		script.Comment = fmt.Appendf(
			script.Comment,
			"exec sh -c 'exec 2>&1; %s; test $? -le 1'\n",
			strings.ReplaceAll(command, "'", "''"),
		)
	}
	if language == "sh" {
		for line := range strings.Lines(block) {
			if command, _, _ := strings.Cut(strings.TrimSpace(line), " #"); strings.HasPrefix(command, "varmigrate ") {
				run(command)
			}
		}
	}
	if language != "console" {
		return
	}
	for _, step := range strings.SplitAfter(strings.TrimPrefix(block, "$ "), "\n$ ") {
		command, output, _ := strings.Cut(strings.TrimSuffix(step, "$ "), "\n")
		if strings.HasPrefix(command, "cd ") {
			script.Comment = fmt.Appendln(script.Comment, strings.Replace(command, "cd ~", "cd $HOME", 1))
			continue
		}
		if strings.HasPrefix(command, "git ") {
			script.Comment = fmt.Appendln(script.Comment, "[!exec:git] skip")
		}
		run(command)
		wanted := fmt.Sprint(".want/", len(script.Files))
		script.Comment = fmt.Appendf(script.Comment, "cmp stdout $WORK/%s\n", wanted)
		script.Files = append(script.Files, txtar.File{Name: wanted, Data: []byte(output)})
	}
}

var (
	shownCommand = regexp.MustCompile(
		"(?m)(?:`|^\\$ |^|[-|] |run: |entry: )varmigrate ((?:golden )?[a-z]+)\\b([^`|,>\n]*)",
	)
	shownFlag = regexp.MustCompile(`[ \[]--?([a-z][a-z-]*)`)
)

func commandsOf(app *cli.Command) map[string]*cli.Command {
	commands := map[string]*cli.Command{}
	for _, command := range app.Commands {
		commands[command.Name] = command
		for _, below := range command.Commands {
			commands[command.Name+" "+below.Name] = below
		}
	}
	return commands
}

// TestManualFlags covers the commands that cannot be run here, such as those of CI jobs: each flag that is shown
// exists, and each that exists is shown.
func TestManualFlags(t *testing.T) {
	commands := commandsOf(newApp())
	all := ""
	for page, text := range manual(t) {
		all += text
		for _, shown := range shownCommand.FindAllStringSubmatch(text, -1) {
			command := commands[shown[1]]
			for _, flag := range shownFlag.FindAllStringSubmatch(shown[2], -1) {
				if command == nil ||
					!slices.ContainsFunc(command.Flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), flag[1]) }) {
					t.Errorf("%s shows varmigrate %s with %s", page, shown[1], flag[0])
				}
			}
		}
	}
	for name, command := range commands {
		for _, flag := range command.Flags {
			if !regexp.MustCompile("[ `\\[]--?(" + strings.Join(flag.Names(), "|") + ")[ `]").MatchString(all) {
				t.Errorf("no page shows --%s of %s", flag.Names()[0], name)
			}
		}
	}
}

var (
	localLink   = regexp.MustCompile(`\]\(([\w./-]*)(#[\w-]+)?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

func TestManualLinks(t *testing.T) {
	pages := manual(t)
	places := map[string]bool{}
	linked := map[string]bool{}
	for page, text := range pages {
		places[page] = true
		for _, title := range heading.FindAllStringSubmatch(fencedBlock.ReplaceAllString(text, ""), -1) {
			places[page+"#"+strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")] = true
		}
	}
	for page, text := range pages {
		for _, link := range localLink.FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(text, ""), -1) {
			target := page
			if link[1] != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(page), link[1]))
			}
			linked[target] = linked[target] || page == contentsPage
			if !places[target+link[2]] {
				t.Errorf("%s links to %s%s, which is not there", page, target, link[2])
			}
		}
	}
	for page := range pages {
		if strings.HasPrefix(page, "docs/") && page != contentsPage && !linked[page] {
			t.Errorf("%s does not link to %s", contentsPage, page)
		}
	}
}
