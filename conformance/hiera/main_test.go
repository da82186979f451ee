package hiera

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

func TestMain(m *testing.M) { os.Exit(program.Main(m)) }

type question struct {
	Dir  string `json:"dir"`
	Key  string `json:"key,omitempty"`
	Code string `json:"code,omitempty"`
}

type answer struct {
	Value     json.RawMessage
	Undefined bool
	Error     string
}

// outcome keeps the order of keys and the spelling of numbers, and leaves out the words of an error.
func (a answer) outcome() string {
	switch {
	case a.Error != "":
		return "an error"
	case a.Undefined:
		return "not found"
	}
	compact, _ := json.Marshal(a.Value) // it was read as JSON
	return string(compact)
}

// askPuppet answers all the questions in one process.
func askPuppet(t *testing.T, questions []question) []answer {
	t.Helper()
	var in, stderr bytes.Buffer
	for _, q := range questions {
		if err := json.NewEncoder(&in).Encode(q); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), "ruby", "-W0", "-Ku", "testdata/lookup.rb")
	cmd.Stdin = &in
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("Puppet did not run; install Debian's puppet-agent: %v\n%s", err, &stderr)
	}
	answers := make([]answer, len(questions))
	decoder := json.NewDecoder(bytes.NewReader(out))
	for i := range answers {
		if err := decoder.Decode(&answers[i]); err != nil {
			t.Fatalf("answer %d: %v", i, err)
		}
	}
	return answers
}

func explain(t *testing.T, q question) (a answer) {
	t.Helper()
	result := program.Run(
		t,
		q.Dir,
		"",
		"explain",
		q.Key,
		"--hiera",
		"hiera.yaml",
		"--facts",
		"facts.json",
		"--format",
		"json",
	)
	if result.Stdout == "" && strings.HasPrefix(result.Stderr, "varmigrate: ") {
		return answer{Error: result.Stderr}
	}
	if err := json.Unmarshal([]byte(result.Stdout), &a); err != nil {
		t.Fatalf("%v\n%s", err, result.Stderr)
	}
	return a
}

// unpack makes an environment. Puppet takes its folder's name for that of the environment.
func unpack(t *testing.T, archive string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "production")
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// compare asks both for each key of each archive, and logs how Puppet answered.
func compare(t *testing.T, archives []string, keys func(archive string) []string) {
	t.Helper()
	var questions []question
	texts := map[string]string{}
	counts := map[string]int{}
	for _, archive := range archives {
		dir := unpack(t, archive)
		for _, key := range keys(archive) {
			texts[dir] = archive
			questions = append(questions, question{Dir: dir, Key: key})
		}
	}
	for i, want := range askPuppet(t, questions) {
		q := questions[i]
		if got := explain(t, q); got.outcome() != want.outcome() {
			t.Errorf(
				"%s:\nexplain: %s %s\nPuppet:  %s %s\n%s",
				q.Key,
				got.outcome(),
				got.Error,
				want.outcome(),
				want.Error,
				texts[q.Dir],
			)
		}
		counts[want.outcome()]++
	}
	values := len(questions) - counts["an error"] - counts["not found"]
	t.Logf(
		"%d lookups in %d environments: %d values, %d errors, %d not found",
		len(questions),
		len(archives),
		values,
		counts["an error"],
		counts["not found"],
	)
	if values*2 < len(questions) {
		t.Error("too few lookups give a value for the comparison to mean much")
	}
}
