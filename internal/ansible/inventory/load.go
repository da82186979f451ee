package inventory

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// yamlLine matches a line that only YAML would have.
var yamlLine = lazy.Regexp(`(?m)^(---|[\w.-]+:)\s*$|\A\s*\{`)

// Load reads sources as -i does: files, folders and lists of hosts with commas. It runs nothing.
// Each error is a *source.Error, and what it does not concern is still loaded.
func Load(l *varfile.Loader, sources []string, ignored Ignored) (*Inventory, []error) {
	r := &reader{inv: newInventory(), ignored: ignored}
	for _, name := range sources {
		abs, _ := filepath.Abs(name) // without a working directory, the file is reported as missing
		switch {
		case name == "":
		case l.IsDir(abs):
			r.inv.Dirs = append(r.inv.Dirs, abs)
			r.readDir(l, abs, nil)
		case strings.Contains(name, ",") && !l.IsFile(abs):
			r.readList(name)
		default:
			r.inv.Dirs = append(r.inv.Dirs, filepath.Dir(abs))
			r.readFile(l.Load(abs), abs)
		}
	}
	for _, g := range r.inv.groups {
		r.inv.rooted(g.Name)
	}
	return r.inv, r.errs
}

// A reader adds sources to an inventory, one after another.
type reader struct {
	inv  *Inventory
	errs []error
	file *varfile.File
	path string
	// ignored applies to the entries of folders.
	ignored Ignored
	// expanded counts the names that ranges have given so far.
	expanded int
}

func (r *reader) fail(line int, format string, args ...any) {
	r.errs = append(
		r.errs,
		&source.Error{Path: r.file.Path, Line: line, Column: min(line, 1), Message: fmt.Sprintf(format, args...)},
	)
}

func (r *reader) readDir(l *varfile.Loader, dir string, outer []string) {
	if slices.Contains(outer, l.Real(dir)) {
		return // a link leads back
	}
	entries, err := l.ReadDir(dir)
	if err != nil {
		r.errs = append(r.errs, source.SystemError(l.Show(dir), "not read", err))
	}
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case r.ignored.matches(entry.Name()):
		case l.IsDir(path):
			r.readDir(l, path, append(outer, l.Real(dir)))
		default:
			r.readFile(l.Load(path), path)
		}
	}
}

func (r *reader) readList(list string) {
	r.file = commandLine
	r.path = ""
	for entry := range strings.SplitSeq(list, ",") {
		name, port := splitPort(strings.TrimSpace(entry))
		if name != "" && r.inv.hostByName[name] == nil {
			r.addHost(0, name, port, r.inv.ungrouped, nil)
		}
	}
}

func (r *reader) readFile(f *varfile.File, path string) {
	r.file = f
	r.path = path
	mayBeYAML := slices.Contains(varfile.Extensions, filepath.Ext(path))
	switch {
	case isProgram(f) || f.Vaulted() || filepath.Ext(path) == ".toml" || mayBeYAML && namesPlugin(f):
		r.inv.Dynamic = append(r.inv.Dynamic, f.Path)
		return
	case f.Err != nil:
		r.errs = append(r.errs, f.Err)
		return
	}
	r.inv.Files = append(r.inv.Files, f)
	// Ansible tries YAML first, and then INI whatever the file's name.
	switch root := f.Root(); {
	case mayBeYAML && root != nil && root.Kind == yaml.MappingNode:
		r.readYAML(root)
	case mayBeYAML && yamlLine().MatchString(f.Text) && len(tryINI(f).errs) > 0:
		if _, err := f.YAML(); err != nil {
			r.errs = append(r.errs, err)
		} else if !isNull(root) {
			r.fail(root.Line, "a YAML inventory must be a mapping of groups")
		}
	default:
		r.readINI()
	}
}

func isProgram(f *varfile.File) bool {
	if errors.Is(f.Err, source.ErrNotUTF8) {
		return f.Executable
	}
	return strings.HasPrefix(f.Text, "#!")
}

func namesPlugin(f *varfile.File) bool { return source.Text(source.Get(f.Root(), "plugin")) != "" }

// addHosts adds the hosts that a name with ranges and a port stands for.
func (r *reader) addHosts(line int, pattern string, g *Group, vars *varfile.Set) {
	pattern, port := splitPort(pattern)
	names, err := expand(pattern, maxRangeHosts-r.expanded)
	if err != nil {
		r.fail(line, "host %q: %v", pattern, err)
	}
	if len(names) > 1 {
		r.expanded += len(names)
	}
	for _, name := range names {
		r.addHost(line, name, port, g, vars)
	}
}

func (r *reader) addHost(line int, name string, port int, g *Group, vars *varfile.Set) {
	h, isNew := r.inv.host(name)
	r.inv.enter(h, g)
	if isNew && r.file != commandLine {
		h.SourcePath = r.path
	}
	if isNew && port != 0 { // Ansible ignores the port of a later mention
		set := &varfile.Set{}
		set.Add(&varfile.Var{Name: "ansible_port", File: r.file, Line: line, Value: varfile.Plain(strconv.Itoa(port))})
		h.Vars = append(h.Vars, set)
	}
	if namesake := r.inv.groupByName[name]; namesake != nil {
		r.addGroupVars(namesake, vars.All()) // Ansible looks for a group of the name first
	} else if len(vars.All()) > 0 {
		h.Vars = append(h.Vars, vars)
	}
}

func (r *reader) addGroupVars(g *Group, vars []*varfile.Var) {
	set := &varfile.Set{}
	for _, v := range vars {
		if v.Name != "ansible_group_priority" {
			set.Add(v)
		} else if priority, err := strconv.ParseFloat(strings.TrimSpace(v.Value.Value), 64); err == nil {
			g.Priority = int(priority)
		} else {
			r.fail(v.Line, "ansible_group_priority must be a number")
		}
	}
	if len(set.Vars) > 0 {
		g.Vars = append(g.Vars, set)
	}
}

func (r *reader) addChild(line int, parent, child *Group) {
	if !r.inv.link(parent, child) {
		r.fail(line, "making %s a child of %s closes a cycle of groups", child.Name, parent.Name)
	}
}
