package vars

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/lang/render"
)

// Results holds what has been evaluated. The worlds of one project may share it, on any goroutines.
type Results struct {
	store      eval.Store[question]
	compiled   render.Compiled
	spellings  spellings
	classes    sync.Map // of eval.Digest, by hostInInventory
	blueprints sync.Map // of *jinja.Blueprint, by *yaml.Node
	worlds     atomic.Int64
}

// Size counts the answers and results that are kept.
func (r *Results) Size() int { return r.store.Size() }

// Share makes the world store its results, and use those of the others. Its inventory must outlive the results, which
// know definitions by their addresses.
func (w *World) Share(results *Results) {
	w.results = results
	w.number = results.worlds.Add(1)
	w.spellings = &results.spellings
	w.renderer.Compiled = &results.compiled
}

// resultKey is what was evaluated, with the settings of the world that hold for all its steps.
type resultKey[K comparable] struct {
	what     K
	settings eval.Digest
}

type stored[T any] struct {
	value   T
	private bool
}

// Remember returns what evaluate returns. It does not call it if a result is stored under the key whose questions get
// the same answers here, for whichever host, step or playbook that was.
//
// So evaluate may depend only on the key, on the project's files, and on what it asks of the context: its candidates,
// variables and templates, and [Context.Place]. Nobody may change what it returns, and that must hold no lazy value.
func Remember[K comparable, T any](c *Context, key K, evaluate func() T) T {
	w := c.world
	if !w.records() || c.abstract() {
		w.provenance.PerClass = true
		return evaluate()
	}
	fullKey := resultKey[K]{key, w.settings()}
	start := len(w.asked)
	result, ok := w.results.store.Find(fullKey, func(q question) eval.Digest {
		return c.subject(q).askAgain(q.about).digest()
	})
	if ok {
		found := result.(stored[T])
		w.notePrivate(found.private)
		w.noteAnswers(w.asked[start:])
		if w.listeners == 0 {
			w.forgetAsked(start)
		}
		return found.value
	}
	w.forgetAsked(start)

	var provenance eval.Provenance
	value := func() T {
		w.listeners++
		defer func() { w.listeners-- }()
		defer w.track(&provenance)()
		return evaluate()
	}()
	answers := w.askedSince(start)
	if reads, portable := c.readsOf(answers); portable && w.budget <= maxEvaluations {
		w.results.store.Add(fullKey, reads, stored[T]{value, provenance.Private})
		w.noteAnswers(answers)
	} else {
		w.provenance.PerClass = true
	}
	return value
}

func (w *World) records() bool { return w.results != nil && eval.Reuses() }

func (w *World) settings() eval.Digest {
	if w.settingsDigest == 0 {
		w.settingsDigest = eval.Of(fmt.Sprint(w.Config, w.Release, w.ForSnapshot, w.Namespaces()))
	}
	return w.settingsDigest
}

// noteAnswers gives the evaluation that is under way the provenance of some answers. Privacy is left out: it is stored
// with the result, and an answer may hold more than the evaluation looked at.
func (w *World) noteAnswers(answers []*answer) {
	for _, a := range answers {
		provenance := a.provenance
		provenance.Private = false
		provenance.PerHost = provenance.PerHost && !a.inHostvars() // a question named that host
		w.provenance.Add(provenance)
	}
}

// subject returns the context that a stored question is put to.
func (c *Context) subject(q question) *Context {
	if q.host == "" {
		return c
	}
	return c.world.context(contextKey{Host: q.host, Step: c.Step, hostvars: true})
}

// readsOf words some answers so that they can be asked for anywhere. It fails for one from another step.
func (c *Context) readsOf(answers []*answer) (reads []eval.Read[question], ok bool) {
	reads = make([]eval.Read[question], len(answers))
	for i, a := range answers {
		reads[i].Question.about = a.topic
		switch {
		case a.context == c:
		case a.context.hostvars && a.context.Step == c.Step:
			reads[i].Question.host = a.context.Host
		default:
			return nil, false
		}
		reads[i].Answer = a.digest()
	}
	return reads, true
}

// ask records that the evaluation under way depends on something about the context.
func (c *Context) ask(about topic) *answer {
	if !c.world.records() || c.abstract() {
		return nil
	}
	var a *answer
	if about.kind == strongestDefinitions {
		a = answerIn(&c.strongest, about.name, c, about)
	} else {
		a = answerIn(&c.answers, about, c, about)
	}
	c.world.asked = append(c.world.asked, a)
	return a
}

// askAgain is [Context.ask] for a stored question. If no evaluation is to keep the record of it, a shared answer will
// do, and the context needs none of its own.
func (c *Context) askAgain(about topic) *answer {
	if c.world.listeners == 0 {
		if shared := c.sharedAnswer(about); shared != nil {
			c.world.asked = append(c.world.asked, shared)
			return shared
		}
	}
	return c.ask(about)
}

func answerIn[K comparable](known *map[K]*answer, key K, c *Context, about topic) *answer {
	a := (*known)[key]
	if a == nil {
		if *known == nil {
			*known = map[K]*answer{}
		}
		a = &answer{context: c, topic: about}
		(*known)[key] = a
	}
	return a
}

// askedSince returns what has been asked since the record had some length, each question once.
func (w *World) askedSince(start int) []*answer {
	if start == len(w.asked) {
		return nil
	}
	w.sweep++
	kept := w.asked[:start]
	for _, a := range w.asked[start:] {
		if a.sweep != w.sweep {
			a.sweep = w.sweep
			kept = append(kept, a)
		}
	}
	clear(w.asked[len(kept):])
	w.asked = kept
	return slices.Clone(kept[start:])
}

// forgetAsked drops the questions that went into an answer, since that answer stands for them.
func (w *World) forgetAsked(start int) {
	if len(w.asked) > start {
		clear(w.asked[start:]) // or their contexts would never be freed
		w.asked = w.asked[:start]
	}
}
