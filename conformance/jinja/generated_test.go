package jinja

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

var (
	expressions = flag.Int("expressions", 4000, "how many expressions to generate")
	seed        = flag.Uint64("seed", 1, "the seed of the generator")
	shown       = flag.Int("show", 30, "how many of the shortest differences to print")
)

type sample struct {
	Expr string          `json:"expr"`
	Vars json.RawMessage `json:"vars"`
}

// An answer comes from Ansible or from eval. Value is nil only if there is none: JSON's null is a value.
type answer struct {
	Value                 json.RawMessage
	Error, Syntax, Excuse string
}

type difference struct {
	sample
	detail string
}

func TestGeneratedExpressions(t *testing.T) {
	random := generator{rand.New(rand.NewPCG(*seed, 0))}
	samples := make([]sample, *expressions)
	texts := make([]string, *expressions)
	for i := range samples {
		samples[i] = random.sample()
		texts[i] = samples[i].Expr
	}
	theirs := askAnsible(t, samples)
	translations := program.Translate(t, "jinja", texts)

	var wrong, unequal []difference
	var valued []int
	var translated []sample
	var rejected, skipped int
	reasons := map[string]int{}
	for i, s := range samples {
		ours := translations[s.Expr]
		switch {
		case (theirs[i].Syntax != "") != (ours.Error != ""):
			wrong = append(
				wrong,
				difference{s, fmt.Sprintf("Jinja2's syntax error is %q, and ours %q", theirs[i].Syntax, ours.Error)},
			)
		case ours.Error != "":
			rejected++
		case theirs[i].Value == nil:
		case ours.Skipped != "":
			skipped++
			reason, _, _ := strings.Cut(ours.Skipped, ": ")
			reasons[reason]++
		default:
			valued = append(valued, i)
			translated = append(translated, sample{ours.Out, s.Vars})
		}
	}
	for n, ours := range evaluate(t, translated) {
		if i := valued[n]; ours.Value == nil || !slices.Equal(tokens(ours.Value), tokens(theirs[i].Value)) {
			detail := fmt.Sprintf(
				"expr    %s\nAnsible %.300s\nours    %.300s%s",
				translated[n].Expr,
				theirs[i].Value,
				ours.Value,
				ours.Error,
			)
			unequal = append(unequal, difference{samples[i], detail})
		}
	}
	unexcused, excuses := excuse(t, unequal)
	report(t, append(wrong, unexcused...))

	withValue := len(valued) + skipped
	t.Logf("%d expressions: %d rejected by both, %d with a value in Ansible", len(samples), rejected, withValue)
	t.Logf(
		"%d the same, %d skipped, %d different; accepted differences: %v",
		len(valued)-len(unequal),
		skipped,
		len(unexcused),
		excuses,
	)
	t.Logf("reasons for skipping: %v", reasons)
	if withValue < len(samples)/2 || rejected == 0 {
		t.Error("the generator must give mostly expressions with a value, and some that do not parse")
	}
	if skipped > withValue/50 {
		t.Error("more than 2% of the expressions with a value were skipped")
	}
}

func askAnsible(t *testing.T, samples []sample, flags ...string) []answer {
	t.Helper()
	answers := decodeLines[answer](t, runScript(t, encodeLines(t, samples), "evaluate.py", flags...))
	if len(answers) != len(samples) {
		t.Fatalf("Ansible answered %d expressions with %d lines", len(samples), len(answers))
	}
	return answers
}

func evaluate(t *testing.T, samples []sample) []answer {
	t.Helper()
	result := program.Run(t, t.TempDir(), encodeLines(t, samples), "eval", "--lib", "jinja", "--jsonl")
	answers := decodeLines[answer](t, result.Stdout)
	if result.Status != 0 || len(answers) != len(samples) {
		t.Fatalf(
			"eval answered %d expressions with %d lines and exited %d:\n%s",
			len(samples),
			len(answers),
			result.Status,
			result.Stderr,
		)
	}
	return answers
}

// excuse sets aside the differences that the manual lists as accepted, and counts them by kind.
func excuse(t *testing.T, differences []difference) (left []difference, counts map[string]int) {
	t.Helper()
	var samples []sample
	for _, d := range differences {
		samples = append(samples, d.sample)
	}
	counts = map[string]int{}
	for i, verdict := range askAnsible(t, samples, "--excuses") {
		if verdict.Excuse == "" {
			left = append(left, differences[i])
		} else {
			counts[verdict.Excuse]++
		}
	}
	return left, counts
}

func report(t *testing.T, differences []difference) {
	t.Helper()
	if len(differences) == 0 {
		return
	}
	t.Errorf("%d differences from Ansible", len(differences))
	slices.SortStableFunc(differences, func(a, b difference) int { return cmp.Compare(len(a.Expr), len(b.Expr)) })
	for _, d := range differences[:min(len(differences), *shown)] {
		t.Logf("%s\nvars    %s\n%s", d.Expr, d.Vars, d.detail)
	}
}

// tokens reads JSON so that the order of keys and 1 against 1.0 count, and the spelling of strings and floats does not.
func tokens(text json.RawMessage) []json.Token {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var all []json.Token
	for {
		token, err := decoder.Token()
		if err != nil {
			return all
		}
		if number, ok := token.(json.Number); ok && strings.ContainsAny(string(number), ".eE") {
			token, _ = strconv.ParseFloat(string(number), 64)
		}
		all = append(all, token)
	}
}
