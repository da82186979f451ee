package xref

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// An UnseenReader may read a variable, though the index holds no such read.
type UnseenReader struct {
	Kind ReaderKind
	// File is nil for Ansible itself, and for what lies wholly outside the project.
	File *varfile.File
	Line int
	// Why is a clause, such as "the role nginx was not found".
	Why string
}

// A ReaderKind says why a reader's reads are not in the index.
type ReaderKind int

// The kinds of reader.
const (
	AnsibleItself ReaderKind = iota + 1 // a connection, become or magic variable, or an option of a known plugin
	Plugin                              // a plugin of the project that has the name, or goes through all variables
	Absent                              // a role, playbook or file of tasks that is called, but is not there
	Encrypted                           // an encrypted file that Ansible evaluates
	Unparsed                            // a text that has the name, and does not parse or has other delimiters
	Unreached                           // a file that has the name in a tag, and that no playbook is seen to use
)

// unseenReaders holds what is known of them for all names.
type unseenReaders struct {
	mentions
	encrypted []UnseenReader
	// absentSteps holds the steps that call what is not there, and absentPlays the playbooks that are not.
	absentSteps []*plan.Step
	absentPlays []UnseenReader
}

// collectionPrefixes start the variables that well-known plugins outside ansible-core read.
var collectionPrefixes = []string{"mitogen_", "ara_playbook_", "sops_", "proxmox_vmid", "wsl_distribution", "wsl_user"}

// AnsibleReads reports whether Ansible, or a well-known plugin, may read a variable. All the variables that set an
// option of ansible-core's plugins, or one of its settings, start with ansible_ or _ansible_.
func AnsibleReads(name string) bool {
	return strings.HasPrefix(strings.TrimPrefix(name, "_"), "ansible_") || facts.IsMagic(name) ||
		strings.HasPrefix(name, "discovered_interpreter_") ||
		slices.ContainsFunc(collectionPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// UnseenReaders lists what may read a name that the project defines, beside [Index.AllReads] and [Index.Computed].
func (x *Index) UnseenReaders(name string) []UnseenReader {
	return slices.Collect(func(yield func(UnseenReader) bool) { x.NewCursor().EachUnseenReader(name, yield) })
}

// EachUnseenReader yields [Index.UnseenReaders], the cheapest to find first, until yield returns false.
func (c *Cursor) EachUnseenReader(name string, yield func(UnseenReader) bool) {
	x := c.index
	if AnsibleReads(name) && !yield(UnseenReader{Kind: AnsibleItself, Why: "Ansible or one of its plugins may read it"}) {
		return
	}
	unseen := x.unseen()
	readers := slices.Concat(unseen.encrypted, unseen.readersOf(name))
	if x.Levels[name].Any(OutlivesPlay) {
		readers = append(readers, unseen.absentPlays...)
	}
	for _, reader := range readers {
		if !yield(reader) {
			return
		}
	}
	var told []*ansible.Task
	for _, step := range unseen.absentSteps {
		if slices.Contains(told, step.Task) || !c.InReach(step, name) {
			continue
		}
		told = append(told, step.Task)
		if !yield(UnseenReader{Kind: Absent, File: step.Task.File, Line: step.Task.Node.Line, Why: step.Unread}) {
			return
		}
	}
}

// OutlivesPlay reports whether the variables of a level belong to a host, so that hostvars and later plays have them.
func OutlivesPlay(level vars.Level) bool {
	return level.OfInventory() ||
		slices.Contains([]vars.Level{vars.IncludeVars, vars.SetFact, vars.Register, vars.ExtraVars}, level)
}

// InReach reports whether a written definition of a name may be seen at a step, or by what the step calls.
func (c *Cursor) InReach(step *plan.Step, name string) bool {
	x := c.index
	if x.Levels[name].Has(vars.HostLine, vars.ExtraVars) {
		return true
	}
	if task := step.Task; task != nil &&
		(task.Vars.Get(name) != nil || task.Params.Get(name) != nil || task.Applied.Get(name) != nil) {
		return true
	}
	c.scratch = c.At(step, !x.Release.Has(release.RoleEntryVarsStay)).AppendCandidates(c.scratch[:0], name)
	return slices.ContainsFunc(c.scratch, func(found vars.Candidate) bool { return !found.Guess })
}

// callsAbsent leaves out the steps whose files are there but are not laid out, since those are indexed or searched.
func callsAbsent(step *plan.Step) bool {
	return step.Unread != "" && step.Task != nil && !strings.HasSuffix(step.Unread, " cannot be read") &&
		!strings.HasPrefix(step.Unread, "one computed include")
}

func (x *Index) findUnseen() *unseenReaders {
	unseen := &unseenReaders{mentions: x.findMentions()}
	for _, f := range x.Files() {
		if f.Vaulted() && x.Verbatim[f] != plan.OnlyText {
			reader := UnseenReader{Kind: Encrypted, File: f, Line: 1, Why: "the file is encrypted"}
			unseen.encrypted = append(unseen.encrypted, reader)
		}
	}
	for _, run := range x.Runs {
		for _, step := range run.Steps {
			if callsAbsent(step) {
				unseen.absentSteps = append(unseen.absentSteps, step)
			}
		}
	}
	for _, book := range x.Playbooks {
		for _, play := range book.Plays {
			if play.Import == nil || x.Imported(play) != nil {
				continue
			}
			why := "the playbook " + play.Import.Value + " was not found"
			reader := UnseenReader{Kind: Absent, File: book.File, Line: play.Import.Line, Why: why}
			unseen.absentPlays = append(unseen.absentPlays, reader)
			for _, v := range play.Vars.All() {
				unseen.byName[v.Name] = append(unseen.byName[v.Name], mention{Absent, book.File, 0, why})
			}
		}
	}
	return unseen
}
