package editor

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

func TestMain(m *testing.M) { os.Exit(program.Main(m)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var luaBlock = regexp.MustCompile("(?s)```lua\n(.*?)```")

// TestNeovim runs testdata/session.lua with the manual's set-up as the whole of init.lua.
func TestNeovim(t *testing.T) {
	nvim, err := exec.LookPath(cmp.Or(os.Getenv("VARMIGRATE_NVIM"), "nvim"))
	if err != nil {
		t.Fatalf("Neovim is missing; set VARMIGRATE_NVIM or put it on PATH: %v", err)
	}
	home := t.TempDir()
	setUp := filepath.Join(home, "init.lua")
	manual := must(os.ReadFile(filepath.Join(program.Root, "docs", "editors.md")))
	project := filepath.Join(home, "my ops é")
	if err := cmp.Or(
		os.WriteFile(setUp, luaBlock.FindSubmatch(manual)[1], 0o666),
		os.CopyFS(project, must(txtar.FS(must(txtar.ParseFile("testdata/project.txtar"))))),
		os.WriteFile(filepath.Join(project, "group_vars", "web.yml"), []byte("\ufefflisten_port: 8080\r\n"), 0o666),
		os.Symlink(program.Path(), filepath.Join(home, "varmigrate")),
	); err != nil {
		t.Fatal(err)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	session := must(filepath.Abs("testdata/session.lua"))
	cmd := exec.CommandContext(ctx, nvim, "--headless", "-n", "-i", "NONE", "-u", setUp, "-l", session)
	cmd.Dir = project
	cmd.Env = append(os.Environ(), "PATH="+home+string(os.PathListSeparator)+os.Getenv("PATH"))
	for _, kind := range []string{"CONFIG", "DATA", "STATE", "CACHE"} {
		cmd.Env = append(cmd.Env, "XDG_"+kind+"_HOME="+home)
	}
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "all steps passed") {
		t.Fatalf("Neovim: %v\n%s", err, out)
	}
	renamed := must(os.ReadFile(filepath.Join(project, "group_vars", "web.yml")))
	if want := "\ufeffapp_port: 8080\r\n"; string(renamed) != want {
		t.Errorf("the rename saved %q, want %q", renamed, want)
	}
}
