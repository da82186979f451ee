package compile

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/keyvalue"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// signpost is a link that leads from a folder of the compiled tree into the same folder of the source.
// Its target is never there, so a tool that follows links does not go through the source.
const signpost = ".varmigrate-source"

// inSource spells the folder of the source that corresponds to the one that an expression gives.
func inSource(dir string) string { return "((" + dir + " ~ '/" + signpost + "') | realpath | dirname)" }

// A redirection makes tasks name state by its path in the source, where a link would give itself away:
// stat and creates find a link whose target is absent, mkdir fails on it, and copy replaces it.
type redirection struct {
	*compiledTree
	// exposed holds the links that some task could tell from the real thing.
	exposed    map[string]bool
	changes    map[*varfile.File][]source.Change
	structural map[*varfile.File][]func(*source.Editor)
	// done holds the places that have their edit.
	done map[offset]bool
}

type offset struct {
	scalar *yaml.Node
	at     int
}

// An argument is a task's argument as it is written: a scalar, or a part of one with key=value pairs.
type argument struct {
	scalar *yaml.Node
	ast.Span
}

func (t *compiledTree) redirect() error {
	r := &redirection{
		compiledTree: t,
		exposed:      map[string]bool{},
		changes:      map[*varfile.File][]source.Change{},
		structural:   map[*varfile.File][]func(*source.Editor){},
		done:         map[offset]bool{},
	}
	for _, u := range t.allUses {
		for _, link := range t.linksOn(u.path) {
			r.exposed[link] = r.exposed[link] || u.exposes(link)
		}
	}
	moved := map[*ansible.Task]bool{}
	for _, u := range t.allUses {
		switch {
		case !u.relative || !r.needs(u.path):
		case !slices.Contains(commandModules, u.task.Module) && u.task.Arg("chdir") == nil:
			r.redirectArgument(u.task, u.argument)
		case !moved[u.task]:
			moved[u.task] = true
			r.runInSource(u.task)
		}
	}
	for _, a := range t.allAnchors {
		isWhole := !slices.ContainsFunc(a.tails, func(tail string) bool { return !strings.HasPrefix(tail, "/") })
		isState := func(dir string) bool { return len(t.linksOn(dir)) > 0 }
		if isWhole && slices.ContainsFunc(a.paths(), r.needs) && !slices.ContainsFunc(a.dirs, isState) {
			r.redirectAnchor(a)
		}
	}
	r.redirectSearches()
	if len(t.computed) > 0 {
		r.redirectLookups()
	}
	return r.apply()
}

// linksOn lists the links to the source that a pattern may end at or go through.
func (t *compiledTree) linksOn(pattern string) []string {
	var links []string
	for _, path := range t.forEachHost(filepath.Clean(pattern)) {
		for ; ansible.Inside(path, t.root) && path != t.root; path = filepath.Dir(path) {
			if t.entries[t.placeOf(path)].state {
				links = append(links, path)
			}
		}
	}
	return links
}

// exposes reports whether a use would work otherwise on a link than on what the link stands for.
func (u use) exposes(link string) bool {
	if filepath.Dir(filepath.Clean(u.path)) == filepath.Dir(link) {
		return u.task.Module != "file" || !u.makesFolder() // which follows links
	}
	makesNoParents := slices.Contains([]string{"copy", "template", "stat", "slurp", "fetch"}, u.task.Module)
	return !exists(link) && (!makesNoParents || strings.HasSuffix(u.path, "/"))
}

// needs reports whether a path must be named in the source.
func (r *redirection) needs(pattern string) bool {
	if slices.ContainsFunc(r.linksOn(pattern), func(link string) bool { return r.exposed[link] }) {
		return true
	}
	for _, matcher := range r.computed {
		if matcher.MatchString(asGlob(filepath.Clean(pattern))) {
			return true
		}
	}
	return false
}

// edit notes edits to a scalar, unless it has one at that place, and puts up signposts in the folders that they start
// at.
func (r *redirection) edit(f *varfile.File, scalar *yaml.Node, dirs []string, edits ...source.Edit) {
	if place := (offset{scalar, edits[0].Start}); scalar != nil && !r.done[place] && r.signposts(f, dirs) {
		r.done[place] = true
		r.changes[f] = append(r.changes[f], source.Change{Scalar: scalar, Edits: edits})
	}
}

// signposts reports false, and puts up none, if the file is not the tree's own.
func (r *redirection) signposts(f *varfile.File, dirs []string) bool {
	if own, ok := r.entries[r.placeOf(f.Abs)]; !ok || !own.mode.IsRegular() {
		return false
	}
	for _, dir := range dirs {
		dir = filepath.Clean(dir)
		if dir == r.root || r.entries[r.placeOf(dir)].mode.IsDir() {
			path := filepath.Join(dir, signpost)
			r.entries[r.placeOf(path)] = entry{mode: fs.ModeSymlink, target: r.wayBack(path)}
		}
	}
	return true
}

func (r *redirection) redirectAnchor(a anchor) {
	isElsewhere := func(dir string) bool {
		return !filepath.IsAbs(dir) || strings.ContainsAny(dir, ansible.Wildcard+anyHost)
	}
	if slices.ContainsFunc(a.dirs, isElsewhere) {
		return
	}
	at := a.node.Range()
	text := inSource(at.In(a.site.Text))
	r.edit(
		a.site.File,
		a.site.Scalar,
		a.dirs,
		source.Edit{Start: a.site.Shift + at.Start, End: a.site.Shift + at.End, Text: text},
	)
}

func (r *redirection) redirectAnchorsIn(arg argument) {
	for _, a := range r.allAnchors {
		if at := a.site.Shift + a.node.Range().Start; a.site.Scalar == arg.scalar && arg.Start <= at && at < arg.End {
			r.redirectAnchor(a)
		}
	}
}

// redirectLookups finds the relative names of state that has no link, since its name is computed.
func (r *redirection) redirectLookups() {
	for _, term := range r.lookupTerms("(") {
		dirs := r.playbookDirs(term.site.File)
		isState := func(name string) bool {
			return isRelative(name) && slices.ContainsFunc(under(dirs, passwordOption().ReplaceAllString(name, "")), r.needs)
		}
		if (term.plugin == "password" || term.plugin == "file") && slices.ContainsFunc(r.pathsOfTerm(term), isState) {
			edits := joinTo(inSource("playbook_dir"), term.node.Range(), term.site.Shift)
			r.edit(term.site.File, term.site.Scalar, dirs, edits...)
		}
	}
}

// joinTo makes an expression's path start at a folder, unless it turns out to be absolute.
func joinTo(dir string, path ast.Span, shift int) []source.Edit {
	return []source.Edit{
		{Start: shift + path.Start, End: shift + path.Start, Text: "[" + dir + ", ("},
		{Start: shift + path.End, End: shift + path.End, Text: ") | string] | path_join"},
	}
}

func argumentOf(task *ansible.Task, name string) argument {
	if line := task.ModuleValue; line.Kind == yaml.ScalarNode {
		pairs, _ := keyvalue.Split(line.Value, slices.Contains(commandModules, task.Module))
		for _, pair := range pairs {
			if at := strings.Index(pair.ValueSpan.In(line.Value), pair.Value); pair.Key == name && at >= 0 {
				start := pair.ValueSpan.Start + at
				return argument{line, ast.Span{Start: start, End: start + len(pair.Value)}}
			}
		}
	}
	value := task.Arg(name)
	return argument{value, ast.Span{End: len(value.Value)}}
}

// sourceDirOr spells the playbook's folder in the source. On a host that is not the controller, it gives otherwise.
func (r *redirection) sourceDirOr(task *ansible.Task, otherwise string) string {
	if r.localityOf(task) == local {
		return inSource("playbook_dir")
	}
	return "(" + inSource("playbook_dir") + " if ansible_connection | default('') == 'local' else " + otherwise + ")"
}

// redirectArgument makes a relative path start in the source.
func (r *redirection) redirectArgument(task *ansible.Task, name string) {
	arg := argumentOf(task, name)
	template, err := r.Project.Template(arg.In(arg.scalar.Value))
	if err != nil || len(template.Parts) == 0 {
		return
	}
	isAtHome := func(path string) bool { return strings.HasPrefix(path, "~") }
	if slices.ContainsFunc(r.pathsOfText(placeOf(task), arg.In(arg.scalar.Value)), isAtHome) {
		return
	}
	dir := r.sourceDirOr(task, "'.'")
	edits := []source.Edit{{Start: arg.Start, End: arg.Start, Text: "{{ " + dir + " }}/"}}
	if output, ok := template.Parts[0].(*ast.Output); ok {
		edits = joinTo(dir, output.X.Range(), arg.Start)
	}
	r.edit(task.File, arg.scalar, r.playbookDirs(task.File), edits...)
}

// runInSource makes a command run in the source's folder, where its relative paths mean what they did.
func (r *redirection) runInSource(task *ansible.Task) {
	dirs := r.playbookDirs(task.File)
	chdir := "{{ " + r.sourceDirOr(task, "omit") + " }}"
	switch written := task.Arg("chdir"); {
	case written != nil && slices.ContainsFunc(r.pathsOfText(placeOf(task), written.Value), isRelative):
		r.redirectArgument(task, "chdir")
	case written != nil:
		r.redirectAnchorsIn(argumentOf(task, "chdir"))
	case task.Free != "":
		at := strings.LastIndex(task.ModuleValue.Value, task.Free)
		if at >= 0 {
			r.edit(task.File, task.ModuleValue, dirs, source.Edit{Start: at, End: at, Text: "chdir=" + chdir + " "})
		}
	case task.ModuleValue.Kind == yaml.MappingNode && r.signposts(task.File, dirs):
		r.structural[task.File] = append(r.structural[task.File], func(e *source.Editor) {
			e.Add(task.ModuleValue, nil, "chdir: "+source.Quote(chdir))
		})
	}
}

func (r *redirection) apply() error {
	for _, f := range r.Project.Files() {
		if len(r.changes[f])+len(r.structural[f]) == 0 {
			continue
		}
		text, err := ansible.Edited(f, r.changes[f], r.structural[f])
		if err != nil {
			return err
		}
		r.texts[f.Abs] = text
		edited := r.entries[r.placeOf(f.Abs)]
		edited.from = ""
		edited.text = text
		r.entries[r.placeOf(f.Abs)] = edited
	}
	return nil
}
