package vars

import (
	"errors"
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/render"
)

// These bound the work of one answer.
const (
	maxDepth       = 300
	maxEvaluations = 2_000_000
)

// A Trace is a value with how it came about.
type Trace struct {
	Name string
	// Winner is the likeliest definition of Name, or nil.
	Winner *Candidate
	Value  any
	// Err is a [render.Unknown] if only a run can give the value, and otherwise what Ansible would fail with.
	Err error
	// Doubts says why the value may be another.
	Doubts []string
	Inputs []*Trace
	// Provenance covers the hosts and groups of an inventory too. If it is private, so are Err and Doubts.
	eval.Provenance

	// asked holds the questions that went into a variable, for the evaluations that use it again.
	asked        []*answer
	inputsDigest eval.Digest
	// byMember is set for a loop's item that is a mapping, each of whose members gives a new copy when it is read.
	byMember bool
}

// Certain reports whether there is a value and nothing puts it in doubt.
func (t *Trace) Certain() bool { return t.Err == nil && len(t.Doubts) == 0 }

// Unknown reports whether only a run can give the value.
func (t *Trace) Unknown() bool {
	_, ok := errors.AsType[render.Unknown](t.Err)
	return ok
}

func (t *Trace) doubt(reason string) {
	if reason != "" && !slices.Contains(t.Doubts, reason) {
		t.Doubts = append(t.Doubts, reason)
	}
}

func (t *Trace) reads(name string) bool {
	return slices.ContainsFunc(t.Inputs, func(input *Trace) bool { return input.Name == name })
}

func unknown(format string, args ...any) any {
	render.GiveUp(format, args...)
	return nil
}

// mustBe fails the evaluation unless a value has the type T.
func mustBe[T any](value any) T {
	typed, ok := value.(T)
	if !ok {
		panic(errors.New("a value has the wrong type"))
	}
	return typed
}

// trace runs an evaluation, and collects what it reads and doubts.
func (w *World) trace(name string, evaluate func() any) *Trace {
	outer := w.tracing
	depth := w.depth
	t := &Trace{Name: name}
	w.tracing = t
	defer w.track(&t.Provenance)()
	t.Err = jinja.Catch(func() { t.Value = evaluate() })
	w.tracing = outer
	w.depth = depth
	return t
}

// use makes a result an input of the evaluation that is under way, and returns its value.
func (w *World) use(t *Trace) any {
	if t.Name != "" && !w.tracing.reads(t.Name) {
		w.tracing.Inputs = append(w.tracing.Inputs, t)
	}
	return w.adopt(t)
}

// adopt gives the evaluation that is under way the doubts and the result of another.
func (w *World) adopt(t *Trace) any {
	w.provenance.Add(t.Provenance)
	for _, reason := range t.Doubts {
		w.tracing.doubt(reason)
	}
	if t.Err != nil {
		panic(t.Err)
	}
	return t.Value
}

// spend counts one evaluation. The caller must call the function that it returns when that is done.
func (w *World) spend(what string) func() {
	w.budget++
	if w.budget > maxEvaluations {
		unknown("the answer needs more than %d evaluations", maxEvaluations)
	}
	w.depth++
	if w.depth > maxDepth {
		panic(fmt.Errorf("%s refers to itself, or is nested past the limit of %d", what, maxDepth))
	}
	return func() { w.depth-- }
}
