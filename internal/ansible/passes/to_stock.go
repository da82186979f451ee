package passes

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/callers"
	"github.com/varmigrate/varmigrate/internal/ansible/compile"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// Stock is what turns a project's own files back into stock Ansible. It has no changes if it has errors.
type Stock struct {
	pass.Result
	// Added holds the files that are new. Each has an empty text before its change.
	Added    []pass.Change
	Warnings []pass.FileError
}

// A wayBack works out the [Stock] of one project.
type wayBack struct {
	Stock
	found    *workspace.Workspace
	root     workspace.Root
	project  *ansible.Project
	compiled *compile.Compiled
}

// ToStock compiles the project in a folder for its own place. It returns nil if there is no project.
func ToStock(found *workspace.Workspace, dir string, options pass.Options) (*Stock, error) {
	roots := found.AnsibleRoots()
	if len(roots) == 0 {
		return nil, nil
	}
	root := roots[0]
	if !root.Holds(root.Dir) {
		return nil, fmt.Errorf("%s is only a part of a project, whose files depend on each other; name all of it: %s",
			dir, found.Loader.Show(root.Dir))
	}
	open := func(loader *varfile.Loader) (*ansible.Project, error) {
		return found.Open(root, ansible.Options{
			Inventories: options.Inventories, ExtraVars: options.ExtraVars, Version: options.AnsibleVersion, Loader: loader,
		})
	}
	project, err := open(found.Loader)
	if err != nil || project.Empty() {
		return nil, err
	}
	w := &wayBack{found: found, root: root, project: project}
	for _, problem := range found.Problems {
		w.Errors = append(w.Errors, pass.NewFileError("", problem))
	}
	for _, tag := range plan.ForeignTags(project) {
		tag.Message = "nothing else in the project is scoped, so this may be another tool's tag; " +
			"if it is, list the file under verbatim in .varmigrate.yaml, and if it is expr, mark a play with scoped: true"
		w.Errors = append(w.Errors, pass.NewFileError("", tag))
	}
	if len(w.Errors) == 0 {
		if err := w.compile(); err != nil {
			return nil, err
		}
	}
	if len(w.Errors) > 0 {
		return &Stock{Result: pass.Result{Errors: w.Errors}, Warnings: w.Warnings}, nil
	}
	if len(w.Changes) > 0 {
		w.warnOfUnreadFiles()
		w.noteWhatStays()
	}
	return &w.Stock, nil
}

func (w *wayBack) compile() error {
	w.compiled = compile.Project(w.project)
	for _, warning := range w.compiled.Warnings {
		w.Warnings = append(w.Warnings, pass.NewFileError("", warning))
	}
	for _, err := range w.compiled.Errors {
		w.Errors = append(w.Errors, pass.NewFileError("", err))
	}
	changed := w.compiled.Changed()
	if len(w.Errors) > 0 || len(changed) == 0 {
		return nil
	}
	reached, err := callers.Outside(w.found, w.root.Dir)
	if err != nil {
		return err
	}
	for _, f := range changed {
		text := w.compiled.Text(f.Abs)
		if why := w.whyNotEdited(f, reached); why != "" {
			refusal := f.File.ErrorAt(firstDifference(f.Text, text), "this needs compiling, but "+why)
			w.Errors = append(w.Errors, pass.NewFileError("", refusal))
		}
		w.Changes = append(w.Changes, pass.Change{File: f.File, Text: text, Group: w.project.Root, Private: f.Private()})
	}
	for _, helper := range w.compiled.Helpers {
		w.addHelper(helper)
	}
	slices.Sort(w.Notes)
	w.Notes = slices.Compact(w.Notes)
	return nil
}

func firstDifference(a, b string) int {
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	return at
}

// whyNotEdited returns "" for a file that may be edited. One that git ignores may, or the project would not run.
func (w *wayBack) whyNotEdited(f *varfile.File, reached map[string]callers.Caller) string {
	if dir := w.found.Installed(f.Abs); dir != "" {
		return fmt.Sprintf("%s is installed, and so is never edited; install a version of it in stock Ansible",
			w.found.Loader.Show(dir))
	}
	if caller, ok := reached[f.Abs]; ok {
		return fmt.Sprintf("%s of another project reaches the file too; name the folder that holds both: %s",
			caller.Path, caller.Folder)
	}
	if link := w.found.Contested(f.Abs); link != "" {
		return pass.ContestedByLink + ": " + link
	}
	switch {
	case f.SignedBySops():
		return "sops keeps the file, and its checksum covers this text; write it in Jinja with sops"
	case !w.project.Owns(f) && f.Privacy() != varfile.Ignored:
		return "the file is excluded by the settings, or lies behind a link; bring it into the project first"
	}
	return ""
}

// addHelper says why a helper is needed, and adds its file if it has one.
func (w *wayBack) addHelper(helper compile.Helper) {
	if helper.Path == "" {
		w.Notes = append(w.Notes, helper.Why.Error()+".")
		return
	}
	loader := w.found.Loader
	shown := loader.Show(helper.Path)
	text := w.compiled.Text(helper.Path)
	refuse := func(why string) {
		fault := *helper.Why
		fault.Message += ", and " + why
		w.Errors = append(w.Errors, pass.NewFileError("", &fault))
	}
	switch exists := loader.IsFile(helper.Path) || loader.IsDir(helper.Path); {
	case helper.From != nil && helper.From.Private():
		refuse("a new file would not be as private as this one; load the values from a file of your own")
	case !ansible.Inside(loader.Real(filepath.Dir(helper.Path)), w.root.Dir):
		refuse(shown + " would lie outside the project")
	case exists && loader.Load(helper.Path).Text != text:
		refuse(shown + " is in the way")
	case !exists: // a run that was cut off may have left it
		w.Added = append(w.Added, pass.Change{File: source.New(shown, ""), Text: text})
	}
	w.Notes = append(w.Notes, fmt.Sprintf("%s, so the project needs %s.", helper.Why.Error(), shown))
}

// warnOfUnreadFiles finds YAML with expr that nothing is seen to read, and that no later compile will reach.
func (w *wayBack) warnOfUnreadFiles() {
	for _, in := range w.found.Inputs {
		f := in.File
		if w.project.Kind(f) != 0 || in.Chart != "" || in.Manifest != nil || !strings.Contains(f.Text, "{{= ") {
			continue
		}
		const message = "nothing in the project is seen to read this file, so this tag is not compiled; " +
			"if Ansible reads it, name it with -i or -e"
		w.Warnings = append(w.Warnings, pass.NewFileError("", f.File.ErrorAt(strings.Index(f.Text, "{{= "), message)))
	}
}

// noteWhatStays names what is the user's to remove.
func (w *wayBack) noteWhatStays() {
	if assumed := w.project.Assumption(); assumed != "" {
		w.Notes = append(w.Notes, assumed)
	}
	if w.project.Settings.Scoped {
		w.Notes = append(
			w.Notes,
			"take scoped: true out of .varmigrate.yaml, or the next rewrite migrates the project again.",
		)
	}
}
