package compile

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var (
	passwordOption = lazy.Regexp(` +(length|chars|encrypt|ident|seed)=.*| +$`)
	// shellFolder matches a folder that a script works out, which is most often its own.
	shellFolder      = lazy.Regexp(`\$(\(.*\)|\{.*?\}|\w+)"?/`)
	makesFolders     = lazy.Regexp(`mkdir|makedirs`)
	factCacheSetting = lazy.Regexp(`(?m)^fact_caching_connection\s*[=:]\s*(\S+)`)
	scriptExtensions = []string{".sh", ".bash", ".py", ".rb", ".pl"}
)

// findState finds the paths in the project that a run may write to.
func (t *compiledTree) findState() {
	t.state = slices.Concat(t.Project.Settings.State, t.ignoredByName())
	ignores := config.NewIgnores(t.Project.Loader.Files, t.root)
	t.addScriptUses(ignores)
	for _, u := range t.allUses {
		// What is there already is judged when the tree is laid out.
		if ignored := ignores.Outermost(filepath.Clean(u.path)); ignored != "" && !exists(ignored) {
			t.keep(ignored)
		}
		if u.created && u.relative && t.namesCompiledFile(u.task) {
			continue // to write there it would have to run in the source, where that file is not compiled
		}
		if written := u.written(); written != "" && !t.keep(written) {
			t.warnings = append(t.warnings, u.task.File.ErrorAt(cmp.Or(u.task.Arg(u.argument), u.task.ModuleKey),
				"this may write over a compiled file, so it writes into the compiled tree; "+
					"give it a folder of its own, which compile then links to the source"))
		}
	}
	for _, term := range t.lookupTerms("password") {
		if term.plugin == "password" {
			t.keepPassword(term.site.File, t.pathsOfTerm(term), term.site.ErrorAt(term.node.Range().Start, ""))
		}
	}
	for _, f := range t.Project.Files() {
		for _, task := range t.Project.TasksIn(f) {
			if kind, over := task.Loop(); kind == "password" {
				for _, term := range ansible.Listed(over) {
					t.keepPassword(f, t.pathsOfText(place{file: f}, term.Value), f.ErrorAt(term, ""))
				}
			}
		}
	}
}

func (t *compiledTree) namesCompiledFile(task *ansible.Task) bool {
	return slices.ContainsFunc(t.allUses, func(u use) bool {
		return u.task == task && u.argument == "" && t.changesBelow(filepath.Clean(u.path))
	})
}

// holdsFactCache reports whether the project's ansible.cfg keeps facts in a folder, or below it.
func (t *compiledTree) holdsFactCache(dir string) bool {
	setting := factCacheSetting().FindStringSubmatch(t.Project.Loader.Load(filepath.Join(t.root, "ansible.cfg")).Text)
	return setting != nil && ansible.Inside(filepath.Join(t.root, setting[1]), dir)
}

// written gives the pattern of what a use may create or change, or "".
func (u use) written() string {
	task := u.task
	switch {
	case u.created:
		return u.path
	case !slices.Contains(writtenArguments, u.argument),
		task.Module == "stat",
		task.Module == "slurp",
		task.Module == "find":
		return ""
	case source.Text(task.Arg("state")) == "absent":
		return ""
	case task.Module == "fetch" && !ansible.IsTrue(task.Arg("flat")):
		return u.path + "/" + anyHost + "/" + ansible.Wildcard
	case strings.HasSuffix(u.path, "/") && task.Arg("src") != nil:
		return u.path + filepath.Base(asName(task.Arg("src").Value))
	case u.makesFolder() && !exists(u.path):
		return u.path + "/" + ansible.Wildcard
	}
	return u.path
}

func asName(text string) string {
	if ansible.Templated(text) {
		return ansible.Wildcard
	}
	return text
}

func (u use) makesFolder() bool { return source.Text(u.task.Arg("state")) == "directory" }

// addScriptUses gives a command the ignored paths that the project's scripts in it name. Such a script stays with
// the source too, since it may look for them beside itself.
func (t *compiledTree) addScriptUses(ignores *config.Ignores) {
	for _, u := range t.allUses {
		if u.argument != "" {
			continue
		}
		script := t.scriptOf(u)
		if script == nil {
			continue
		}
		dirs := slices.Concat(t.workDirs(u.task), []string{filepath.Dir(script.Abs)})
		for _, word := range pathsInScript(script.Text) {
			for _, path := range under(dirs, word) {
				if ignored := ignores.Outermost(filepath.Clean(path)); ignored != "" && !t.isOutput(ignored) {
					t.allUses = append(t.allUses, use{task: u.task, path: path, relative: true})
					t.state = append(t.state, script.Abs)
				}
			}
		}
	}
}

func (t *compiledTree) scriptOf(word use) *varfile.File {
	paths := []string{filepath.Clean(word.path)}
	if filepath.Base(word.path) == "make" {
		paths = append(paths, filepath.Join(filepath.Dir(word.path), "Makefile"))
	}
	if word.task.Module == "script" {
		name := filepath.Base(word.path)
		paths = append(paths, filepath.Join(filepath.Dir(word.path), "files", name))
		if role := t.Project.RoleOf(word.task.File); role != nil {
			paths = append(paths, filepath.Join(role.Dir, "files", name))
		}
	}
	for _, path := range paths {
		if _, owned := slices.BinarySearch(t.Project.Paths, path); !owned {
			continue
		}
		isScript := slices.Contains(scriptExtensions, filepath.Ext(path)) || filepath.Base(path) == "Makefile"
		if f := t.Project.Loader.Load(path); isScript || strings.HasPrefix(f.Text, "#!") {
			return f
		}
	}
	return nil
}

func pathsInScript(text string) []string {
	var paths []string
	for line := range strings.Lines(shellFolder().ReplaceAllString(text, "./")) {
		for _, word := range words(line) {
			if strings.HasPrefix(word, "#") {
				break
			}
			if isRelative(word) && (strings.ContainsAny(word, "/.") || makesFolders().MatchString(line)) {
				paths = append(paths, word)
			}
		}
	}
	return paths
}

func (t *compiledTree) keepPassword(f *varfile.File, terms []string, at *source.Error) {
	for _, term := range terms {
		for _, path := range under(t.playbookDirs(f), passwordOption().ReplaceAllString(term, "")) {
			if strings.HasPrefix(path, ansible.Wildcard) || !t.keep(path) {
				at.Message = "the path of this password cannot be told, so it may be made anew in the compiled tree; " +
					"name its folder under state in .varmigrate.yaml"
				t.warnings = append(t.warnings, at)
			}
		}
	}
}

// keep notes what must be done for a path to stay with the source. It reports false if that cannot be done.
func (t *compiledTree) keep(pattern string) bool {
	pattern = filepath.Clean(pattern)
	fixed := strings.IndexAny(pattern+ansible.Wildcard, ansible.Wildcard+anyHost)
	dir := filepath.Dir(pattern[:fixed] + "x")
	isBelow := func(named string) bool { return ansible.Inside(dir, named) }
	if !ansible.Inside(dir, t.root) || t.isOutput(dir) || slices.ContainsFunc(t.Project.Settings.State, isBelow) {
		return true
	}
	for dir != t.root && !exists(filepath.Dir(dir)) {
		dir = filepath.Dir(dir)
	}
	switch {
	case !t.holdsSource(dir):
		t.state = append(t.state, dir)
	case fixed == len(pattern):
		if !t.holdsSource(pattern) || !t.Project.Loader.IsDir(pattern) {
			t.state = append(t.state, pattern)
		}
	case !t.mayBeCompiled(pattern):
		t.computed[asGlob(pattern)] = matcherOf(pattern)
	case strings.Contains(pattern, anyHost):
		kept := true
		for _, path := range t.forEachHost(pattern) {
			kept = t.keep(path) && kept
		}
		return kept
	default:
		return false
	}
	return true
}

func (t *compiledTree) holdsSource(dir string) bool {
	holds := func(f *varfile.File) bool { return ansible.Inside(f.Abs, dir) }
	return dir == t.root || slices.ContainsFunc(t.Project.Files(), holds)
}

// mayBeCompiled reports whether a pattern may stand for a file that differs from its source, or a folder with one.
func (t *compiledTree) mayBeCompiled(pattern string) bool {
	matcher := matcherOf(pattern)
	for path := range t.texts {
		if matcher.MatchString(path) {
			return true
		}
	}
	return false
}

func asGlob(pattern string) string { return strings.ReplaceAll(pattern, anyHost, ansible.Wildcard) }

// matcherOf matches the paths that a pattern stands for, and what is below them.
func matcherOf(pattern string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(asGlob(pattern), ansible.Wildcard))
	return regexp.MustCompile("^" + strings.ReplaceAll(quoted, `\*`, `[^/\\]*`) + `([/\\]|$)`)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (t *compiledTree) forEachHost(pattern string) []string {
	if !strings.Contains(pattern, anyHost) {
		return []string{pattern}
	}
	paths := []string{strings.ReplaceAll(pattern, anyHost, "localhost")}
	for _, name := range t.Project.Inventories {
		for _, host := range t.Project.LoadInventory([]string{name}).Hosts() {
			paths = append(paths, strings.ReplaceAll(pattern, anyHost, host.Name))
		}
	}
	return paths
}

// ignoredByName lists the folders that a .gitignore names outright and the project mentions, which a run may yet
// create.
func (t *compiledTree) ignoredByName() []string {
	var paths []string
	files := t.Project.Files()
	for _, path := range t.Project.Paths {
		if filepath.Base(path) != ".gitignore" {
			continue
		}
		for line := range strings.Lines(t.Project.Loader.Load(path).Text) {
			name := strings.Trim(strings.TrimSpace(line), "/")
			if name == "" || strings.ContainsAny(name, `*?[]!#\`) || !filepath.IsLocal(name) {
				continue
			}
			mentions := func(f *varfile.File) bool { return strings.Contains(f.Text, filepath.Base(name)+"/") }
			isFolder := strings.HasSuffix(strings.TrimSpace(line), "/")
			if ignored := filepath.Join(
				filepath.Dir(path),
				name,
			); exists(ignored) ||
				isFolder && slices.ContainsFunc(files, mentions) {
				paths = append(paths, ignored)
			}
		}
	}
	return paths
}
