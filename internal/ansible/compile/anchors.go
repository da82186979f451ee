package compile

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// An anchor is a read of playbook_dir, inventory_dir, role_path or a variable made of one, at the start of a path.
type anchor struct {
	site *ansible.Site
	node ast.Node
	// dirs holds what it may give, and tails what may follow it in the path.
	dirs, tails []string
}

// magicFiles holds the magic variables that name a file of the project. The folder of one is an anchor too.
var magicFiles = []string{"inventory_file", "ansible_config_file"}

func (a anchor) paths() []string { return product(a.dirs, a.tails) }

func (p *pathFinder) findAnchored() map[string]bool {
	readers := map[string][]string{}
	for name, definitions := range p.Definitions {
		for _, v := range definitions {
			for _, read := range p.ReadsInValue(v.File, v.Value) {
				readers[read.Name] = append(readers[read.Name], name)
			}
		}
	}
	anchored := map[string]bool{}
	folders := []string{"playbook_dir", "inventory_dir", "role_path"}
	for queue := slices.Concat(folders, magicFiles); len(queue) > 0; queue = queue[1:] {
		if !anchored[queue[0]] {
			anchored[queue[0]] = true
			queue = append(queue, readers[queue[0]]...)
		}
	}
	return anchored
}

// anchors lists those of the whole project.
func (p *pathFinder) anchors() []anchor {
	var found []anchor
	for _, f := range p.Project.Files() {
		for _, site := range p.Project.Sites(f) {
			if !slices.ContainsFunc(p.ReadsOf(site), func(read *reach.Read) bool { return p.anchored[read.Name] }) {
				continue
			}
			search := anchorSearch{pathFinder: p, site: site, at: place{file: f, task: site.Task}}
			if site.Template != nil {
				search.inParts(site.Template.Parts, "", []string{""})
			} else {
				search.in(site.Expression, []string{""})
			}
			found = append(found, search.found...)
		}
	}
	return found
}

type anchorSearch struct {
	*pathFinder
	site  *ansible.Site
	at    place
	found []anchor
}

// inParts goes through what is joined into one text, from its end, since each part is followed by the later ones.
func (s *anchorSearch) inParts(parts []ast.Node, separator string, tails []string) {
	for _, part := range slices.Backward(parts) {
		s.in(part, tails)
		tails = product(product([]string{separator}, s.pathsOf(s.at, part)), tails)
		for i, tail := range tails {
			tails[i] = tail[:strings.IndexAny(tail+" ", wordBreaks)]
		}
	}
}

func (s *anchorSearch) in(n ast.Node, tails []string) {
	n = ast.Unparen(n)
	name, args := tree.Applied(n)
	suffix, passesPath := pathSuffixes[name]
	parts, separator := joined(n)
	switch output, isOutput := n.(*ast.Output); {
	case isOutput:
		s.in(output.X, tails)
	case parts != nil:
		s.inParts(parts, separator, tails)
	case name == "dirname" && len(args) == 1 && slices.Contains(magicFiles, s.nameOf(args[0])):
		s.found = append(s.found, anchor{s.site, n, s.pathsOf(s.at, n), slices.Clone(tails)})
	case passesPath && len(args) == 1:
		s.in(args[0], product([]string{suffix}, tails))
	case len(args) > 1 && jinjanames.IsDefault(name):
		s.in(args[0], tails)
		s.in(args[1], tails)
	case s.anchored[s.nameOf(n)]:
		s.found = append(s.found, anchor{s.site, n, s.pathsOf(s.at, n), slices.Clone(tails)})
	default:
		s.inChildren(n, tails)
	}
}

func (s *anchorSearch) inChildren(n ast.Node, tails []string) {
	switch n := n.(type) {
	case *ast.Block:
		for _, clause := range n.Clauses {
			s.in(clause.Tag, []string{""})
			s.inParts(clause.Body, "", tails)
		}
	case *ast.Conditional:
		s.in(n.Cond, []string{""})
		s.in(n.Then, tails)
		s.in(n.Else, tails)
	default:
		ast.Walk(n, func(child ast.Node) bool {
			if child != n {
				s.in(child, []string{""})
			}
			return child == n
		})
	}
}

// wordBreaks end a path in a command line.
const wordBreaks = " \t\r\n\"'`;|&<>()=,:"

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(wordBreaks, r) })
}

// isRelative reports whether a pattern is known to be a relative path.
func isRelative(pattern string) bool {
	return pattern != "" && !filepath.IsAbs(pattern) && !strings.ContainsAny(pattern[:1], ansible.Wildcard+"/~$-")
}

// under gives the paths that a pattern stands for, if a relative one starts at one of some folders.
func under(dirs []string, pattern string) []string {
	if !isRelative(pattern) {
		return []string{pattern}
	}
	return product(dirs, []string{"/" + pattern})
}
