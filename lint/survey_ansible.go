package lint

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/uses"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

type ansibleProject struct {
	*uses.Index
	kinds    *types.Inferrer
	verbatim plan.Verbatim
	// machineConflict, if it is not empty, says why no fix is made.
	machineConflict string
	// files and sites hold those of the project's own that Ansible is taken to evaluate.
	files       []*varfile.File
	sites       []*ansibleSite
	siteOf      map[*ansible.Site]*ansibleSite
	expressions []expression

	// defined holds the names that have a definition, in order.
	defined               []string
	inHostvars, onEntries map[string]bool
	hidden                func() *hiddenNames
}

type ansibleSite struct {
	*ansible.Site
	text
	project     *ansibleProject
	expressions []expression
}

func (s *survey) addAnsible(found *workspace.Workspace, root workspace.Root) error {
	opened, err := found.Open(
		root,
		ansible.Options{Inventories: s.Inventories, ExtraVars: s.ExtraVars, Version: s.AnsibleVersion},
	)
	if err != nil ||
		opened.Empty() &&
			!slices.ContainsFunc(opened.Files(), func(f *varfile.File) bool { return opened.Kind(f) == ansible.VarsFile }) {
		return err
	}
	for _, name := range s.Inventories {
		if !strings.Contains(name, ",") && !s.loader.IsDir(name) && !s.loader.IsFile(name) {
			return fmt.Errorf("the inventory %s does not exist", name)
		}
	}
	index := uses.New(opened)
	p := &ansibleProject{Index: index, kinds: types.New(index), machineConflict: opened.MachineConflict()}
	p.hidden = sync.OnceValue(p.findHidden)
	s.projects = append(s.projects, p)
	s.settings[p.Root] = p.Settings
	parallel.Do(p.findSites, func() {
		p.defined = slices.Sorted(maps.Keys(index.Definitions))
		p.inHostvars = wordsBesideHostvars(index)
		p.onEntries = namesOnRoleEntries(index)
		for _, path := range p.Paths {
			s.known[path] = true
		}
	})
	if note := p.Assumption(); note != "" {
		s.notes = append(s.notes, note)
	}
	for _, f := range p.files {
		if f.Err != nil && s.asked(f.Abs) {
			s.errors = append(s.errors, f.Err)
		}
	}
	return nil
}

func (p *ansibleProject) findSites() {
	p.verbatim = plan.FindVerbatim(p.Project, p.Runs, p.Definitions)
	evaluated := map[*varfile.File]bool{}
	for _, f := range p.Files() {
		isTemplate := p.Kind(f) == ansible.TemplateFile
		if p.verbatim[f] == plan.OnlyText || isTemplate && p.verbatim[f] != 0 {
			continue
		}
		if p.Owns(f) && (!isTemplate || p.Rendered(f) || filepath.Ext(f.Abs) == ".j2") {
			p.files = append(p.files, f)
			evaluated[f] = true
		}
	}
	count := 0
	for _, site := range p.Sites {
		for _, tag := range site.Tags() {
			count += len(tag.Exprs)
		}
	}
	p.expressions = make([]expression, 0, count)
	p.siteOf = make(map[*ansible.Site]*ansibleSite, len(p.Sites))
	for _, site := range p.Sites {
		if evaluated[site.File] {
			p.addSite(site)
		}
	}
}

func (p *ansibleProject) addSite(found *ansible.Site) {
	site := &ansibleSite{
		Site:    found,
		project: p,
		text:    text{file: found.File, scalar: found.Scalar, value: found.Text, shift: found.Shift},
	}
	// An INI file and key=value arguments have quotes and escapes of their own.
	site.frozen = found.Shared || found.Form == ansible.WholeFile && p.Kind(found.File) == ansible.InventoryFile ||
		found.Form == ansible.KeyValue && strings.Contains(found.Text, `\`)
	site.oneWord = found.Shift > 0 && found.Scalar.Value[found.Shift-1] == '='
	site.frozen = site.frozen || p.verbatim[found.File] != 0
	first := len(p.expressions)
	for _, tag := range found.Tags() {
		written := inJinja
		if tag.Marks.Expr {
			written = inExpr
		}
		for _, root := range tag.Exprs {
			p.expressions = append(p.expressions, expression{site.text, root, written})
		}
	}
	p.sites = append(p.sites, site)
	p.siteOf[found] = site
	site.expressions = p.expressions[first:]
}

// mentions passes over the text between tags, which is most of a template.
func (site *ansibleSite) mentions(word string) bool {
	for _, tag := range site.Tags() {
		if strings.Contains(tag.In(site.value), word) {
			return true
		}
	}
	return false
}

// eachNode visits every node of the sites that mention one of some words.
func (p *pass) eachNode(visit func(site *ansibleSite, e expression, n ast.Node), words ...string) {
	for _, project := range p.projects {
		for _, site := range project.sites {
			if !slices.ContainsFunc(words, func(word string) bool { return site.mentions(word) }) {
				continue
			}
			for _, e := range site.expressions {
				ast.Walk(e.root, func(n ast.Node) bool {
					visit(site, e, n)
					return true
				})
			}
		}
	}
}

// eachTask visits every task, block and role entry.
func (p *pass) eachTask(visit func(*ansibleProject, *ansible.Task)) {
	for _, project := range p.projects {
		for _, f := range project.files {
			for _, task := range project.TasksIn(f) {
				visit(project, task)
			}
		}
	}
}

// reads reports whether a node reads the variable of that name, and nothing below it.
func (site *ansibleSite) reads(n ast.Node, name string) bool {
	read := site.project.ReadAt(site.Site, ast.Unparen(n))
	return read != nil && read.Name == name && !read.MaybeLocal
}

func (site *ansibleSite) kindOf(n ast.Node) types.Kind { return site.project.kinds.Of(site.Site, n) }

// definitionsOf gives the definitions of the name that a node reads, if their kinds are among those wanted.
func (site *ansibleSite) definitionsOf(n ast.Node, wanted types.Kind) []related {
	var places []related
	if read := site.project.ReadAt(site.Site, ast.Unparen(n)); read != nil {
		for _, v := range site.project.Definitions[read.Name] {
			if kind := site.project.kinds.OfDefinition(v); kind.May(wanted) {
				places = append(places, related{atVar(v), v.Name + " is " + (kind & wanted).String() + " here"})
			}
		}
	}
	return places
}

// isHostvarsOfHost reports whether a node is hostvars[h] or hostvars.h.
func (site *ansibleSite) isHostvarsOfHost(n ast.Node) bool {
	switch n := ast.Unparen(n).(type) {
	case *ast.Index:
		return site.reads(n.X, "hostvars")
	case *ast.Member:
		return site.reads(n.X, "hostvars")
	}
	return false
}
