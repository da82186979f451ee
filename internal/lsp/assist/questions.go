package assist

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/explain"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A question is what a hover asks the model.
type question struct {
	explain.Place
	// when says which steps were chosen, unless those are the ones at which the place is evaluated.
	when string
	// here is the definition under the cursor, if any.
	here *varfile.Var
}

func (a *ansibleFile) questionForRead(read *xref.Read) question {
	site := read.Site
	q := question{Place: explain.Place{Name: read.Name, Ref: read.Name}}
	q.InHostvars = read.Route == xref.Hostvars
	if read.Chain != nil {
		q.Ref = "{{= " + read.Node.Range().In(site.Text) + " }}"
	}
	if read.Naked() {
		a.askInNamespace(&q) // a file that is loaded into a namespace sees its own keys first
	}
	q.Doubts = a.doubtsAboutLocals(read)

	isLazy := site.Variable != "" && (site.Task == nil || site.Task.IsSet() && site.Keyword != "vars")
	if isLazy {
		a.chooseStepsForValue(&q, site.Variable, code(site.Variable))
		return q
	}
	q.Steps = a.index.StepsOfSite(site)
	q.when = whenBelow(site.Task, q.Steps)
	if site.Play != nil && slices.Contains(beforeHosts, ansible.ShortModule(site.Keyword)) {
		q.Doubts = append(q.Doubts, "Ansible works "+site.Keyword+" out for no host, so without the inventory's variables")
	}
	if len(q.Steps) == 0 {
		a.chooseStepsForFile(&q, func(*plan.Step) bool { return true })
		if site.Form == ansible.WholeFile && a.index.Kind(a.file) == ansible.TemplateFile {
			q.Doubts = append(q.Doubts, "no task is seen to render this template")
		}
	}
	return q
}

// beforeHosts are the keywords of a play that are worked out before it has hosts.
var beforeHosts = []string{"hosts", "name", "serial", "strategy", "import_playbook"}

// whenBelow words the steps of a block, an import or a role's entry, whose keywords each of its tasks works out again.
func whenBelow(task *ansible.Task, steps []*plan.Step) string {
	if task != nil && len(steps) > 0 && steps[0].Task != task {
		return "at the first task that this applies to"
	}
	return ""
}

func (a *ansibleFile) doubtsAboutLocals(read *xref.Read) []string {
	if read.MaybeLocal {
		return []string{"the template may have set it itself"}
	}
	for _, outer := range a.index.SitesLeadingTo(a.file) {
		if slices.Contains(xref.BoundIn(outer), read.Name) {
			return []string{outer.File.Path + ", which leads to this template, may set it"}
		}
	}
	return nil
}

func (a *ansibleFile) questionForDefinition(v *varfile.Var) question {
	q := question{Place: explain.Place{Name: v.Name, Ref: v.Name}, here: v}
	for _, task := range a.index.TasksIn(a.file) {
		if slices.ContainsFunc(task.Assignments(), func(set ansible.Assignment) bool { return set.Var == v }) {
			q.when = "just after this task"
			for _, step := range a.index.Steps[task] {
				q.Steps = append(q.Steps, step.Play.Run.Steps[step.Last+1])
			}
		}
		if slices.Contains(slices.Concat(task.Vars.All(), task.Params.All()), v) {
			q.Steps = a.index.StepsOfSite(&ansible.Site{File: a.file, Task: task})
			q.when = whenBelow(task, q.Steps)
		}
	}
	if len(q.Steps) == 0 {
		a.askInNamespace(&q)
		a.chooseStepsForValue(&q, v.Name, "it")
	}
	return q
}

// askInNamespace asks for the file's own key, if scoped source loads the file into a namespace.
func (a *ansibleFile) askInNamespace(q *question) {
	if a.index.Kind(a.file) != ansible.VarsFile || a.file.Vars().Get(q.Name) == nil {
		return
	}
	consider := func(load *plan.Load) {
		if load != nil && load.Namespace != "" && !load.Passed[q.Name] && slices.Contains(load.Files, a.file) {
			q.Ref = "{{= " + load.Namespace + "." + q.Name + " }}"
		}
	}
	for _, run := range a.index.Runs {
		for _, play := range run.Plays {
			for _, load := range play.Loads {
				consider(load)
			}
		}
		for _, step := range run.Steps {
			consider(step.Load)
		}
	}
}

// chooseStepsForValue finds the steps for a variable of the file. Its value has no place of its own, since Ansible works
// it out wherever it is needed.
func (a *ansibleFile) chooseStepsForValue(q *question, variable, called string) {
	cursor := a.index.NewCursor()
	inInventory := slices.ContainsFunc(a.index.InInventories(variable), a.isInFile)
	inReach := func(step *plan.Step) bool {
		return inInventory || slices.ContainsFunc(cursor.At(step, false).AppendCandidates(nil, variable), a.isInFile)
	}
	uses := map[*plan.Play][]*plan.Step{}
	for use := range a.index.UsesOf(variable) {
		uses[use.Step.Play] = append(uses[use.Step.Play], use.Step)
	}
	for _, run := range a.index.Runs {
		for _, play := range run.Plays {
			steps := uses[play]
			slices.SortFunc(steps, func(a, b *plan.Step) int { return a.Index - b.Index })
			steps = slices.Compact(steps)
			if first := slices.IndexFunc(steps, inReach); first >= 0 {
				q.Steps = append(q.Steps, steps[first])
			}
		}
	}
	switch {
	case len(q.Steps) > 0:
		q.when = "where each play first needs " + called
	case inInventory:
		a.chooseInventoryAlone(q)
	default:
		a.chooseStepsForFile(q, inReach)
	}
}

func (a *ansibleFile) isInFile(candidate vars.Candidate) bool { return candidate.File == a.file }

// chooseStepsForFile finds steps for a place that no task is seen to evaluate.
func (a *ansibleFile) chooseStepsForFile(q *question, fits func(*plan.Step) bool) {
	role := a.index.RoleOf(a.file)
	q.when = "at the end of each play"
	if role != nil {
		q.when = "at the first task of the role that sees it"
	}
	for _, run := range a.index.Runs {
		for _, play := range run.Plays {
			steps := run.Steps[play.Start.Index : play.End.Index+1]
			first := slices.IndexFunc(steps, func(step *plan.Step) bool {
				isNear := role == nil && step == play.End || step.Use != nil && step.Use.Role == role
				return isNear && fits(step)
			})
			if first >= 0 {
				q.Steps = append(q.Steps, steps[first])
			}
		}
	}
	if len(q.Steps) == 0 {
		a.chooseInventoryAlone(q)
	}
}

func (a *ansibleFile) chooseInventoryAlone(q *question) {
	q.when = "from the inventory alone"
	q.Steps = []*plan.Step{a.explainer.WithoutPlaybook()}
}
