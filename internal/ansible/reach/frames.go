package reach

import (
	"cmp"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A frame is a play, or a role as a play calls it. Most names find the same definitions at all of its steps, in every
// run, and are looked up once.
type frame struct {
	*walker
	at    *vars.Context
	table *table
	// inRun is like at, in the run that a view last needed it for.
	inRun *vars.Context
	// play is the frame outside any role, which answers for the names that the role leaves alone. It is nil for that
	// frame itself.
	play     *frame
	affected nameSet
	depth    int

	touched     map[*varfile.File]bool
	lastTouched *varfile.File
	inner       map[call]*frame
	hostvars    *frame
	templates   map[*site][]*varfile.File
	// entered says where each template need not be gone through again.
	entered map[*varfile.File]stepRange
}

type call struct {
	task *ansible.Task
	role *ansible.Role
}

// A table holds the answer for each name, by its number. The roles at one depth of a play share one, and each writes
// over the answers of the one before it: a map for each frame would take most of the time.
type table []answer

// tables is the room that a walker works in, and then leaves to the next.
type tables struct {
	byDepth []*table
	// latest holds the list that each name was last found to have, by its number.
	latest []*list
	// findings holds what each read last found, by its number.
	findings []finding
}

// The depths of the frames that are no roles.
const (
	hostvarsDepth = iota
	loadingDepth
	playDepth
)

// entry returns the place of a number in a list, which grows as needed.
func entry[List ~[]T, T any](list *List, number int) *T {
	if number >= len(*list) {
		*list = append(*list, make([]T, number+1-len(*list))...)
	}
	return &(*list)[number]
}

func (f *walker) newFrame(at *vars.Context, depth int) *frame {
	shared := entry(&f.byDepth, depth)
	if *shared == nil {
		*shared = new(make(table, len(f.names)))
	}
	return &frame{walker: f, at: at, inRun: at, table: *shared, depth: depth, touched: f.Touched[at.Step.Play.Play]}
}

func (s *frame) touch(f *varfile.File) {
	if f != s.lastTouched && s.touched != nil {
		s.touched[f] = true
		s.lastTouched = f
	}
}

func (f *walker) frameOf(play *plan.Play, use *plan.Use) *frame {
	if use == nil {
		if f.frames[play.Play] == nil {
			f.frames[play.Play] = f.newFrame(f.world(play.Run).Anywhere(play.End), playDepth)
		}
		return f.frames[play.Play]
	}
	outer := f.frameOf(play, use.Parent)
	key := call{use.Call.Task, use.Role}
	if s := outer.inner[key]; s != nil {
		return s
	}
	world := f.world(play.Run)
	inside := *use.Call
	inside.Parent = use.Call
	inside.Use = use
	inside.Task = nil
	s := f.newFrame(world.Anywhere(&inside), outer.depth+1)
	s.play = cmp.Or(outer.play, outer)
	s.affected = slices.Clone(f.ofAnyRole)
	for _, set := range world.RoleSets(use) {
		s.affected = s.affected.with(f.affected[set])
	}
	if outer.inner == nil {
		outer.inner = map[call]*frame{}
	}
	outer.inner[key] = s
	return s
}

// answering returns the frame that looks a name up for this one.
func (s *frame) answering(n *name) *frame {
	if s.play == nil || n.ofRole || s.affected.has(n) {
		return s
	}
	return s.play
}

// An answer is what a frame last found for a name.
type answer struct {
	owner *frame
	list  *list
	// holds says where a name that varies finds that list, and done where its values need not be gone through again.
	holds, done stepRange
}

// lookUp answers for a name that does not vary.
func (s *frame) lookUp(n *name) *answer {
	known := entry(s.table, n.number)
	if known.owner != s {
		*known = answer{owner: s, list: s.candidates(s.at, n)}
	}
	return known
}

func (f *walker) candidates(at *vars.Context, n *name) *list {
	if !n.varies { // no task loads it
		return f.allCandidates(at, n)
	}
	var earlier *vars.EarlierLoads
	f.scratch, earlier = at.Abridge(f.scratch[:0], n.text)
	if earlier != nil {
		return abridgedList(n, f.scratch, earlier)
	}
	return f.internScratch(n)
}

// allCandidates leaves no load out.
func (f *walker) allCandidates(at *vars.Context, n *name) *list {
	f.scratch = at.AppendCandidates(f.scratch[:0], n.text)
	return f.internScratch(n)
}

func (f *walker) internScratch(n *name) *list {
	latest := entry(&f.latest, n.number)
	*latest = f.lists.intern(n, f.scratch, *latest)
	return *latest
}
