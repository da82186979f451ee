// Package capture works out what a tree means: its expressions, its findings, and its resolved values.
package capture

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/lint"
	"github.com/varmigrate/varmigrate/rewrite"
)

// Options say what to capture.
type Options struct {
	// Files is the version of the tree to capture, and TreeRoot the real path of its root.
	Files    *vfs.FS
	TreeRoot string
	// Parsed may be shared with the capture of another version.
	Parsed *workspace.Parsed
	// Changed lists, in order, the real paths at which the two versions differ. It is nil without another version.
	Changed []string
	// Submodules holds, for a revision, the commit of each submodule that is not checked out, by real path.
	Submodules map[string]string
	// Migrated asks for the expressions as a snapshot of format 1 holds them, too.
	Migrated bool
	// Paths hold whole projects.
	Paths []string
	// Mask adds to the patterns of the settings.
	Mask []string
	// Screen keeps private files from all the work, so nothing in a result depends on what they hold.
	Screen *varfile.Screen

	Inventories, ExtraVars []string
	AnsibleVersion         string
}

// A Result is a state, with the files that are missing from it and what was assumed.
type Result struct {
	*store.State
	Errors []rewrite.FileError
	Notes  []string
	// PartlyRead holds the targets that have a private inventory or private facts.
	PartlyRead map[string]bool
	// Migrated holds the expressions with the forms of format 1, if those were asked for.
	Migrated []store.Expression

	root    string
	origins *varfile.Origins
}

type capture struct {
	Options
	Result
	loader          *varfile.Loader
	masks           sync.Map // of *mask, by folder
	masksByPatterns sync.Map
	// usedAsSecrets holds the names that no_log or Sensitive shows to be secrets.
	usedAsSecrets []string
	// withHosts holds the plays that run on a host of some inventory.
	withHosts map[*ansible.Play]bool
}

// Tree captures the files at and below some paths. The error is for bad options or settings, or a cancelled context.
func Tree(ctx context.Context, options Options) (*Result, error) {
	opened, err := Open(ctx, options)
	if err != nil {
		return nil, err
	}
	return opened.Finish(ctx)
}

// An Opened is a tree that has been read, and whose Ansible projects have not yet been evaluated.
type Opened struct {
	capture  *capture
	found    *workspace.Workspace
	projects []*ansibleProject
}

// Open is the first half of [Tree], after which [Narrow] may be called.
func Open(ctx context.Context, options Options) (*Opened, error) {
	c := &capture{Options: options, withHosts: map[*ansible.Play]bool{}}
	c.Result = Result{State: &store.State{}, PartlyRead: map[string]bool{}, root: c.TreeRoot, origins: c.Screen.Origins}
	if len(c.Paths) == 0 {
		return &Opened{capture: c}, nil
	}
	found, err := workspace.Load(ctx, c.Paths, workspace.Options{
		Go:     true,
		Places: true,
		Files:  c.Files,
		Screen: c.Screen,
		Parsed: c.Parsed,
	})
	if err != nil {
		return nil, err
	}
	c.loader = found.Loader
	c.addCiphertexts(found.Entries)
	c.addManifests(found.Inputs)
	opened := &Opened{capture: c, found: found}
	for _, root := range found.AnsibleRoots() {
		project, err := c.openAnsible(found, root)
		if err != nil {
			return nil, err
		}
		if project != nil {
			opened.projects = append(opened.projects, project)
		}
	}
	return opened, nil
}

// Finish is the second half of [Tree].
func (o *Opened) Finish(ctx context.Context) (*Result, error) {
	c := o.capture
	found := o.found
	if found == nil {
		return &c.Result, nil
	}
	var (
		written *sites
		linted  *lint.Result
	)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		shared := &check.Shared{Workspace: found.Unlinked()}
		if linted, err = c.lint(ctx, shared); err == nil {
			written, err = c.findSites(ctx, found, linted.Findings, shared.Fixes)
		}
		return err
	})
	group.Go(func() error { return o.addValues(ctx) })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	c.Errors = append(c.Errors, linted.Errors...)
	c.addSites(written)
	if err := c.addSources(found); err != nil {
		return nil, err
	}
	c.noteWithheld()
	return &c.Result, nil
}

func (c *capture) lint(ctx context.Context, shared *check.Shared) (*lint.Result, error) {
	return lint.Paths(check.WithShared(ctx, shared), c.Paths, lint.Options{
		// It is silent beside a private file, so its findings would differ between machines.
		Skip:           []string{"unused-variable"},
		NoBaseline:     true,
		Inventories:    c.Inventories,
		ExtraVars:      c.ExtraVars,
		AnsibleVersion: c.AnsibleVersion,
	})
}

func (o *Opened) addValues(ctx context.Context) error {
	for _, project := range o.projects {
		if err := project.addInventories(ctx); err != nil {
			return err
		}
	}
	return o.capture.addHiera(o.found.Entries)
}

// outside starts the name of a file that is not in the tree.
const outside = "(outside)/"

// name gives a file the name that it has on every machine.
func (c *capture) name(path string) string {
	if path == "" {
		return ""
	}
	abs := c.loader.Real(path)
	if ansible.Inside(abs, c.TreeRoot) {
		name, _ := filepath.Rel(c.TreeRoot, abs) // it is inside
		return filepath.ToSlash(name)
	}
	return outside + lastParts().FindString(filepath.ToSlash(abs))
}

var lastParts = lazy.Regexp(`((group|host)_vars/([^/]*/)?)?[^/]*$`)

func (c *capture) fail(err error) {
	failure := rewrite.FileError(pass.NewFileError("", err))
	if !slices.Contains(c.Errors, failure) {
		c.Errors = append(c.Errors, failure)
	}
}

// matching expands the paths of a setting, each of which must name something.
func (c *capture) matching(patterns []string, setting string) (paths []string, err error) {
	for _, pattern := range patterns {
		if _, err := c.Files.Stat(pattern); err == nil {
			paths = append(paths, pattern)
			continue
		}
		dir, rest := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
		found, err := doublestar.Glob(c.Files.Sub(dir), rest)
		if err != nil || len(found) == 0 {
			return nil, &source.Error{
				Path:    pattern,
				Message: "there is no such file, but the setting golden." + setting + " names it",
			}
		}
		for _, name := range found {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, nil
}
