// Package ansible finds the real ansible-core that the tests compare with.
package ansible

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// PrefixVariable names the folder that ansible-core is installed in. Without it, the ansible-playbook on PATH is used.
const PrefixVariable = "VARMIGRATE_ANSIBLE"

// A Release is an installation of one series of ansible-core.
type Release struct {
	Series   string
	variable string
	binDir   func() (string, error)
}

// Current is the release that the tests compare with. FirstNative is the one that gave templates native values, and Old
// is from before it.
var (
	Current     = newRelease("2.20", PrefixVariable)
	FirstNative = newRelease("2.19", "VARMIGRATE_FIRST_NATIVE_ANSIBLE")
	Old         = newRelease("2.17", "VARMIGRATE_OLD_ANSIBLE")
)

func newRelease(series, variable string) Release {
	return Release{series, variable, sync.OnceValues(func() (string, error) { return findBinDir(series, variable) })}
}

func findBinDir(series, variable string) (string, error) {
	playbook := "ansible-playbook"
	if prefix := os.Getenv(variable); prefix != "" {
		playbook = filepath.Join(prefix, "bin", playbook)
	}
	playbook, err := exec.LookPath(playbook)
	if err != nil {
		return "", err
	}
	// pipx and its like link to the program from outside its environment.
	if playbook, err = filepath.EvalSymlinks(playbook); err != nil {
		return "", err
	}
	dir := filepath.Dir(playbook)
	out, err := exec.Command(
		filepath.Join(dir, "python3"),
		"-c",
		"import ansible.release as r; print(r.__version__)",
	).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("asking the python3 in %s for Ansible's version: %w\n%s", dir, err, out)
	}
	if version := strings.TrimSpace(string(out)); !strings.HasPrefix(version, series+".") {
		return "", fmt.Errorf("%s has version %s", dir, version)
	}
	return dir, nil
}

// Command is [Release.Command] of the current release.
func Command(t testing.TB, name string, args ...string) *exec.Cmd {
	t.Helper()
	return Current.Command(t, name, args...)
}

// Command prepares a program of the installation, such as python3, ansible-playbook or ansible-inventory,
// to run with Ansible's default settings. The test fails if Ansible is missing.
func (r Release) Command(t testing.TB, name string, args ...string) *exec.Cmd {
	t.Helper()
	dir, err := r.binDir()
	if err != nil {
		t.Fatalf("These tests need ansible-core %s. Put it on PATH, or set %s to its prefix: %v", r.Series, r.variable, err)
	}
	home := t.TempDir()
	settings := filepath.Join(home, "ansible.cfg")
	if err := os.WriteFile(settings, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), filepath.Join(dir, name), args...)
	cmd.Env = []string{
		"PATH=" + dir + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + home, "ANSIBLE_CONFIG=" + settings, "LC_ALL=C.UTF-8", "PYTHONHASHSEED=0",
	}
	return cmd
}
