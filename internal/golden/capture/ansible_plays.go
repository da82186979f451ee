package capture

import (
	"context"
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/progress"
)

// A storedRun is a run with those of its plays that have hosts.
type storedRun struct {
	*plan.Run
	plays []*storedPlay
	// world is the one in which the hosts were found, until a resolver takes it.
	world *vars.World
	// classes divides the hosts into those that nothing but their own names and variables tell apart.
	classes [][]int
	// unneeded holds what the run's values asked of [needs].
	unneeded sync.Map // of bool, by needQuestion
}

type needQuestion struct {
	scalar *yaml.Node
	// position is that of the play in its run.
	position int
}

type storedPlay struct {
	*plan.Play
	run *storedRun
	// position is its place in the run, and index that among the plays of the target.
	position, index int
	key             eval.Digest
	// original is the same play in an earlier run, which comes to it in the same state.
	original *storedPlay
	// tasks holds the steps whose effects are wanted.
	tasks []taskStep
}

// addRun adds the plays of a run to the target.
func (p *ansibleProject) addRun(target *store.Target, run *storedRun, world *vars.World) {
	for position, play := range world.Plays {
		named := p.playName(target, play)
		named.Hosts = target.SetOf(world.HostsOf(play))
		if !named.Hosts.Empty() {
			p.withHosts[play.Play] = true
			run.plays = append(run.plays, &storedPlay{Play: play, run: run, position: position, index: len(target.Plays)})
			target.Plays = append(target.Plays, named)
		}
	}
}

// classify finds the classes of a run, and the keys of its plays. Classes are part of a key, since they decide where a
// snapshot has placeholders.
func (run *storedRun) classify(target *store.Target, world *vars.World) {
	var everyone store.Set
	for _, play := range run.plays {
		everyone = everyone.Or(target.Plays[play.index].Hosts)
	}
	places := map[eval.Digest]int{}
	for host := range everyone.All() {
		class := world.HostClass(target.Hosts[host])
		if _, known := places[class]; !known {
			places[class] = len(run.classes)
			run.classes = append(run.classes, nil)
		}
		run.classes[places[class]] = append(run.classes[places[class]], host)
	}
	for _, play := range run.plays {
		play.key = world.History(play.Play)
		for _, hosts := range run.classes {
			if len(hosts) > fewHosts && target.Plays[play.index].Hosts.Has(hosts[0]) {
				play.key = play.key.Then(eval.Of(store.SetOf(hosts...).Key()))
			}
		}
	}
}

// resolveRuns fills a table, on all cores. A play that several runs come to in the same state is worked out once.
func (p *ansibleProject) resolveRuns(
	ctx context.Context,
	values *table,
	runs []*storedRun,
	worldOf func(*storedRun) *vars.World,
) {
	parallel.Each(runs, func(_ int, run *storedRun) { run.classify(values.Target, run.world) })
	findOriginals(runs)
	for _, run := range runs {
		if !slices.ContainsFunc(run.plays, isOriginal) {
			run.world = nil
		}
	}

	resolve := func(wanted func(*storedPlay) bool) {
		shares := sharesOf(runs, wanted)
		parallel.Each(shares, func(i int, part share) {
			progress.Stage(ctx, "resolving playbook %d of %d, with %s", i+1, len(shares), values.Name)
			var world *vars.World
			if part.number == 0 {
				world = part.run.world
				part.run.world = nil // it will hold much
			}
			if world == nil {
				world = worldOf(part.run)
			}
			p.newResolver(values, world, part).resolve(ctx)
		})
	}
	resolve(isOriginal)

	differing := map[*storedPlay]bool{}
	for _, run := range runs {
		for _, play := range run.plays {
			switch {
			case play.original == nil:
			case p.needsTheSame(play):
				values.repeat(play.original.index, play.index)
			default:
				differing[play] = true
			}
		}
	}
	resolve(func(play *storedPlay) bool { return differing[play] })
}

func isOriginal(play *storedPlay) bool { return play.original == nil }

func findOriginals(runs []*storedRun) {
	if !eval.Reuses() {
		return
	}
	first := map[eval.Digest]*storedPlay{}
	for _, run := range runs {
		for _, play := range run.plays {
			play.original = first[play.key]
			if play.original == nil {
				first[play.key] = play
			}
		}
	}
}

// recordNeeds makes a world note what it asks of [needs], which is all that later plays can change in an earlier one.
func (p *ansibleProject) recordNeeds(world *vars.World, asked *sync.Map) {
	world.Unneeded = func(scalar *yaml.Node, play *plan.Play) bool {
		q := needQuestion{scalar, slices.Index(world.Plays, play)}
		return cached(asked, q, func() bool { return p.needs.unneeded(scalar, play) })
	}
}

func (p *ansibleProject) needsTheSame(play *storedPlay) bool {
	for asked, unneeded := range play.original.run.unneeded.Range {
		q := asked.(needQuestion)
		if q.position <= play.position && p.needs.unneeded(q.scalar, play.run.Plays[q.position]) != unneeded.(bool) {
			return false
		}
	}
	return true
}
