// Package lint finds ambiguous precedence and faults of variables, and fixes those that have an exact fix.
//
// A fixed file gives the same results as before, on the engine that it was written for.
package lint

import (
	"cmp"
	"context"
	"io"
	"slices"

	ansiblerules "github.com/varmigrate/varmigrate/internal/ansible/rules"
	argorules "github.com/varmigrate/varmigrate/internal/argo/rules"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/rewrite"
)

// Options adjust a run. The zero value runs the rules that the settings leave on, and fixes nothing.
type Options struct {
	// Only and Skip choose rules by name. Only also turns on a rule that is off.
	Only, Skip []string
	// Fix works out the fixed texts. The findings are then those that remain in them.
	Fix bool
	// Baseline names a file of findings that are accepted. It overrides the settings, and NoBaseline both.
	Baseline   string
	NoBaseline bool

	// Inventories and ExtraVars are as for ansible-playbook, and AnsibleVersion is a release of ansible-core. They
	// override the settings.
	Inventories, ExtraVars []string
	AnsibleVersion         string

	// ArgoVersion is the Argo release to check against, such as 4.0.5 or 3.7. It overrides the settings.
	ArgoVersion string

	// Whitespace is the Jinja setting that Salt's files are written for, and WhitespaceFix the form of their fix. They
	// override the settings.
	Whitespace, WhitespaceFix string

	// Stdin is read for the path "-", and is taken to be a file called StdinName.
	Stdin     io.Reader
	StdinName string
}

// A Result is what a run found. Nothing has been written yet.
type Result struct {
	// Findings are in the order of files and then of places.
	Findings []Finding `json:"findings"`
	// Errors holds the files that could not be read or fixed.
	Errors []rewrite.FileError `json:"errors,omitempty"`
	// Notes says what was assumed.
	Notes []string `json:"notes,omitempty"`
	// Accepted counts the findings that the baseline holds, and Fixed those that Changes fix.
	Accepted int      `json:"accepted,omitempty"`
	Fixed    int      `json:"fixed,omitempty"`
	Changes  []Change `json:"-"`

	asked func(path string) bool
}

// A Severity says how much a finding matters. A run fails on a [Warning] or an [Error].
type Severity string

// The severities, and the level of a rule that does not run.
const (
	Off     Severity = "off"
	Note    Severity = "note"
	Warning Severity = "warning"
	Error   Severity = "error"
)

// A Finding is one fault at one place. Columns count characters, and the end is just past the last.
type Finding struct {
	Rule      string   `json:"rule"`
	Severity  Severity `json:"severity"`
	File      string   `json:"file"`
	Line      int      `json:"line"`
	Column    int      `json:"column"`
	EndLine   int      `json:"end_line"`
	EndColumn int      `json:"end_column"`
	// Message gives the consequence, and Advice what to do. If Fixable is set, [Options.Fix] does that.
	Message string    `json:"message"`
	Advice  string    `json:"advice,omitempty"`
	Fixable bool      `json:"fixable"`
	Related []Related `json:"related"`
	// Fingerprint stays the same when lines move. Like findings in one file share it.
	Fingerprint string `json:"fingerprint"`
	// Source is the text of its first line, and Subject is what the fingerprint is made from.
	// Secrets are masked in both, as in all of a finding.
	Source, Subject string `json:"-"`
	// SourceColumn and SourceEndColumn are the columns in Source if a mask has moved them, and else 0.
	SourceColumn, SourceEndColumn int `json:"-"`

	from check.Diagnostic
}

// Related is another place that has a part in a finding.
type Related struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Fails reports whether any finding is a warning or an error.
func (r *Result) Fails() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity != Note })
}

// Paths lints the files at and below paths, and reads the rest of their projects for context. It writes nothing.
// The error is for bad options or settings, or a cancelled context; a file's own faults are in the result.
func Paths(ctx context.Context, paths []string, options Options) (*Result, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	r := newRun(paths, options)
	if shared := check.SharedIn(ctx); shared != nil {
		return r.lintShared(ctx, shared)
	}
	r.piped = workspace.ReadStdin(paths, options.StdinName, options.Stdin)
	result, err := r.loadAndLint(ctx)
	if err != nil || !options.Fix {
		return result, err
	}
	return r.fixAll(ctx, result)
}

func (r *run) lintShared(ctx context.Context, shared *check.Shared) (*Result, error) {
	result, err := r.lint(ctx, shared.Workspace)
	if err != nil {
		return nil, err
	}
	shared.Fixes = map[*varfile.File][]*check.Fix{}
	for _, finding := range result.Findings {
		if finding.Fixable {
			f := shared.Workspace.Loader.Load(finding.File)
			shared.Fixes[f] = append(shared.Fixes[f], finding.from.Fix)
		}
	}
	return result, nil
}

func (o Options) validate() error {
	return cmp.Or(
		checkNames(slices.Concat(o.Only, o.Skip)),
		ansiblerules.CheckVersion(o.AnsibleVersion),
		argorules.CheckVersion(o.ArgoVersion),
		config.CheckWhitespace(o.Whitespace),
		config.CheckWhitespaceFix(o.WhitespaceFix),
	)
}

func fileError(err error) rewrite.FileError {
	return rewrite.FileError(pass.NewFileError("", err))
}
