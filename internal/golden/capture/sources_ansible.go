package capture

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/golden/digest"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

const (
	pluginSource       store.SourceKind = "code that Ansible loads"
	settingsSource     store.SourceKind = "Ansible's settings"
	requirementsSource store.SourceKind = "a list of what to install"
	inventorySource    store.SourceKind = "a dynamic inventory"
)

var (
	pluginFolder = lazy.Regexp(`(^|/)(library|module_utils|plugins|[a-z]+_plugins)(/|$)`)
	dataFolder   = lazy.Regexp(`(^|/)(files|templates|tasks|handlers|vars|defaults|meta|group_vars|host_vars)(/|$)`)
	roleLink     = lazy.Regexp(`(^|/)(roles|ansible_collections)(/[^/]+){0,2}$`)
	requirements = lazy.Regexp(`(^|/)(requirements[^/]*\.(ya?ml|txt)|galaxy\.yml|execution-environment\.ya?ml|` +
		`bindep\.txt|meta/runtime\.yml)$`)
	varsOwner = lazy.Regexp(`(?:^|/)(group|host)_vars/([^/]+?)(?:\.ya?ml|\.json)?(?:/|$)`)
	// codeSetting finds the settings of ansible.cfg that name code.
	codeSetting = lazy.Regexp(`(?m)^(?:library|module_utils|\w+_plugins|vault_password_file)\s*[=:](.*)$`)
)

// ansibleSources tells what the runs of one project do with a file.
type ansibleSources struct {
	*sourceFinder
	project *ansible.Project
	root    string
	pieces  *digest.Ansible
	// known holds the files that the model sees a use of, and verbatim those of them that are taken as they are.
	known    map[string]*varfile.File
	verbatim plan.Verbatim
	// codeFolders holds what ansible.cfg names, and inventories the sources of hosts.
	codeFolders, inventories store.Scope
	// idle holds the files of variables that only plays without hosts load.
	idle      map[*varfile.File]bool
	mentioned func() mentions
	contents  func() map[store.Place]*store.Contents
}

func newAnsibleSources(s *sourceFinder, project *ansible.Project) *ansibleSources {
	a := &ansibleSources{
		sourceFinder: s,
		project:      project,
		root:         s.name(project.Root),
		pieces:       digest.NewAnsible(project, s.withHosts),
		known:        map[string]*varfile.File{},
		verbatim:     plan.VerbatimOf(project),
	}
	for _, f := range project.Files() {
		a.known[s.name(f.Abs)] = f
	}
	for f := range a.verbatim {
		a.known[s.name(f.Abs)] = f
	}
	for _, inventory := range project.Inventories {
		a.inventories = append(a.inventories, s.name(inventory))
	}
	settings := s.loader.Load(filepath.Join(project.Root, "ansible.cfg"))
	for _, match := range codeSetting().FindAllStringSubmatch(settings.Text, -1) {
		for folder := range strings.SplitSeq(match[1], ":") {
			folder = strings.TrimSpace(folder)
			if path.Clean(folder) != "." {
				a.codeFolders = append(a.codeFolders, path.Join(a.root, folder))
			}
		}
	}
	a.findIdle()
	a.mentioned = sync.OnceValue(a.findMentions)
	a.contents = sync.OnceValue(a.findContents)
	return a
}

func (a *ansibleSources) findIdle() {
	a.idle = map[*varfile.File]bool{}
	note := func(play *plan.Play, f *varfile.File) {
		idle, seen := a.idle[f]
		a.idle[f] = (idle || !seen) && !a.withHosts[play.Play]
	}
	noteLoad := func(play *plan.Play, load *plan.Load) {
		for _, f := range load.Files {
			note(play, f)
		}
	}
	for _, run := range plan.All(a.project) {
		for _, play := range run.Plays {
			for _, load := range play.Loads {
				noteLoad(play, load)
			}
		}
		for _, step := range run.Steps {
			if step.Load != nil {
				noteLoad(step.Play, step.Load)
			}
			if step.Calls == nil {
				continue
			}
			for _, set := range slices.Concat(step.Calls.Defaults, step.Calls.Vars) {
				for _, v := range set.All() {
					note(step.Play, v.File)
				}
			}
		}
	}
}

func (a *ansibleSources) findMentions() mentions {
	found := mentions{}
	for _, f := range a.project.Files() {
		if a.project.Kind(f) != ansible.TemplateFile {
			found.addValues(f)
		} else if strings.Contains(f.Text, "lookup") || strings.Contains(f.Text, "query") {
			found.addText(strings.Join(anyTag().FindAllString(f.Text, -1), " "))
		}
	}
	return found
}

func (a *ansibleSources) isTemplate(name string) bool {
	f := a.known[name]
	return f != nil && a.project.Kind(f) == ansible.TemplateFile && a.verbatim[f] == 0
}

// knownReading is for the files that the model sees a use of.
func (a *ansibleSources) knownReading(name string) (reading, bool) {
	f := a.known[name]
	if f == nil {
		return reading{}, false
	}
	if a.verbatim[f] != 0 {
		return reading{kind: store.CopiedSource}, true
	}
	switch a.project.Kind(f) {
	case ansible.TemplateFile:
		return reading{store.TemplateSource, a.splitTemplate}, true
	case ansible.VarsFile:
		reached := a.ownerIsKnown(name) && !a.idle[f]
		compared := func(variable string) bool { return reached && a.taken[[2]string{variable, ""}] }
		return asVariables(compared, a.pieces.Value), true
	case ansible.InventoryFile:
		return a.inventory(f), true
	}
	return parsing(
		store.TasksSource,
		func(f *varfile.File, found *store.Source) { found.Pieces = a.pieces.Pieces(f) },
	), true
}

func (a *ansibleSources) splitTemplate(f *varfile.File, found *store.Source) {
	template, err := a.project.WholeTemplate(f.Text)
	// With other delimiters, what looks like a statement or a comment is text.
	if err != nil || strings.Contains(ansible.Header(f.Text), "_string") {
		found.File[store.ContentKey] = digest.Text(f.Text)
		return
	}
	found.Pieces = digest.Template(f.Text, template)
}

// ownerIsKnown is false for the variables of a group or host that no inventory is seen to have.
func (a *ansibleSources) ownerIsKnown(name string) bool {
	owner := varsOwner().FindStringSubmatch(name)
	return owner == nil || slices.ContainsFunc(a.Targets, func(t *store.Target) bool {
		if owner[1] == "host" {
			return slices.Contains(t.Hosts, owner[2])
		}
		return owner[2] == "all" || !t.Groups[owner[2]].Empty()
	})
}

func (a *ansibleSources) inventory(f *varfile.File) reading {
	switch {
	case strings.HasPrefix(f.Text, "#!") || f.Err != nil:
		return reading{kind: inventorySource}
	case workspace.IsData(f.Abs) && source.Get(f.Root(), "plugin") != nil:
		return asYAML(inventorySource, &digest.YAML{Ordered: true})
	}
	// Its hosts, groups and variables are all compared.
	return reading{store.VariablesSource, func(*varfile.File, *store.Source) {}}
}

// likelyReading is for the files that a run may read by their place, or because something names them.
func (a *ansibleSources) likelyReading(name string) (reading, bool) {
	if a.codeFolders.Holds(name) && !forPeople().MatchString(path.Base(name)) {
		return reading{kind: pluginSource}, true
	}
	rest := strings.TrimPrefix(name, a.root+"/")
	inProject := store.Scope{a.root}.Holds(name)
	switch {
	case inProject && strings.Contains("/"+rest, "/files/") && !strings.HasPrefix(rest, ".") &&
		!strings.HasSuffix(rest, ".md") && !strings.HasPrefix(path.Base(rest), ".git"):
		return reading{kind: store.CopiedSource}, true
	case forPeople().MatchString(rest):
		return reading{}, false
	case !inProject:
	case path.Base(name) == "ansible.cfg":
		return asText(settingsSource, digest.INI), true
	case requirements().MatchString(rest) && workspace.IsData(name):
		return asYAML(requirementsSource, &digest.YAML{}), true
	case requirements().MatchString(rest):
		return asText(requirementsSource, digest.Lines), true
	case pluginFolder().MatchString(rest):
		return reading{kind: pluginSource}, true
	case dataFolder().MatchString(rest) && workspace.IsData(name):
		return asYAML(store.CopiedSource, &digest.YAML{}), true
	case dataFolder().MatchString(rest), roleLink().MatchString(rest) && a.loader.IsDir(a.path(name)):
		return reading{kind: store.CopiedSource}, true
	}
	if a.inventories.Holds(name) {
		return reading{kind: inventorySource}, true
	}
	// A link to a file that a run reads is a second name for it.
	if real := a.name(a.path(name)); real != name && a.known[real] != nil {
		return reading{kind: store.CopiedSource}, true
	}
	return reading{kind: store.CopiedSource}, a.mentioned().holds(name)
}
