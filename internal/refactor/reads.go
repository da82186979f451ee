package refactor

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

func (s *search) findReads() {
	for _, read := range s.AllReads(s.name) {
		site := read.Site
		switch read.Route {
		case xref.Direct:
			s.readers[site] = append(s.readers[site], read.Node)
			for _, link := range linksOf(read.Node) {
				s.reads = append(s.reads, s.lastWord(site, link))
			}
			if read.MaybeLocal {
				s.obstacle(atExpression(site, read.Node), "the template may have set the name itself by here")
			}
		case xref.Embedded:
			s.readEmbedded(read)
		default:
			s.readKey(site, read.Spelling)
		}
	}
	if len(s.LoadsInto(s.name)) > 0 {
		s.findReadsAsNamespace()
	}
}

// linksOf takes Play.x ?? Host.x apart.
func linksOf(n ast.Node) []ast.Node {
	if pair, ok := n.(*ast.Binary); ok {
		return append(linksOf(pair.Left), linksOf(pair.Right)...)
	}
	return []ast.Node{n}
}

// readKey notes the x of hostvars[h].x, or of a string such as 'x' or 'x.y'.
func (s *search) readKey(site *ansible.Site, key ast.Node) {
	if _, isMember := key.(*ast.Member); isMember {
		s.reads = append(s.reads, s.lastWord(site, key))
	} else {
		s.reads = append(s.reads, s.firstWord(site, key))
	}
}

func (s *search) firstWord(site *ansible.Site, n ast.Node) Place {
	if offsets := wordsIn(n.Range().In(site.Text), s.name); len(offsets) > 0 {
		return inSite(site, n.Range().Start+offsets[0], s.name)
	}
	return atExpression(site, n)
}

func (s *search) lastWord(site *ansible.Site, n ast.Node) Place {
	if offsets := wordsIn(n.Range().In(site.Text), s.name); len(offsets) > 0 {
		return inSite(site, n.Range().Start+offsets[len(offsets)-1], s.name)
	}
	return atExpression(site, n)
}

// findReadsAsNamespace finds the common of Play.common.x, which the index has as a read of x.
func (s *search) findReadsAsNamespace() {
	for _, site := range s.Sites {
		if !site.HasExpr() || !strings.Contains(site.Text, s.name) {
			continue
		}
		for _, reference := range site.References(s.Reader) {
			for i, link := range linksOf(reference.Node) {
				owner, _, ok := tree.Keyed(link)
				if ok && i < len(reference.Chain) && reference.Chain[i].Namespace == s.name {
					s.reads = append(s.reads, s.lastWord(site, owner))
				}
			}
		}
	}
}

// readEmbedded is for a tag inside a string. Ansible evaluates it in a condition and in the argument of a lookup. In a
// template file it is otherwise text, and in a value that depends on the release.
func (s *search) readEmbedded(read *xref.Read) {
	site := read.Site
	literal := read.Node.Range()
	inLookup := false
	tree.Walk(read.Root, func(n ast.Node) bool {
		callee, _ := tree.Called(n)
		inLookup = inLookup || jinjanames.IsLookup(callee) && holds(n, read.Node)
		return true
	})
	if !inLookup && site.Form == ansible.WholeFile && s.Kind(site.File) == ansible.TemplateFile {
		return
	}
	if !inLookup && site.Form != ansible.Condition {
		s.possible(s.firstWord(site, read.Node), "a string has it in a tag, which Ansible may evaluate later")
		return
	}
	template, err := s.Template(literal.In(site.Text))
	if err != nil {
		s.reads = append(s.reads, atExpression(site, read.Node))
		return
	}
	for _, reference := range s.Reader.AllInTemplate(template) {
		if reference.Name == s.name {
			s.reads = append(s.reads, inSite(site, literal.Start+reference.Node.Range().Start, s.name))
		}
	}
}

func holds(outer, inner ast.Node) bool {
	return outer.Range().Start <= inner.Range().Start && inner.Range().End <= outer.Range().End
}
