// Package program builds varmigrate once for a test binary and runs it as a user would.
//
// Go's test cache cannot see the program's sources, so run these tests with -count=1.
package program

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Root is the top of the repository, seen from an engine's test folder.
const Root = "../.."

// builtVariable names a program that is built already, by its absolute path, so that many packages can share it.
const builtVariable = "VARMIGRATE_PROGRAM"

var binary string

// Main builds the program, runs the tests and returns their exit status. Call it from TestMain.
func Main(m *testing.M) int {
	if binary = os.Getenv(builtVariable); binary != "" {
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "varmigrate-conformance-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer func() { _ = os.RemoveAll(dir) }()

	// Windows needs the suffix, and other systems ignore it.
	binary = filepath.Join(dir, "varmigrate.exe")
	build := exec.Command("go", "build", "-o", binary, "./cmd/varmigrate")
	build.Dir = Root
	if out, err := build.CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building varmigrate: %v\n%s", err, out)
		return 1
	}
	return m.Run()
}

// Path returns that of the built program, for a test in which another program runs it.
func Path() string { return binary }

// Result is what one run of the program left behind.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs the program in dir. A non-zero exit status is a result, not a test failure.
func Run(t testing.TB, dir, stdin string, args ...string) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Dir = dir
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		t.Fatalf("running varmigrate: %v", err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}
}
