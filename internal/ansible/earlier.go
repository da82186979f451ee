package ansible

import "github.com/varmigrate/varmigrate/internal/varfile"

// sitesOfKind are the sites that a file has if it is used as that kind.
type sitesOfKind struct {
	kind  Kind
	sites []*Site
}

// takeFrom takes over what a settled version of the project has made of the files that both share. Only what rests on a
// file's own text is taken, and nothing that leads back to that version.
func (p *Project) takeFrom(earlier *Project) {
	p.earlierSites = make(map[*varfile.File]sitesOfKind, len(earlier.kinds))
	for f, kind := range earlier.kinds {
		if !p.Loader.Shares(f) {
			continue
		}
		sites := earlier.siteFinder(f)()
		for _, site := range sites {
			site.parsed.useIn(earlier.templates.version)
		}
		p.earlierSites[f] = sitesOfKind{kind, sites}
		p.readBooks.take(&earlier.readBooks, f)
		p.taskLists.take(&earlier.taskLists, f)
		p.roleCalls.take(&earlier.roleCalls, f)
	}
	p.templates = earlier.templates.next()
}

// ParsedTexts counts the texts whose parsed form the project keeps.
func (p *Project) ParsedTexts() int { return len(p.templates.byText.all()) }
