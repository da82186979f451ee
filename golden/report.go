package golden

import (
	"github.com/varmigrate/varmigrate/internal/golden/capture"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/rewrite"
)

// A Report is what a change does. Its paths are from the working directory, and no masked or private value is in it.
type Report struct {
	// Base is the revision that was compared with, if any.
	Base   string        `json:"base,omitempty"`
	Files  []FileChange  `json:"files"`
	Tasks  []TaskChange  `json:"tasks"`
	Values []ValueChange `json:"values"`
	// Unknown holds the values that cannot be known, and may have changed.
	Unknown          []UnknownChange    `json:"unknown"`
	Hosts            []HostsChange      `json:"hosts"`
	Expressions      []ExpressionChange `json:"expressions"`
	NewFindings      []Finding          `json:"new_findings"`
	ResolvedFindings []Finding          `json:"resolved_findings"`
	// NotCompared holds the changed files that a run reads, and whose effect is not known.
	NotCompared []NotCompared `json:"not_compared"`
	// Compared counts the distinct values that are certain, and NotKnown the variables that are not. With a Base, only
	// those count that the change can reach.
	Compared int `json:"compared"`
	NotKnown int `json:"not_known"`
	// Respelt counts the expressions that are written another way, and mean the same.
	Respelt int `json:"respelt"`

	// Missing, Outdated and Stale hold the snapshots that [Update] would add, write again and remove.
	Missing  []string `json:"missing"`
	Outdated []string `json:"outdated"`
	Stale    []string `json:"stale"`
	// Format1 is set if some snapshots have format 1, so that their files and tasks could not be compared.
	Format1 bool `json:"format_1,omitempty"`
	// NoSnapshots is set if there was nothing to compare with.
	NoSnapshots bool `json:"no_snapshots,omitempty"`

	// Errors holds the files that could not be read, and Notes what was assumed.
	Errors []rewrite.FileError `json:"errors,omitempty"`
	Notes  []string            `json:"notes,omitempty"`
}

// A Where is a part of an inventory, of a hiera.yaml or of a manifest, which is the Target.
type Where struct {
	Target string `json:"target"`
	// Hosts holds hosts or facts files.
	Hosts []string `json:"hosts,omitempty"`
	// Plays is empty unless there are others in which those hosts keep the old value.
	Plays []string `json:"plays,omitempty"`
}

// The words in [FileChange.Status].
const (
	FileChanged = "changed"
	FileAdded   = "added"
	FileRemoved = "removed"
)

// A FileChange is a file that a run would write with another text, or only before or after the change.
type FileChange struct {
	Dest string `json:"dest"`
	// Source is the template or the copied file, or else the file of the task that holds the text.
	Source string `json:"source"`
	Status string `json:"status"`
	// Diff holds the hunks of a unified diff, without the two lines that name the file. A part that is masked or
	// unknown is marked in place. Where the hosts differ in the lines around a change, those of the first are shown.
	Diff string `json:"diff"`
	// Certain is false if only a run can tell the whole text, or whether it is written.
	Certain bool `json:"certain"`
	Where
}

// The words in [TaskChange.Argument] that name no argument.
const (
	// TaskRuns has "yes", "no", "(no such task)", or "if" and the condition that only a run can decide.
	TaskRuns = "(runs)"
	// TaskModule has the names of the modules.
	TaskModule = "(module)"
	// TaskOrder has "before" or "after", and the name of a task that it has changed places with.
	TaskOrder = "(order)"
	// TaskRounds has the number of rounds of its loop.
	TaskRounds = "(rounds)"
)

// A TaskChange is one thing that a task or handler does differently.
type TaskChange struct {
	// Name is the task's, or else its module. A task that is gone has no Line, and its File may be a folder.
	Name    string `json:"name"`
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Handler bool   `json:"handler,omitempty"`
	// Argument is one of the module's, a keyword in brackets such as (become), or one of the words such as [TaskRuns].
	Argument string `json:"argument"`
	// Before and After are as in a [ValueChange]. For a loop whose rounds differ they list the value of each round.
	Before string `json:"before"`
	After  string `json:"after"`
	Where
}

// A NotCompared is a changed file, with why nothing can be said about what the change does.
type NotCompared struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// A ValueChange is a variable, or a key in one, that has another value.
type ValueChange struct {
	Name string `json:"name"`
	// Before and After are JSON, or words in brackets such as (not set), (unknown), (masked) and (private).
	Before string `json:"before"`
	After  string `json:"after"`
	// Certain is false if only a run can tell whether the hosts get these values.
	Certain bool `json:"certain"`
	// File holds the definition that wins, or that won if there is none now.
	File string `json:"file"`
	Where
}

// An UnknownChange is a value that only a run can give.
type UnknownChange struct {
	Name string `json:"name"`
	// Inputs holds those that changed, or may have.
	Inputs []string `json:"inputs"`
	File   string   `json:"file"`
	Where
}

// A HostsChange says that some plays, or else a whole target, gain and lose hosts. Their values there have nothing to
// be compared with.
type HostsChange struct {
	Target  string   `json:"target"`
	Plays   []string `json:"plays,omitempty"`
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
}

// An ExpressionChange holds the texts that the author wrote. Before is empty for a new expression, and After for one
// that is gone. A snapshot of format 1 gives Before in expr.
type ExpressionChange struct {
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
	// Label names the task, step or variable, and the key.
	Label  string `json:"label"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// A Finding is one of lint's. One that is resolved has only its rule, its file or folder, and its subject.
type Finding struct {
	Rule     string `json:"rule"`
	Severity string `json:"severity,omitempty"`
	File     string `json:"file"`
	Line     int    `json:"line,omitempty"`
	Subject  string `json:"subject"`
	Message  string `json:"message,omitempty"`
}

func newReport(now *capture.Result) *Report {
	return &Report{
		Files:            []FileChange{},
		Tasks:            []TaskChange{},
		NotCompared:      []NotCompared{},
		Values:           []ValueChange{},
		Unknown:          []UnknownChange{},
		Hosts:            []HostsChange{},
		Expressions:      []ExpressionChange{},
		NewFindings:      []Finding{},
		ResolvedFindings: []Finding{},
		Missing:          []string{},
		Outdated:         []string{},
		Stale:            []string{},
		Errors:           now.Errors,
		Notes:            now.Notes,
	}
}

// Differs reports whether anything changed, or any snapshot needs an update.
func (r *Report) Differs() bool {
	effects := len(r.Files) + len(r.Tasks) + len(r.Values) + len(r.Unknown) + len(r.Hosts)
	source := len(r.Expressions) + len(r.NewFindings) + len(r.NotCompared)
	if r.Respelt == 0 { // a migration may resolve a finding about a definition, and still mean the same
		source += len(r.ResolvedFindings)
	}
	snapshots := len(r.Missing) + len(r.Outdated) + len(r.Stale)
	return effects+source+snapshots > 0
}

func (r *Report) compare(before, now *store.State, show func(string) string) {
	seen := newEvidence()
	r.compareTargets(before, now, seen, show)
	r.compareSites(before, now, show)
	r.compareSources(before, now, seen, show)
}
