package capture

import (
	"context"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// fewHosts is the most hosts of a class whose values are stored as they are, and not with placeholders.
const fewHosts = 4

// A resolver works out one share of a run, on one goroutine. It asks one host for all of its class, and the others
// only what turned out to depend on the host.
type resolver struct {
	*ansibleProject
	*texts
	share     share
	values    *table
	world     *vars.World
	reads     map[*varfile.File]map[*ansible.Task][]scoped.Reference
	tainted   map[*vars.Trace]bool
	lastAtEnd lastAtEnd
}

// An askedPlay is a play with the questions that are the same for all its hosts.
type askedPlay struct {
	*storedPlay
	inner []*question
	// ends holds the steps without a task at which questions are asked.
	ends map[*plan.Step]bool
	// settled holds the variables, by name and suffix, whose answers have been found to hold for all its hosts.
	settled map[questionKey]bool
}

// A playQuestion is a question with the index of its play.
type playQuestion struct {
	question
	play int
}

func (p *ansibleProject) newResolver(values *table, world *vars.World, part share) *resolver {
	return &resolver{
		ansibleProject: p,
		texts:          p.textsFor(world),
		share:          part,
		values:         values,
		world:          world,
		reads:          map[*varfile.File]map[*ansible.Task][]scoped.Reference{},
		tainted:        map[*vars.Trace]bool{},
	}
}

// resolve adds the values of the share to the table. It stops early if ctx is cancelled.
func (r *resolver) resolve(ctx context.Context) {
	asked := make([]askedPlay, len(r.share.plays))
	for i, play := range r.share.plays {
		asked[i] = askedPlay{play, r.innerQuestions(play.Play), map[*plan.Step]bool{play.End: true}, map[questionKey]bool{}}
		for _, q := range asked[i].inner {
			for _, step := range q.elsewhere {
				if step.Task == nil {
					asked[i].ends[step] = true
				}
			}
		}
	}
	for _, hosts := range r.share.run.classes {
		r.askClass(ctx, hosts, asked)
	}
}

func (r *resolver) askClass(ctx context.Context, hosts []int, plays []askedPlay) {
	first := r.values.Hosts[hosts[0]]
	var perHost []playQuestion
	for _, play := range plays {
		if ctx.Err() != nil {
			return
		}
		if !r.values.Plays[play.index].Hosts.Has(hosts[0]) {
			continue
		}
		hasOtherClasses := r.values.Plays[play.index].Hosts.Len() > len(hosts)
		var shared, common []*answered
		for q := range r.questions(first, play) {
			var answer *answered
			provenance := r.world.Track(func() { answer = r.answer(first, q) })
			switch {
			case q.name != "" && q.chain == nil && !provenance.PerClass:
				if hasOtherClasses {
					play.settled[q.key()] = true
				}
				common = append(common, answer)
			case len(hosts) > 1 && (provenance.PerHost || !eval.Reuses()):
				perHost = append(perHost, playQuestion{q, play.index})
			default:
				shared = append(shared, answer)
			}
		}
		r.values.cover(play.index, r.values.Plays[play.index].Hosts, common...)
		r.values.cover(play.index, store.SetOf(hosts...), shared...)
		for step := range play.ends {
			r.world.ForgetAt(first, step)
		}
		clear(r.tainted)
	}
	r.forget(first)
	r.askEach(ctx, hosts, perHost)
}

func (r *resolver) forget(host string) {
	r.world.Forget(host)
	clear(r.tainted)
}

// askEach answers some questions host by host.
func (r *resolver) askEach(ctx context.Context, hosts []int, questions []playQuestion) {
	if len(questions) == 0 {
		return
	}
	answers := make([][]*answered, len(questions))
	own := make([][]ownValue, len(hosts))
	for i, host := range hosts {
		if ctx.Err() != nil {
			return
		}
		name := r.values.Hosts[host]
		r.world.Track(func() {
			for j, q := range questions {
				answers[j] = append(answers[j], r.answer(name, q.question))
			}
		})
		if len(hosts) > fewHosts {
			own[i] = r.ownValues(name)
		}
		r.forget(name)
	}
	for j, q := range questions {
		for answer, members := range r.grouped(hosts, answers[j], own) {
			r.values.cover(q.play, store.SetOf(members...), answer)
		}
	}
}

// grouped puts the hosts with the same answer together. A text that one host alone has is first given placeholders for
// what is that host's own.
func (r *resolver) grouped(hosts []int, answers []*answered, own [][]ownValue) map[*answered][]int {
	holders := map[store.Cell]int{}
	if len(hosts) > fewHosts {
		for _, answer := range answers {
			for _, cell := range answer.cells {
				holders[cell]++
			}
		}
	}
	members := map[*answered][]int{}
	for i, answer := range answers {
		if slices.ContainsFunc(answer.cells, func(cell store.Cell) bool { return holders[cell] == 1 }) {
			cells := slices.Clone(answer.cells)
			for j, cell := range cells {
				if holders[cell] == 1 {
					cells[j] = r.withPlaceholders(cell, hosts[i], own[i])
				}
			}
			answer = r.values.intern(cells)
		}
		members[answer] = append(members[answer], hosts[i])
	}
	return members
}
