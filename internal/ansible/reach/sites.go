package reach

import (
	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A siteIndex finds the sites of files, values and tasks. Only one goroutine may add to it, while no other reads it.
type siteIndex struct {
	sites    map[*ansible.Site]*site
	byScalar map[*yaml.Node]*site
	// built holds the sites of texts that are no scalars of a file.
	built     map[*yaml.Node]*site
	ofFile    map[*varfile.File][]*site
	ofPlay    map[*ansible.Play][]*site
	ofValue   map[*yaml.Node][]*site
	ofTask    map[*ansible.Task]*taskSites
	oldValues map[*varfile.Var]*site
}

func newSiteIndex(sites int) siteIndex {
	return siteIndex{
		sites:     make(map[*ansible.Site]*site, sites),
		byScalar:  make(map[*yaml.Node]*site, sites),
		built:     map[*yaml.Node]*site{},
		ofFile:    map[*varfile.File][]*site{},
		ofPlay:    map[*ansible.Play][]*site{},
		ofValue:   make(map[*yaml.Node][]*site, sites),
		ofTask:    map[*ansible.Task]*taskSites{},
		oldValues: map[*varfile.Var]*site{},
	}
}

func (a *Analysis) indexFiles(files ...*varfile.File) {
	var written []*ansible.Site
	for _, f := range files {
		if _, indexed := a.ofFile[f]; !indexed {
			a.ofFile[f] = nil
			written = append(written, a.Project.Sites(f)...)
		}
	}
	for _, s := range parallel.Map(written, a.readSite) {
		a.add(s)
		a.byScalar[s.Scalar] = s
		a.ofFile[s.File] = append(a.ofFile[s.File], s)
		if s.Play != nil {
			a.ofPlay[s.Play] = append(a.ofPlay[s.Play], s)
		}
	}
}

func (a *Analysis) add(s *site) {
	a.sites[s.Site] = s
	for _, read := range s.reads {
		read.name = a.name(read.Name)
		read.Number = len(a.Reads)
		a.Reads = append(a.Reads, read)
		read.ordinal = read.name.reads
		read.name.reads++
	}
	for _, text := range s.inHostvars {
		a.name(text)
	}
}

func (a *Analysis) build(f *varfile.File, n *yaml.Node, form ansible.Form) *site {
	s := a.readSite(a.Project.SiteOf(f, n, form))
	for _, read := range s.reads {
		read.Fixed = true
	}
	a.add(s)
	return s
}

// ReadsOf lists the reads of a site, in the order of its text. For the sites of the project's files it is safe for
// concurrent use.
func (a *Analysis) ReadsOf(written *ansible.Site) []*Read {
	if a.sites[written] == nil {
		a.add(a.readSite(written))
	}
	return a.sites[written].reads
}

// ReadsInValue lists the reads at and below a node of a file.
func (a *Analysis) ReadsInValue(f *varfile.File, n *yaml.Node) []*Read {
	var reads []*Read
	for _, s := range a.sitesOfValue(f, n) {
		reads = append(reads, s.reads...)
	}
	return reads
}

func (a *Analysis) sitesOfValue(f *varfile.File, n *yaml.Node) []*site {
	sites, known := a.ofValue[n]
	if !known && n != nil {
		if _, indexed := a.ofFile[f]; !indexed {
			a.indexFiles(f)
		}
		sites = a.appendSites(nil, f, n)
		a.ofValue[n] = sites
	}
	return sites
}

// appendSites appends the sites at and below a node.
func (a *Analysis) appendSites(sites []*site, f *varfile.File, n *yaml.Node) []*site {
	switch n = source.Resolve(n); {
	case n.Tag == "!unsafe" || source.IsVaulted(n):
	case n.Kind != yaml.ScalarNode:
		for _, child := range n.Content {
			sites = a.appendSites(sites, f, child)
		}
	case a.byScalar[n] != nil:
		sites = append(sites, a.byScalar[n])
	case ansible.Templated(n.Value):
		if a.built[n] == nil {
			a.built[n] = a.build(f, n, ansible.Value)
		}
		sites = append(sites, a.built[n])
	}
	return sites
}

// OldValue returns the read by which a set with a conflict gets the value that it adds to, and nil for any other.
func (a *Analysis) OldValue(task *ansible.Task, assignment ansible.Assignment) *Read {
	if s := a.oldValue(task, assignment); s != nil {
		return s.reads[0]
	}
	return nil
}

func (a *Analysis) oldValue(task *ansible.Task, assignment ansible.Assignment) *site {
	if assignment.Conflict != "" && a.oldValues[assignment.Var] == nil {
		text := varfile.String(`{{= $env["` + assignment.Name + `"] }}`)
		text.Line = assignment.Line
		text.Column = assignment.Value.Column
		if s := a.build(task.File, text, ansible.Value); len(s.reads) > 0 {
			s.Task = task
			a.oldValues[assignment.Var] = s
		}
	}
	return a.oldValues[assignment.Var]
}
