package xref

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/parallel"
)

// A Read is one use of a name. If the name is computed it is a pattern, with [ansible.Wildcard] for the unknown parts.
type Read struct {
	*scoped.Reference
	Site  *ansible.Site
	Route Route
	// Spelling is the part of an indirect read that gives the name, such as the 'x' of vars['x'].
	Spelling ast.Node
}

// A Route is how a read comes by its variable.
type Route int

// The routes.
const (
	Direct     Route = iota // x, Host.x, debug: var=x
	Hostvars                // hostvars[h].x, map('extract', hostvars, 'x'), hostvars.values() | map(attribute='x')
	VarsKey                 // vars['x'], vars.get('x')
	VarsLookup              // lookup('vars', 'x')
	Varnames                // lookup('varnames', '^x')
	DebugVar                // debug: var={{ prefix }}_x
	Embedded                // lookup('pipe', 'echo {{ x }}')
)

// IsComputed reports whether the read's name is a pattern.
func (r *Read) IsComputed() bool { return strings.Contains(r.Name, ansible.Wildcard) }

// MayRead reports whether the read's name is that one, or is a pattern that fits it.
func (r *Read) MayRead(name string) bool { return vars.MatchesPattern(r.Name, name) }

// Position returns the line and column at which the name is written, or else what computes it.
func (r *Read) Position() (line, column int) {
	if r.Spelling == nil {
		return r.Site.Position(r.Node.Range().Start)
	}
	span := r.Spelling.Range()
	return r.Site.Position(span.Start + max(0, lastWord(span.In(r.Site.Text), r.Name)))
}

// lastWord returns the offset at which a text last has a word that is no part of a longer one, or -1.
func lastWord(text, word string) int {
	isLetter := func(at int) bool { return at >= 0 && at < len(text) && isWordLetter(rune(text[at])) }
	for at := len(text) - len(word); at >= 0; at-- {
		if strings.HasPrefix(text[at:], word) && !isLetter(at-1) && !isLetter(at+len(word)) {
			return at
		}
	}
	return -1
}

func isWordLetter(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func (x *Index) indexReads() {
	sites := slices.Concat(x.Sites, x.embeddedArguments)
	x.bySite = make(map[*ansible.Site][]Read, len(sites))
	for i, reads := range parallel.Map(sites, x.scan) {
		x.bySite[sites[i]] = reads
		for j := range reads {
			switch read := &reads[j]; {
			case read.IsComputed():
				x.Computed = append(x.Computed, read)
			case read.Route == Direct && i < len(x.Sites):
				x.Reads[read.Name] = append(x.Reads[read.Name], read)
			default:
				x.indirect[read.Name] = append(x.indirect[read.Name], read)
			}
		}
	}
}

func (x *Index) scan(site *ansible.Site) []Read {
	references := site.References(x.Reader)
	reads := make([]Read, 0, len(references))
	for _, tag := range site.Tags() {
		for _, root := range tag.Exprs {
			first := len(reads)
			for len(references) > 0 && references[0].Root == root {
				reads = append(reads, Read{Reference: &references[0], Site: site})
				references = references[1:]
			}
			reads = append(reads, x.indirectReads(site, root, reads[first:])...)
		}
	}
	return append(reads, x.computedDebugVar(site)...)
}

// AllReads lists the reads of a name by every route. Those that may only compute it are in [Index.Computed].
func (x *Index) AllReads(name string) []*Read { return slices.Concat(x.Reads[name], x.indirect[name]) }

// ReadsIn lists the reads of a site by every route, expression by expression. The site need not be one of the index.
// The caller must not change them.
func (x *Index) ReadsIn(site *ansible.Site) []Read {
	if reads, indexed := x.bySite[site]; indexed {
		return reads
	}
	return x.scan(site)
}

// ReadAt returns the direct read that a node of a site is, or nil.
func (x *Index) ReadAt(site *ansible.Site, n ast.Node) *Read {
	if n == nil {
		return nil
	}
	// The expressions are in order, but the names in one are not: a if b is read from b on.
	reads := x.bySite[site]
	first := sort.Search(len(reads), func(i int) bool { return reads[i].Root.Range().End > n.Range().Start })
	for i := first; i < len(reads) && reads[i].Root == reads[first].Root; i++ {
		if reads[i].Node == n && reads[i].Route == Direct {
			return &reads[i]
		}
	}
	return nil
}
