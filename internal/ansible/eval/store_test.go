package eval_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// indirect reads the variable that "key" names. It also reports whether that took an evaluation.
func indirect(store *eval.Store[string], variables map[string]string) (value string, evaluated bool) {
	ask := func(name string) eval.Digest { return eval.Of(variables[name]) }
	if found, ok := store.Find("indirect", ask); ok {
		return found.(string), false
	}
	name := variables["key"]
	reads := []eval.Read[string]{{Question: "key", Answer: ask("key")}, {Question: name, Answer: ask(name)}}
	store.Add("indirect", reads, variables[name])
	return variables[name], true
}

func TestAResultHoldsWhereItsReadsDo(t *testing.T) {
	var store eval.Store[string]
	for i, step := range []struct {
		key, a, b, want string
		evaluated       bool
	}{
		{"a", "1", "2", "1", true},
		{"a", "1", "unread", "1", false},
		{"a", "3", "2", "3", true},
		{"b", "1", "2", "2", true},
		{"b", "unread", "2", "2", false},
		{"a", "3", "unread", "3", false},
	} {
		got, evaluated := indirect(&store, map[string]string{"key": step.key, "a": step.a, "b": step.b})
		if got != step.want || evaluated != step.evaluated {
			t.Errorf("step %d gives %s, and evaluated is %v", i, got, evaluated)
		}
	}
}

func TestGoroutinesShareAStore(t *testing.T) {
	var (
		store   eval.Store[string]
		workers sync.WaitGroup
	)
	for range 4 {
		workers.Go(func() {
			for i := range 1000 {
				name := string(rune('a' + i%7))
				want := string(rune('A' + i%23))
				if got, _ := indirect(&store, map[string]string{"key": name, name: want}); got != want {
					t.Errorf("got %s, want %s", got, want)
				}
			}
		})
	}
	workers.Wait()
}

func TestDigestsTellOrderAndBordersApart(t *testing.T) {
	seen := map[eval.Digest]bool{}
	for _, texts := range [][]string{{}, {""}, {"", ""}, {"a", "b"}, {"b", "a"}, {"ab"}, {"a", "a"}, {"b", "b"}} {
		if seen[eval.OfTexts(texts)] {
			t.Errorf("%q has the digest of another list", texts)
		}
		seen[eval.OfTexts(texts)] = true
	}
}

func TestProvenanceIsTheUnionOfItsInputs(t *testing.T) {
	a := varfile.NewFile(source.New("a.yml", ""), "")
	b := varfile.NewFile(source.New("b.yml", ""), "")
	input := eval.FromFile(b)
	input.Private = true
	all := input
	all.Add(eval.FromFile(a))
	all.Add(eval.FromFile(b))
	if !all.Private || all.PerHost || !slices.Equal(all.Files(), []*varfile.File{a, b}) {
		t.Errorf("got %+v, from %d files", all, len(all.Files()))
	}
	if len(input.Files()) != 1 {
		t.Error("the input has changed")
	}
}
