package gittree

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/source"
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

// A blobReader reads a repository's files through one `git cat-file --batch`. It is safe for concurrent use.
type blobReader struct {
	stop func()

	mu       sync.Mutex
	requests io.Writer
	answers  *bufio.Reader
	// err is the first failure, after which git's answers can no longer be told apart.
	err error
}

func startBlobReader(ctx context.Context, top string) (*blobReader, error) {
	cmd := command(ctx, top, "cat-file", "--batch")
	requests, inErr := cmd.StdinPipe()
	answers, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	stop := func() {
		// Each answer has been checked, so the way in which git ends adds nothing.
		_ = requests.Close()
		_ = answers.Close()
		_ = cmd.Wait()
	}
	return &blobReader{stop: stop, requests: requests, answers: bufio.NewReader(answers)}, nil
}

func (b *blobReader) read(id, name string) (string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err != nil {
		return "", b.err
	}
	text, err := b.ask(id)
	if err != nil {
		b.err = fmt.Errorf("%s cannot be read from git: %w", name, err)
	}
	return text, b.err
}

// ask keeps no more of a blob than shows it to be too large.
func (b *blobReader) ask(id string) (string, error) {
	if _, err := io.WriteString(b.requests, id+"\n"); err != nil {
		return "", err
	}
	header, err := b.answers.ReadString('\n')
	if err != nil {
		return "", err
	}
	var size int64
	if _, err := fmt.Sscanf(header, id+" blob %d\n", &size); err != nil {
		return "", errors.New(strings.TrimSpace(header))
	}
	kept := make([]byte, min(size, source.MaxSize+1))
	if _, err := io.ReadFull(b.answers, kept); err != nil {
		return "", err
	}
	_, err = io.CopyN(io.Discard, b.answers, size-int64(len(kept))+int64(len("\n")))
	return string(kept), err
}

func (b *blobReader) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stop()
	return b.err
}
