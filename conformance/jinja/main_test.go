package jinja

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

func TestMain(m *testing.M) {
	os.Exit(program.Main(m))
}

// runScript runs a script from testdata with Ansible's Python, and returns what it prints.
func runScript(t *testing.T, stdin, script string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := ansible.Command(t, "python3", append([]string{"-B", "testdata/" + script}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, stderr.Bytes()[max(0, stderr.Len()-4000):])
	}
	return string(out)
}

func encodeLines[T any](t *testing.T, values []T) string {
	t.Helper()
	var out strings.Builder
	for _, value := range values {
		if err := json.NewEncoder(&out).Encode(value); err != nil {
			t.Fatal(err)
		}
	}
	return out.String()
}

func decodeLines[T any](t *testing.T, text string) []T {
	t.Helper()
	var values []T
	for line := range strings.Lines(text) {
		var value T
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			t.Fatalf("%v in %s", err, line)
		}
		values = append(values, value)
	}
	return values
}
