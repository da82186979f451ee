package plan

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/keywords"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// maxSteps is the most steps that one run may have. Includes beyond it are not followed.
const maxSteps = 200_000

type builder struct {
	*Run
	*taskMemo
	play *Play
	// section ranks the part of the play that is being read, in the order in which Ansible loads them.
	section  int
	ranks    map[*Use]int
	uses     map[roleCall][]*Use
	handlers []*Use
	// alternatives holds the files that each computed include has been laid out with.
	alternatives map[*Step][]*varfile.File
	// spare holds steps that are not in use yet, since it is quicker to allocate many at once.
	spare []Step
}

// Of lays a playbook out.
func Of(project *ansible.Project, book *ansible.Playbook) *Run {
	return layOut(project, book, newTaskMemo())
}

func layOut(project *ansible.Project, book *ansible.Playbook, known *taskMemo) *Run {
	b := &builder{
		taskMemo:     known,
		Run:          &Run{Project: project, Book: book, Config: project.Config(book.Dir)},
		alternatives: map[*Step][]*varfile.File{},
	}
	b.defaulted = map[int][]ansible.Assignment{}
	b.playbook(book, nil)
	return b.Run
}

func (b *builder) report(f *varfile.File, at *yaml.Node, format string, args ...any) string {
	err := f.ErrorAt(at, fmt.Sprintf(format, args...))
	b.Project.Report(err)
	return err.Message
}

func (b *builder) overflow(f *varfile.File, at *yaml.Node) string {
	if b.overflowed == nil {
		b.overflowed = f.ErrorAt(
			at,
			fmt.Sprintf("the run has more than %d steps, so what this includes is not followed", maxSteps),
		)
		b.Project.Report(b.overflowed)
	}
	return b.overflowed.Message
}

func (b *builder) playbook(book *ansible.Playbook, imports []*ansible.Play) {
	for _, play := range book.Plays {
		if play.Import == nil {
			b.addPlay(&Play{Play: play, Run: b.Run, Imports: imports})
			continue
		}
		imported := b.Project.Imported(play)
		within := append([]*ansible.Play{play}, imports...)
		switch {
		case imported == nil:
			b.report(book.File, play.Import, "the playbook %s was not found", play.Import.Value)
		case slices.ContainsFunc(within, func(outer *ansible.Play) bool { return outer.Book == imported }):
			b.report(book.File, play.Import, "%s imports itself", imported.File.Path)
		case len(b.Steps) > maxSteps:
			b.overflow(book.File, play.Import)
		default:
			b.playbook(imported, within)
		}
	}
}

const (
	rolesSection = iota + 1
	handlersSection
	preTasksSection
	postTasksSection
	tasksSection
)

func (b *builder) addPlay(play *Play) {
	b.play = play
	for _, entry := range play.Imports {
		if len(entry.Vars.All()) > 0 || source.Get(entry.Node, "when") != nil {
			play.GivingImports = append(play.GivingImports, entry)
		}
	}
	play.folders = b.chains.add(play.Book.Dir, nil)
	b.ranks = map[*Use]int{}
	b.uses = map[roleCall][]*Use{}
	b.handlers = nil
	b.Plays = append(b.Plays, play)
	play.Start = b.add(Step{})
	b.doubtUnknownKeys(play.Start, play.Node, keywords.Play)
	b.playLoads()
	var flushes []int
	for _, section := range []struct {
		rank  int
		tasks []*ansible.Task
	}{{preTasksSection, play.PreTasks}, {rolesSection, play.Play.Roles}, {tasksSection, play.Tasks}, {postTasksSection, play.PostTasks}} {
		b.section = section.rank
		b.tasks(section.tasks, Step{})
		if section.rank != rolesSection {
			flushes = append(flushes, len(b.Steps))
		}
	}
	play.FirstHandler = len(b.Steps)
	b.section = handlersSection
	b.roleHandlers()
	b.tasks(play.Handlers, Step{Handler: true})
	b.scheduleHandlers(play.FirstHandler, flushes)
	play.End = b.add(Step{})
	slices.SortStableFunc(play.Roles, func(x, y *Use) int { return cmp.Compare(b.ranks[x], b.ranks[y]) })
}

func (b *builder) add(step Step) *Step {
	step.Play = b.play
	step.Index = len(b.Steps)
	step.Last = step.Index
	step.Earliest = step.Index
	step.Latest = step.Index
	if len(b.spare) == 0 {
		b.spare = make([]Step, min(8+len(b.Steps)/4, 128))
	}
	added := &b.spare[0]
	*added, b.spare, b.Steps = step, b.spare[1:], append(b.Steps, added)
	return added
}
