package jinja

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

func fromYAMLText(t *testing.T, text string, scalar func(*yaml.Node) (any, bool)) (any, error) {
	t.Helper()
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	return FromYAMLNode(&document, scalar)
}

func TestYAMLHookWaitsAndSparesKeysAndUnsafeText(t *testing.T) {
	calls := 0
	value, err := fromYAMLText(
		t,
		"{t: t, list: [[t], 0644], raw: !unsafe [t], word: !unsafe t}",
		func(n *yaml.Node) (any, bool) {
			return Lazy(func() any { calls++; return "T" }), n.Value == "t"
		},
	)
	if err != nil || calls > 0 {
		t.Fatalf("%d values were worked out early, error %v", calls, err)
	}
	if got, want := Repr(value), "{'t': 'T', 'list': [['T'], 420], 'raw': ['t'], 'word': 't'}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBadYAMLIsAnErrorWithItsCause(t *testing.T) {
	multiplying := "a0: &a0 [x, x]\n"
	for i := range 40 {
		multiplying += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		"a: 1\nb: 2024-13-01": "line 2: '2024-13-01' is not a date",
		"<<: 1":               "<< needs a mapping",
		"&a [*a]":             "levels deep",
		multiplying:           "aliases repeat more than",
	} {
		if _, err := fromYAMLText(t, text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gives %v, want %s", text, err, want)
		}
	}
}
