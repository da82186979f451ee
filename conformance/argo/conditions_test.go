package argo

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// tally counts the inputs on which a condition and its rewrite were compared.
type tally struct {
	same     int
	excepted int // the answer changed on a value that govaluate reads as code
	invalid  int // the original gave no answer
	// mayFail is set for suggestions, which may fail where the original answers.
	mayFail bool
}

func (n *tally) String() string {
	return fmt.Sprintf("%d answers the same, %d changed on values read as code, %d inputs with no original answer",
		n.same, n.excepted, n.invalid)
}

// compare returns an error if the rewrite breaks the promise on these values.
// Only a merge has the exception for code; swapping tags must be exact.
func (n *tally) compare(before, after string, vars variables) error {
	want, err := decide(before, vars)
	if err != nil {
		n.invalid++
		return nil
	}
	got, err := decide(after, vars)
	switch {
	case err == nil && got == want:
		n.same++
	case isOneExprTag(after) && readsCode(before, vars),
		err != nil && strings.Contains(after, "asFloat") && turnsDateIntoNumber(vars):
		n.excepted++
	case err != nil && n.mayFail:
	case err != nil:
		return fmt.Errorf("%s\nbecame %s\nwith %q the answer %v became: %w", before, after, vars, want, err)
	default:
		return fmt.Errorf("%s\nbecame %s\nwith %q the answer %v became %v", before, after, vars, want, got)
	}
	return nil
}

// compareOnSamples compares on drawn values and stops at the first that breaks the promise.
func (n *tally) compareOnSamples(before, after string, random *rand.Rand, samples int) error {
	names, _ := simpleTags(before)
	// Most values are errors in most places, so the condition's own literals get a share of the draws.
	literals := literalPattern.FindAllString(tagPattern.ReplaceAllString(before, " "), -1)
	pools := [][]string{
		wordValues,
		numberValues,
		numberValues,
		booleanValues,
		dateValues,
		oddValues,
		printedValues,
		quotedDates,
	}
	if len(literals) > 0 {
		pools = append(pools, literals)
	}
	for range samples {
		vars := variables{}
		pool := pick(random, pools)
		for _, name := range names {
			if random.IntN(2) == 0 {
				pool = pick(random, pools)
			}
			vars[name] = pick(random, pool)
			if mark := pick(random, []string{`"`, `'`}); random.IntN(6) == 0 && plainValue.MatchString(vars[name]) {
				vars[name] = mark + vars[name] + mark
			}
			// Argo itself writes a status, and never in quotes.
			if name == "status" || strings.HasSuffix(name, ".status") {
				vars[name] = strings.Trim(vars[name], `"'`)
			}
			if random.IntN(8) == 0 {
				vars[name] = pick(random, []string{"", " ", "\t"}) + vars[name] + pick(random, []string{" ", "\n", "\r\n"})
			}
		}
		if err := n.compare(before, after, vars); err != nil {
			return err
		}
	}
	return nil
}

var (
	literalPattern = regexp.MustCompile(`[\w.-]+`)
	plainValue     = regexp.MustCompile(`^(\pL[\pL\p{Nd}_]*|-?(\d+\.?\d*|\.\d+))$`)
	quotedValue    = regexp.MustCompile(`^("(\\.|[^"'\\])*"|'(\\.|[^"'\\])*')$`)

	wordValues = []string{
		"heads",
		"tails",
		"Heads",
		"prod",
		"a",
		"b",
		"ab",
		"a_b",
		"v12",
		"é",
		"nil",
		"null",
		"NaN",
		"Inf",
		"inf",
		"Infinity",
		"e",
		"True",
		"FALSE",
		"t",
	}
	numberValues = []string{
		"0",
		"1",
		"2",
		"3",
		"10",
		"9",
		"-1",
		"-2",
		"0.0",
		"-0",
		"00",
		"1.0",
		"01",
		"010",
		"1.",
		".5",
		"0.5",
		"2.5",
		"-2.5",
		"1000000",
		"9007199254740992",
		"9007199254740993",
		"100000000000000000000",
	}
	booleanValues = []string{"true", "false"}
	dateValues    = []string{
		"2024-01-01",
		"2024-01-01 00:00",
		"2024-01-01T00:00:00Z",
		"2023-12-31",
		"2024-01-02 10:30:00",
		"3:04PM",
	}
	quotedDates   = []string{`"2024-01-01"`, `"2024-01-01T00:00:00Z"`}
	printedValues = []string{
		`""`, `" heads"`, `"two words"`, `"us-east"`, `"v1.2"`, `"one\ntwo"`, `"say \"heads\""`, `"heads\n"`, `"C:\\tmp"`,
		`[]`, `["heads"]`, `["a", "b"]`,
	}
	oddValues = []string{
		"",
		"",
		" ",
		"us-east",
		"two words",
		"a/b",
		"v1.2",
		"1e3",
		"0x1",
		"+1",
		"1_000",
		"3-2",
		"1<2",
		"in",
		"[heads]",
		"(1)",
		`"heads"`,
		"it's",
		`a\b`,
		"a, b",
		"<&>",
		`{"a":1}`,
	}
)

func pick[T any](random *rand.Rand, choices []T) T {
	return choices[random.IntN(len(choices))]
}

// readsCode reports whether govaluate executes a part of one of the values. Unquoted, that is anything but a word,
// a number, a string in quotes or a JSON list. Inside the condition's quotes, it is a backslash or a quote mark.
func readsCode(when string, vars variables) bool {
	quoted, from := false, 0
	for _, tag := range tagPattern.FindAllStringSubmatchIndex(when, -1) {
		for i := from; i < tag[0]; i++ {
			switch when[i] {
			case '\\':
				i++
			case '\'', '"': // either mark closes a string
				quoted = !quoted
			}
		}
		from = tag[1]
		value, isSimple := vars[strings.TrimSpace(when[tag[2]:tag[3]])]
		if !isSimple {
			continue
		}
		word := strings.TrimSpace(value)
		if quoted && strings.ContainsAny(value, `\'"`) ||
			!quoted && !isData(word) {
			return true
		}
	}
	return false
}

func isData(value string) bool {
	isList := strings.HasPrefix(value, "[") && json.Valid([]byte(value))
	return plainValue.MatchString(value) && value != "in" && value != "IN" || quotedValue.MatchString(value) || isList
}

// turnsDateIntoNumber reports whether a value is a date in quotes, which govaluate converts to its seconds since 1970.
func turnsDateIntoNumber(vars variables) bool {
	for _, value := range vars {
		if slices.Contains(quotedDates, strings.TrimSpace(value)) {
			return true
		}
	}
	return false
}

// The comparison is the judge of every other test here, so it must be seen to refuse.
func TestComparisonExceptsOnlyCode(t *testing.T) {
	for _, c := range []struct {
		before, after, value string
		accepted             bool
	}{
		{`{{item}} == a`, `{{= trim(item) == 'a' }}`, " a\n", true},
		{`{{item}} == a`, `{{= trim(item) == 'a' }}`, `"a"`, false},
		{`{{item}} == a`, `{{= trim(item, ' "') == 'a' }}`, `" a"`, false},
		{`{{item}} != ''`, `{{= trim(item) != '' }}`, `[]`, false},
		{`{{item}} == a`, `{{= trim(item) == 'a' }}`, `(a)`, true},
		{`{{item}} == a`, `{{= item == 'a' }}`, " a\n", false},
		{`{{item}} == a`, `'{{=item}}' == a`, `[a]`, false},
		{`{{item}} == 1`, `{{= item == '1' }}`, "1.0", false},
		{`{{item}} != 1`, `{{= asFloat(item) != 1 }}`, "word", false},
		{`'{{item}}' == 'a'`, `{{= item == 'a' }}`, `\a`, true},
		{`'{{item}}' == 'a'`, `{{= trim(item) == 'a' }}`, "a ", false},
		{`'{{item}}' == '2024-01-01'`, `{{= item == '2024-01-01' }}`, "2024-01-01 00:00", false},
	} {
		var n tally
		err := n.compare(c.before, c.after, variables{"item": c.value})
		if (err == nil) != c.accepted || n.invalid > 0 {
			t.Errorf("%s -> %s on %q: want accepted=%v, got %v (%v)", c.before, c.after, c.value, c.accepted, err, &n)
		}
	}
}
