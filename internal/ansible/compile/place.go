package compile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var dirnameOfAnchor = lazy.Regexp(
	`(playbook_dir|inventory_dir|role_path|inventory_file|ansible_config_file)\s*\|\s*[\w.]*dirname`,
)

// holdsIn reports whether the escape leads from a tree at out to what it leads to from the project.
// A path that comes back into the project must come back into that tree.
func (e escape) holdsIn(root, out string) bool {
	want := filepath.Join(root, e.path)
	if ansible.Inside(want, root) {
		want = out + want[len(root):]
	} else if filepath.Base(e.path) == ".." && isRole(root) {
		// A role is searched for by name, in a folder above it.
		return filepath.Join(out, e.path, root[len(want):]) == out
	}
	return filepath.Join(out, e.path) == want
}

func isRole(dir string) bool {
	return exists(filepath.Join(dir, "tasks", "main.yml")) || exists(filepath.Join(dir, "tasks", "main.yaml"))
}

// folderFor returns a folder beside the project in which all the escapes hold, or "".
func folderFor(root string, escapes []escape) string {
	for _, out := range []string{root + "-build", filepath.Join(filepath.Dir(root), "build", filepath.Base(root))} {
		for isTaken(out) && filepath.Dir(out) == filepath.Dir(root) {
			out += "-ansible"
		}
		if !slices.ContainsFunc(escapes, func(e escape) bool { return !e.holdsIn(root, out) }) {
			return out
		}
	}
	return ""
}

func isTaken(dir string) bool {
	present, _ := os.ReadDir(dir) // writing reports what cannot be read
	return len(present) > 0 && !ansible.IsCompiled(dir)
}

// OutputFolder returns the folder to advise for a project's compiled tree: the usual one, unless paths that lead
// above the project need another.
func OutputFolder(analysis *reach.Analysis, usual string) string {
	if !mayLeadAbove(analysis.Project) {
		return usual
	}
	p := newPathFinder(analysis)
	escapes := p.escapes(p.anchors(), p.uses())
	if !slices.ContainsFunc(escapes, func(e escape) bool { return !e.holdsIn(p.root, resolved(usual)) }) {
		return usual
	}
	if out := folderFor(p.root, escapes); out != "" {
		return fromWorkDir(out)
	}
	return usual
}

// mayLeadAbove saves most projects the search: each of their paths that goes up finds something in the project.
func mayLeadAbove(project *ansible.Project) bool {
	files := append(slices.Clone(project.Files()), project.Loader.Load(filepath.Join(project.Root, "ansible.cfg")))
	return parallel.IndexFunc(files, func(f *varfile.File) bool { return mayLeadAboveFrom(project, f) }) >= 0
}

func mayLeadAboveFrom(project *ansible.Project, f *varfile.File) bool {
	found := strings.Contains(f.Text, "dirname") && dirnameOfAnchor().MatchString(f.Text)
	if found || project.Kind(f) == ansible.TemplateFile || !strings.Contains(f.Text, "..") {
		return found
	}
	eachWord(f, "..", func(_ int, word string) {
		if at := strings.Index("/"+word+"/", "/../"); at >= 0 {
			way, _, _ := strings.Cut(word[at:], "{")
			found = found || !leadsToSomething(project.Root, filepath.Dir(f.Abs), way)
		}
	})
	return found
}

// leadsToSomething tries a relative path from a folder, from the roles in it, and from each folder above it.
func leadsToSomething(root, dir, way string) bool {
	if dir != root {
		dir = filepath.Join(dir, "roles")
	}
	for ; ansible.Inside(dir, root) && dir != root; dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, way); ansible.Inside(path, root) && exists(path) {
			return true
		}
	}
	return false
}

func fromWorkDir(path string) string {
	if relative, err := filepath.Rel(resolved("."), path); err == nil {
		return relative
	}
	return path
}

// checkPlace refuses an output folder from which a path would lead somewhere else than from the source.
func (t *compiledTree) checkPlace() error {
	escapes := t.escapes(t.allAnchors, t.allUses)
	var faults []*source.Error
	holder := t.root
	for _, e := range escapes {
		if !e.holdsIn(t.root, t.out) {
			fault := *e.at
			fault.Message = "this leads above the project, to " + filepath.ToSlash(asGlob(e.path))
			faults = append(faults, &fault)
		}
		for !ansible.Inside(filepath.Join(t.root, e.path), holder) || holder == t.root {
			holder = filepath.Dir(holder)
		}
	}
	if len(faults) == 0 {
		return nil
	}
	advice := fmt.Sprintf("compile the folder that holds them too: compile %s -o %s",
		fromWorkDir(holder), fromWorkDir(holder+"-build"))
	if out := folderFor(t.root, escapes); out != "" {
		advice = "compile with -o " + fromWorkDir(out)
	}
	errs := []error{fmt.Errorf("from %s, these paths would lead somewhere else; %s", fromWorkDir(t.out), advice)}
	for _, fault := range inOrder(faults) {
		errs = append(errs, fault)
	}
	return errors.Join(errs...)
}
