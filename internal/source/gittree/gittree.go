// Package gittree copies a revision out of git. It touches neither the work tree nor the index, and runs no filter, so
// nothing is decrypted.
package gittree

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/source/gitfiles"
)

func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir = dir
	return cmd
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := command(ctx, dir, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(cmp.Or(strings.TrimSpace(string(exit.Stderr)), exit.Error()))
	}
	return string(out), err
}

// Top returns the top of the work tree that a folder is in.
func Top(ctx context.Context, dir string) (string, error) {
	top, err := git(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil {
		return "", fmt.Errorf("--base needs git and a repository: %w", err)
	}
	return filepath.EvalSymlinks(strings.TrimSuffix(top, "\n"))
}

// Extract writes a revision of the repository at top into an empty folder. What git ignores in the work tree,
// such as installed roles and private inventories, is linked to, since no revision changes it.
func Extract(ctx context.Context, top, revision, dir string) error {
	tree, err := git(ctx, top, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{tree}")
	if err != nil {
		return fmt.Errorf("git knows no revision %q; in a shallow clone, fetch it first", revision)
	}
	into, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = into.Close() }()
	var entries strings.Builder
	if err := extract(ctx, top, strings.TrimSpace(tree), into, ".", &entries); err != nil {
		return err
	}
	if err := gitfiles.Init(dir, entries.String()); err != nil {
		return fmt.Errorf("git cannot index the copy of %s: %w", revision, err)
	}
	return nil
}

// linkIgnored links to what a repository ignores. The revision's own file stays, if it has one of that name.
func linkIgnored(repository string, into *os.Root, prefix string) error {
	ignored, err := gitfiles.Ignored(repository)
	for _, path := range slices.Sorted(maps.Keys(ignored)) {
		name := filepath.Join(prefix, strings.TrimPrefix(path, repository))
		if into.MkdirAll(filepath.Dir(name), 0o700) == nil {
			_ = into.Symlink(path, name)
		}
	}
	return err
}

// The modes by which git tells a link and a submodule from a file.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
	programMode   = "100755"
)

type entry struct{ mode, id, name string }

// extract copies a tree with its submodules, and adds its files to entries as ls-tree lists them.
func extract(
	ctx context.Context,
	repository, tree string,
	into *os.Root,
	prefix string,
	entries *strings.Builder,
) error {
	listing, err := git(ctx, repository, "ls-tree", "-r", "-z", "--full-tree", tree)
	if err != nil && prefix != "." {
		return fmt.Errorf(
			"its commit at the base is not in this clone; fetch it with 'git -C %s fetch --depth=1 origin %s'",
			repository,
			tree,
		)
	}
	if err != nil {
		return err
	}
	var (
		blobs  []entry
		wanted bytes.Buffer
	)
	for line := range strings.SplitSeq(listing, "\x00") {
		about, name, ok := strings.Cut(line, "\t")
		switch fields := strings.Fields(about); {
		case !ok:
		case fields[0] != submoduleMode:
			blobs = append(blobs, entry{fields[0], fields[2], filepath.Join(prefix, name)})
			entries.WriteString(about + "\t" + filepath.ToSlash(filepath.Join(prefix, name)) + "\x00")
			wanted.WriteString(fields[2] + "\n")
		case checkedOut(filepath.Join(repository, name)):
			if err := extract(
				ctx,
				filepath.Join(repository, name),
				fields[2],
				into,
				filepath.Join(prefix, name),
				entries,
			); err != nil {
				return fmt.Errorf("the submodule %s: %w", name, err)
			}
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	cmd := command(ctx, repository, "cat-file", "--batch")
	defer func() { cancel(); _ = cmd.Wait() }()
	cmd.Stdin = &wanted
	out, err := cmd.StdoutPipe()
	if err := cmp.Or(err, cmd.Start()); err != nil {
		return err
	}
	contents := bufio.NewReader(out)
	for _, blob := range blobs {
		if err := write(into, blob, contents); err != nil {
			return fmt.Errorf("%s cannot be copied from git: %w", blob.name, err)
		}
	}
	return linkIgnored(repository, into, prefix)
}

func checkedOut(submodule string) bool {
	_, err := os.Lstat(filepath.Join(submodule, ".git"))
	return err == nil
}

func write(into *os.Root, blob entry, contents *bufio.Reader) error {
	var size int64
	if _, err := fmt.Fscanf(contents, blob.id+" blob %d\n", &size); err != nil {
		return err
	}
	data, err := io.ReadAll(io.LimitReader(contents, size))
	_, cut := contents.Discard(1)
	if err := cmp.Or(err, cut, into.MkdirAll(filepath.Dir(blob.name), 0o700)); err != nil {
		return err
	}
	switch blob.mode {
	case linkMode:
		return into.Symlink(string(data), blob.name)
	case programMode: // which makes an inventory a dynamic one
		return into.WriteFile(blob.name, data, 0o700)
	}
	return into.WriteFile(blob.name, data, 0o600)
}
