package roundtrip

import (
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/equivalence"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// projectFacts holds what comparisons ask of the original project, which several goroutines may not ask itself.
type projectFacts struct {
	equivalence.Rules
	kinds map[*varfile.File]ansible.Kind
	sites map[*varfile.File][]*ansible.Site
	// privateImports is set if an import_role may hide the role's variables unless it says otherwise.
	privateImports bool
	readsPublic    func() bool
}

func readProjectFacts(project *ansible.Project) *projectFacts {
	facts := &projectFacts{
		kinds: map[*varfile.File]ansible.Kind{},
		sites: map[*varfile.File][]*ansible.Site{},
		Rules: equivalence.In(project),
	}
	for _, f := range project.Files() {
		facts.kinds[f] = project.Kind(f)
		facts.sites[f] = project.Sites(f)
	}
	for _, book := range project.Playbooks {
		if private := project.Config(book.Dir).PrivateRoleVars; private != nil && *private {
			facts.privateImports = true
		}
	}
	facts.readsPublic = sync.OnceValue(func() bool { return facts.reads("public") })
	return facts
}

func (p *projectFacts) reads(name string) bool {
	reader := scoped.Reader{IsNamespace: func(string) bool { return false }}
	isName := func(reference scoped.Reference) bool { return reference.Name == name }
	for _, sites := range p.sites {
		for _, site := range sites {
			if strings.Contains(site.Text, name) && slices.ContainsFunc(site.References(reader), isName) {
				return true
			}
		}
	}
	return false
}
