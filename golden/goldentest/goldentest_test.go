package goldentest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const globVariable = "GOLDENTEST_GLOB"

// TestMain lets a test run this program again, to watch Run fail from outside.
func TestMain(m *testing.M) {
	if glob := os.Getenv(globVariable); glob != "" {
		shout := func(t *testing.T) { Run(t, glob, upper) }
		testing.Main(
			func(_, _ string) (bool, error) { return true, nil },
			[]testing.InternalTest{{Name: "Shout", F: shout}},
			nil,
			nil,
		)
	}
	os.Exit(m.Run())
}

func upper(t *testing.T, dir string) map[string]string {
	t.Chdir(dir)
	if _, err := os.Stat("want"); err == nil {
		t.Error("want/ was unpacked")
	}
	data, err := os.ReadFile("d/in")
	if err != nil {
		t.Fatal(err)
	}
	return map[string]string{"out": strings.ToUpper(strings.ReplaceAll(string(data), "chop\n", "chop"))}
}

func TestRun(t *testing.T) {
	const input = "A comment.\n-- d/in --\nhi\n"
	const good = input + "-- want/out --\nHI\n"
	for _, c := range []struct{ name, archive, flag, failure, after string }{
		{name: "equal", archive: good},
		{name: "different", archive: input + "-- want/out --\nHO\n", failure: "-HO\n+HI"},
		{name: "extra", archive: input, failure: "extra output out"},
		{name: "missing", archive: good + "-- want/empty --\n", failure: "missing output empty"},
		{name: "twice", archive: good + "-- d/in --\n", failure: "in the archive twice"},
		{name: "outside", archive: "-- ../x --\n", failure: "outside the test's folder"},
		{name: "no archive", failure: "no archive matches"},
		{name: "unstorable", archive: "-- d/in --\nchop\n", flag: "-update", failure: "cannot hold"},
		{name: "update", archive: input + "-- want/stale --\n-- want/out --\nHO\n", flag: "-update", after: good},
		{name: "update adds", archive: input, flag: "-update", after: good},
	} {
		t.Run(c.name, func(t *testing.T) {
			program, err := os.Executable()
			if err != nil {
				t.Fatal(err)
			}
			child := exec.Command(program, strings.Fields(c.flag)...)
			child.Dir = t.TempDir()
			child.Env = append(os.Environ(), globVariable+"=*.txtar")
			path := filepath.Join(child.Dir, "case.txtar")
			if c.archive != "" {
				if err := os.WriteFile(path, []byte(c.archive), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			out, err := child.CombinedOutput()
			if (err != nil) != (c.failure != "") ||
				!strings.Contains(strings.ReplaceAll(string(out), "    ", ""), c.failure) {
				t.Errorf("got %v, want failure %q:\n%s", err, c.failure, out)
			}
			if c.after == "" {
				c.after = c.archive
			}
			if got, _ := os.ReadFile(path); string(got) != c.after {
				t.Errorf("the archive is now\n%s", got)
			}
		})
	}
}
