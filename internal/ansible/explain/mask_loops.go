package explain

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/source"
)

// plainLoops are the kinds of loop whose items are made of the loop's own value, or are names of files.
var plainLoops = append(
	strings.Fields("items list dict nested together subelements flattened indexed_items sequence fileglob first_found"),
	"",
)

// A loopJudge finds the values that are built from the item of a loop over secrets. Outside a round of that loop, the
// trace of an item does not say what it was made from.
type loopJudge struct {
	world  *vars.World
	host   string
	names  *secret.Names
	traces map[*vars.Trace]bool
	loops  map[*plan.Step]bool
}

func readsSecretItem(world *vars.World, answer *Answer, names *secret.Names) bool {
	judge := loopJudge{world, answer.at.Host, names, map[*vars.Trace]bool{}, map[*plan.Step]bool{}}
	return judge.inTrace(answer.trace)
}

func (j loopJudge) inTrace(t *vars.Trace) bool {
	if j.traces[t] {
		return false
	}
	j.traces[t] = true
	if t.Winner != nil && t.Winner.Level == vars.LoopVar && t.Winner.Step != nil && j.inLoop(t.Winner.Step) {
		return true
	}
	return slices.ContainsFunc(t.Inputs, j.inTrace)
}

func (j loopJudge) inLoop(step *plan.Step) bool {
	kind, over := step.Task.Loop()
	if j.loops[step] || over == nil {
		return false
	}
	j.loops[step] = true
	if !slices.Contains(plainLoops, kind) || step.Task.File.Private() {
		return true
	}
	at := j.world.At(j.host, step)
	for _, scalar := range source.Scalars(over) {
		if !ansible.Templated(scalar.Value) {
			continue
		}
		if printed := at.RenderText(scalar.Value, j.names); printed.Masked() != printed.Text() {
			return true
		}
	}
	return j.inTrace(at.Value(over))
}
