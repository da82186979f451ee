package explain

import (
	"context"
	"slices"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/secret"
)

// These bound the work of one [Explainer.Ask]. What they leave out is counted in the result, or is a doubt.
const (
	// The plays share maxSteps, but each may have leastStepsOfPlay.
	maxSteps         = 64
	leastStepsOfPlay = 8
	maxHostsOfClass  = 50
)

// An Explainer answers many questions about one state of a project, for all its inventories, and masks every secret.
// It is safe for concurrent use.
type Explainer struct {
	index       *xref.Index
	secrets     func() *secret.Names
	inventories func() []*namedInventory
	noPlaybook  func() *plan.Run
	results     vars.Results

	mu     sync.Mutex
	worlds map[worldKey]*sharedWorld
}

type namedInventory struct {
	*inventory.Inventory
	name string
}

type worldKey struct {
	run   *plan.Run
	hosts *namedInventory
}

// A sharedWorld is a world that one question at a time may use.
type sharedWorld struct {
	mu sync.Mutex
	*vars.World
	classes map[string]eval.Digest
}

// NewExplainer returns an explainer that has worked nothing out yet.
func NewExplainer(index *xref.Index) *Explainer {
	e := &Explainer{index: index, worlds: map[worldKey]*sharedWorld{}}
	e.secrets = sync.OnceValue(func() *secret.Names {
		return secret.NewNames(index.Settings.Golden.Mask).With(secret.NoLog(index))
	})
	e.inventories = sync.OnceValue(e.loadInventories)
	e.noPlaybook = sync.OnceValue(func() *plan.Run { return plan.Of(index.Project, index.PlaybookFor(nil, nil)) })
	return e
}

// loadInventories leaves out those without hosts, unless none has any.
func (e *Explainer) loadInventories() []*namedInventory {
	var all []*namedInventory
	last := &namedInventory{Inventory: e.index.LoadInventory(nil)}
	for _, sources := range e.index.InventoryChoices() {
		last = &namedInventory{e.index.LoadInventory(sources), e.index.Loader.Show(sources[0])}
		if len(last.Hosts())+len(last.Dynamic) > 0 {
			all = append(all, last)
		}
	}
	if len(all) == 0 {
		return []*namedInventory{last}
	}
	return all
}

// WithoutPlaybook returns a step at which hosts have only what their inventory gives them.
func (e *Explainer) WithoutPlaybook() *plan.Step {
	steps := e.noPlaybook().Steps
	return steps[len(steps)-1]
}

// inWorld does some work while nothing else uses a world.
func (e *Explainer) inWorld(key worldKey, work func(*sharedWorld)) {
	e.mu.Lock()
	world := e.worlds[key]
	if world == nil {
		world = &sharedWorld{classes: map[string]eval.Digest{}}
		e.worlds[key] = world
	}
	e.mu.Unlock()

	world.mu.Lock()
	defer world.mu.Unlock()
	if world.World == nil {
		world.World = vars.NewWorld(key.run, key.hosts.Inventory)
		world.Share(&e.results)
	}
	work(world)
}

func (w *sharedWorld) classOf(host string) eval.Digest {
	class, known := w.classes[host]
	if !known {
		class = w.HostClass(host)
		w.classes[host] = class
	}
	return class
}

// Prepare works out what the first question would otherwise wait for, until the context ends.
func (e *Explainer) Prepare(ctx context.Context) {
	e.secrets()
	for _, run := range e.index.Runs {
		for _, hosts := range e.inventories() {
			if ctx.Err() != nil {
				return
			}
			e.inWorld(worldKey{run, hosts}, func(world *sharedWorld) {
				for _, play := range run.Plays {
					for _, host := range world.HostsOf(play) {
						world.classOf(host)
					}
				}
			})
		}
	}
}

// A Place asks for a variable at some steps, which may be of several plays and playbooks.
type Place struct {
	// Ref is Name, or an expr tag that reads it from some scopes.
	Name, Ref string
	Steps     []*plan.Step
	// InHostvars asks what hostvars has for every host, be that in the play or not.
	InHostvars bool
	// Doubts holds what the caller knows that may give another value.
	Doubts []string

	// timesInPlay is the most steps of one play that are asked.
	timesInPlay int
}

// A hostAnswer is the answer of one host in one play. A nil answer stands for a host that was not asked.
type hostAnswer struct {
	*Answer
	host string
	play *plan.Play
}

// Ask answers for each inventory, each play of the steps, and each host of that play.
func (e *Explainer) Ask(ctx context.Context, place Place) (*Overview, error) {
	place.timesInPlay = timesInPlay(place.Steps)
	var keys []worldKey
	for _, hosts := range e.inventories() {
		for _, step := range place.Steps {
			if key := (worldKey{step.Play.Run, hosts}); !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	answers := make([][]hostAnswer, len(keys))
	errs := make([]error, len(keys))
	parallel.Each(keys, func(i int, key worldKey) {
		e.inWorld(key, func(world *sharedWorld) { answers[i], errs[i] = e.askWorld(ctx, world, place) })
	})
	overview := newOverviewBuilder(e.inventories())
	for i, key := range keys {
		if errs[i] != nil {
			return nil, errs[i]
		}
		for _, answer := range answers[i] {
			overview.add(key.hosts, answer)
		}
	}
	return overview.finish(), nil
}

func timesInPlay(steps []*plan.Step) int {
	plays := map[*plan.Play]bool{}
	for _, step := range steps {
		plays[step.Play] = true
	}
	return max(leastStepsOfPlay, maxSteps/max(1, len(plays)))
}

func (e *Explainer) askWorld(ctx context.Context, world *sharedWorld, place Place) ([]hostAnswer, error) {
	var all []hostAnswer
	for _, play := range world.Plays {
		inPlay := place
		inPlay.Steps = slices.DeleteFunc(slices.Clone(place.Steps), func(step *plan.Step) bool { return step.Play != play })
		if len(inPlay.Steps) == 0 {
			continue
		}
		answers, err := e.askPlay(ctx, world, inPlay)
		if err != nil {
			return nil, err
		}
		all = append(all, answers...)
	}
	return all, nil
}

// A classAnswer is what the last host of a class has answered.
type classAnswer struct {
	answers []*Answer
	perHost bool
	asked   int
}

// askPlay asks one host of each class, and the others only where the answer has read something of the host's own.
func (e *Explainer) askPlay(ctx context.Context, world *sharedWorld, place Place) ([]hostAnswer, error) {
	play := place.Steps[0].Play
	if err := world.Overrun(play); err != nil {
		return nil, err
	}
	hosts := world.HostsOf(play)
	switch known := world.Hosts(place.Steps[0]); {
	case len(known) == 0 && len(hosts) == 0:
		hosts = []string{"localhost"}
	case len(known) > 0 && place.InHostvars:
		hosts = known
	}
	var all []hostAnswer
	byClass := map[eval.Digest]classAnswer{}
	for _, host := range hosts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		class := byClass[world.classOf(host)]
		if class.asked == maxHostsOfClass {
			all = append(all, hostAnswer{host: host})
			continue
		}
		if class.asked == 0 || class.perHost || !eval.Reuses() {
			var err error
			class.perHost = world.Track(func() { class.answers, err = e.askHost(world.World, host, place) }).PerHost
			if err != nil {
				return nil, err
			}
			class.asked++
			byClass[world.classOf(host)] = class
		}
		for _, answer := range class.answers {
			all = append(all, hostAnswer{answer, host, play})
		}
	}
	return all, nil
}
