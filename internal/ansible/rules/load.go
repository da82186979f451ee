package rules

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/progress"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// An ansibleProject is the subject of the rules: one project, with the sites that Ansible evaluates.
type ansibleProject struct {
	*xref.Index
	kinds          *types.Inferrer
	verbatim       plan.Verbatim
	workspace      *workspace.Workspace
	callerSearches callerSearches
	// machineConflict, if it is not empty, says why no fix is made.
	machineConflict string
	wanted
	// files and sites hold those of the project's own that Ansible is taken to evaluate.
	files  []*varfile.File
	sites  []*ansibleSite
	siteOf map[*ansible.Site]*ansibleSite

	// defined holds the names that have a definition, in order.
	defined               []string
	inHostvars, onEntries map[string]bool
	hidden                func() *hiddenNames
	returnedFacts         func() *returnedFacts
	supplied              func() *suppliedNames
	mayChooseBecomeMethod func() bool
	// knownUses remembers what is done with each variable that has been followed.
	knownUses map[followedName]valueUses
	// The rest are built when they are first needed.
	shownDefinitions map[nameOfKind][]check.Related
	groupGuards      map[string]*groupGuards
	calls            func() map[string][]callInSite
	setters          func() map[assignedAt][]*ansible.Task
}

// An ansibleSite is a site as the rules see it.
type ansibleSite struct {
	*ansible.Site
	check.Snippet
	project *ansibleProject
	// guards is nil until it is needed.
	guards []guard
}

// CheckVersion refuses what is no release of ansible-core.
func CheckVersion(version string) error {
	_, err := release.Parse(version)
	return err
}

// NewLoader returns a loader that supplies each project. It serves all rounds of one run.
func NewLoader() check.Loader {
	searches := callerSearches{}
	return func(s *check.Session) error {
		var piped []string
		if s.Piped != nil && s.Piped.Err == nil {
			piped = []string{s.Piped.Name}
		}
		for _, root := range s.Workspace.AnsibleRoots(piped...) {
			progress.Stage(s.Context, "laying out the playbooks in %s", s.Loader.Show(root.Dir))
			if err := addProject(s, root, searches); err != nil {
				return err
			}
		}
		return nil
	}
}

func addProject(s *check.Session, root workspace.Root, searches callerSearches) error {
	opened, err := s.Workspace.Open(
		root,
		ansible.Options{Inventories: s.Inventories, ExtraVars: s.ExtraVars, Version: s.AnsibleVersion},
	)
	if err != nil {
		return err
	}
	isVarsFile := func(f *varfile.File) bool { return opened.Kind(f) == ansible.VarsFile }
	if opened.Empty() && !slices.ContainsFunc(opened.Files(), isVarsFile) {
		return nil
	}
	for _, name := range s.Inventories {
		if !strings.Contains(name, ",") && !s.Loader.IsDir(name) && !s.Loader.IsFile(name) {
			return fmt.Errorf("the inventory %s does not exist", name)
		}
	}
	var index *xref.Index
	var machineConflict string
	parallel.Do(func() { index = s.IndexOf(opened) }, func() { machineConflict = opened.MachineConflict() })
	p := &ansibleProject{
		Index:           index,
		kinds:           types.New(index),
		workspace:       s.Workspace,
		callerSearches:  searches,
		machineConflict: machineConflict,
	}
	p.hidden = sync.OnceValue(p.findHidden)
	p.returnedFacts = sync.OnceValue(func() *returnedFacts { return findReturnedFacts(p) })
	p.supplied = sync.OnceValue(func() *suppliedNames { return findSupplied(p) })
	p.mayChooseBecomeMethod = sync.OnceValue(p.namesBecomeMethod)
	p.shownDefinitions = map[nameOfKind][]check.Related{}
	p.groupGuards = map[string]*groupGuards{}
	p.calls = sync.OnceValue(p.indexCalls)
	p.setters = sync.OnceValue(p.indexSetters)
	p.knownUses = map[followedName]valueUses{}
	s.SupplyConcurrent(p)
	s.UseSettings(p.Root, p.Settings)
	p.isWanted = s.Wanted
	p.findFiles()
	parallel.Do(p.findHiddenAhead, p.findSites, func() {
		p.defined = slices.Sorted(maps.Keys(index.Definitions))
		p.inHostvars = namesReadInHostvars(index)
		p.onEntries = namesOnRoleEntries(index)
		for _, path := range p.Paths {
			s.Own(path)
		}
	})
	if note := p.Assumption(); note != "" {
		s.Notes = append(s.Notes, note)
	}
	for _, f := range p.files {
		if f.Err != nil && s.Asked(f.Abs) {
			s.Errors = append(s.Errors, f.Err)
		}
	}
	return nil
}

func (p *ansibleProject) findFiles() {
	p.verbatim = p.Verbatim
	for _, f := range p.Files() {
		isTemplate := p.Kind(f) == ansible.TemplateFile
		if p.verbatim[f] == plan.OnlyText || isTemplate && p.verbatim[f] != 0 {
			continue
		}
		if p.Owns(f) && (!isTemplate || p.Rendered(f) || filepath.Ext(f.Abs) == ".j2") {
			p.files = append(p.files, f)
		}
	}
}

func (p *ansibleProject) findSites() {
	evaluated := map[*varfile.File]bool{}
	for _, f := range p.files {
		evaluated[f] = true
	}
	p.siteOf = make(map[*ansible.Site]*ansibleSite, len(p.Sites))
	for _, site := range p.Sites {
		if evaluated[site.File] {
			p.addSite(site)
		}
	}
	p.findWanted()
}

func (p *ansibleProject) addSite(found *ansible.Site) {
	site := &ansibleSite{
		Site:    found,
		project: p,
		Snippet: check.Snippet{File: found.File, Scalar: found.Scalar, Value: found.Text, Shift: found.Shift},
	}
	// An INI file and key=value arguments have quotes and escapes of their own.
	site.ReadOnly = found.Shared || found.Form == ansible.WholeFile && p.Kind(found.File) == ansible.InventoryFile ||
		found.Form == ansible.KeyValue && strings.Contains(found.Text, `\`)
	site.OneWord = found.Shift > 0 && found.Scalar.Value[found.Shift-1] == '='
	site.ReadOnly = site.ReadOnly || p.verbatim[found.File] != 0
	p.sites = append(p.sites, site)
	p.siteOf[found] = site
}
