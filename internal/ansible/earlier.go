package ansible

import (
	"cmp"
	"maps"
	"slices"

	"github.com/varmigrate/varmigrate/internal/varfile"
)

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

// noteRevision is for an earlier version with the same files but for their texts. Names lead to the same files in both.
func (p *Project) noteRevision(earlier *Project) {
	edited, isRevision := p.Loader.EditedSince(earlier.Loader)
	if !isRevision || !slices.Equal(p.Paths, earlier.Paths) {
		return
	}
	p.revision = &Revision{Earlier: earlier, Files: map[*varfile.File]*varfile.File{}}
	for _, path := range edited {
		p.revision.Files[earlier.Loader.Load(path)] = p.Loader.Load(path)
	}
	p.earlierSearches = earlier.searches.all()
}

// searched answers a question about files once. find may depend on which files there are, and not on their texts.
func (p *Project) searched(question search, find func() []*varfile.File) []*varfile.File {
	return p.searches.get(question, func() []*varfile.File {
		found, known := p.earlierSearches[question]
		if !known {
			return find()
		}
		found = slices.Clone(found)
		for i, f := range found {
			found[i] = p.Loader.Load(f.Abs)
		}
		return found
	})
}

// ParsedTexts counts the texts whose parsed form the project keeps.
func (p *Project) ParsedTexts() int { return p.templates.count() }

// A Revision is how a project differs from its settled earlier version: in the texts of some files, and nothing else.
type Revision struct {
	Earlier *Project
	// Files gives the new file for each that was edited.
	Files map[*varfile.File]*varfile.File
}

// Revision returns nil if there is no such version, and once the project is settled.
func (p *Project) Revision() *Revision { return p.revision }

// SettleLikeEarlier gives the project the playbooks, roles, kinds of files and problems that its earlier version came
// to. The caller must know that the edits change none of them. It returns the new role for each earlier one.
func (p *Project) SettleLikeEarlier() map[*Role]*Role {
	earlier := p.revision.Earlier
	for _, book := range earlier.Playbooks {
		p.Playbook(book.File)
	}
	for f, kind := range earlier.kinds {
		p.Use(cmp.Or(p.revision.Files[f], f), kind)
	}
	maps.Copy(p.problems, earlier.problems)
	// Hardly any of the questions will be asked now, and the next version may need the answers.
	for question := range p.earlierSearches {
		if question.task == nil || p.revision.Files[question.task.File] == nil {
			p.searched(question, nil)
		}
	}
	roles := make(map[*Role]*Role, len(earlier.roles))
	for dir, role := range earlier.roles {
		roles[role] = p.role(dir)
		roles[role].Name = role.Name // which is that of the link, if one led to it
	}
	return roles
}
