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
	at     *vars.Context
	names  *secret.Names
	traces map[*vars.Trace]bool
	loops  map[*plan.Step]bool
}

func newLoopJudge(at *vars.Context, names *secret.Names) loopJudge {
	return loopJudge{at, names, map[*vars.Trace]bool{}, map[*plan.Step]bool{}}
}

// isSecretItem reports whether a trace is that of the variable of a loop over secrets.
func (j loopJudge) isSecretItem(t *vars.Trace) bool {
	return t.Winner != nil && t.Winner.Level == vars.LoopVar && t.Winner.Step != nil && j.inLoop(t.Winner.Step)
}

func (j loopJudge) inTrace(t *vars.Trace) bool {
	if j.traces[t] {
		return false
	}
	j.traces[t] = true
	return j.isSecretItem(t) || slices.ContainsFunc(t.Inputs, j.inTrace)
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
	at := j.at.At(step)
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
