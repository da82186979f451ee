package impact

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// eachScalar visits the keys and values at and below a node, through aliases.
func eachScalar(n *yaml.Node, visit func(*yaml.Node)) {
	var anchors map[*yaml.Node]bool
	for pending := []*yaml.Node{n}; len(pending) > 0; {
		next := source.Resolve(pending[len(pending)-1])
		pending = pending[:len(pending)-1]
		if next == nil || anchors[next] {
			continue
		}
		if next.Anchor != "" {
			if anchors == nil {
				anchors = map[*yaml.Node]bool{}
			}
			anchors[next] = true
		}
		if next.Kind == yaml.ScalarNode {
			visit(next)
		}
		pending = append(pending, next.Content...)
	}
}

// addValue links what the templates in a value read to its reader.
func (s *side) addValue(f *varfile.File, value *yaml.Node, reader node) {
	eachScalar(value, func(scalar *yaml.Node) {
		switch {
		case strings.HasPrefix(scalar.Value, "#jinja2:"): // it may choose other delimiters
			s.link(anyChange, reader)
		case ansible.Templated(scalar.Value):
			s.addSite(s.index.SiteAt(f, scalar, ansible.Value), reader)
		}
	})
}

// addConditions is addValue for bare expressions.
func (s *side) addConditions(f *varfile.File, conditions *yaml.Node, reader node) {
	eachScalar(conditions, func(scalar *yaml.Node) {
		site := s.index.SiteAt(f, scalar, ansible.Condition)
		if site.Template != nil && !site.HasExpr() { // what it gives is evaluated again
			s.link(anyChange, reader)
		}
		s.addSite(site, reader)
	})
}

// addQuoted is addConditions for those that only a run evaluates, and that are compared as they are written.
func (s *side) addQuoted(f *varfile.File, conditions *yaml.Node, reader node) {
	eachScalar(conditions, func(scalar *yaml.Node) { s.addSite(s.index.SiteAt(f, scalar, ansible.Condition), reader) })
}

func (s *side) addSite(site *ansible.Site, reader node) {
	if site.Err != nil {
		s.link(anyChange, reader)
		return
	}
	s.hasExpr = s.hasExpr || site.HasExpr()
	for _, read := range s.index.ReadsIn(site) {
		if read.IsComputed() {
			s.readPatterns[read.Name] = true
			s.link(node{kind: readPattern, name: read.Name}, reader)
			continue
		}
		s.link(variable(read.Name), reader)
		if reader.kind != taskGate && reader.kind != taskWork {
			s.link(node{kind: loopItem, name: read.Name}, reader)
		}
	}
	for _, name := range plan.RenderedNames(site) {
		s.addNamedFile(ansible.Search{}.PatternOf(name), fileRendered, reader)
	}
	if !strings.Contains(site.Text, "lookup") && !strings.Contains(site.Text, "q") {
		return
	}
	for _, tag := range site.Tags() {
		for _, root := range tag.Exprs {
			for _, call := range ast.All[*ast.Call](root) {
				s.addLookup(call, reader)
			}
		}
	}
}

// pureLookups are those whose results, as far as they can be known, come from their arguments and variables alone.
var pureLookups = strings.Fields(`list items dict subelements together nested cartesian sequence indexed_items
	flattened random_choice inventory_hostnames vars varnames env pipe lines url password prompt vars_file`)

func isPureLookup(plugin string) bool { return slices.Contains(pureLookups, plugin) }

func listsFiles(plugin string) bool { return plugin == "first_found" || plugin == "fileglob" }

func (s *side) addLookup(call *ast.Call, reader node) {
	callee, args := tree.Called(call)
	if !jinjanames.IsLookup(callee) || len(args) == 0 {
		return
	}
	plugin, _ := tree.Text(args[0])
	switch plugin = jinjanames.Short(plugin); {
	case isPureLookup(plugin):
	case listsFiles(plugin):
		s.link(listing, reader)
	case plugin == "template":
		s.addTerms(args[1:], fileRendered, reader)
	case plugin == "file":
		s.addTerms(args[1:], fileBytes, reader)
	default:
		s.link(anyChange, reader)
	}
}

// addTerms links the files that the arguments of a lookup name to their reader.
func (s *side) addTerms(terms []ast.Node, as kind, reader node) {
	for _, term := range terms {
		if option, ok := term.(*ast.Keyword); !ok {
			s.addNamedFile(ansible.Search{}.PatternOf(term), as, reader)
		} else if choosesDelimiter(option.Name) {
			s.link(anyChange, reader)
		}
	}
}

// choosesDelimiter reports whether an option makes a template read otherwise than it was parsed.
func choosesDelimiter(option string) bool { return strings.HasSuffix(option, "_string") }

// addNamedFile links the files that a name may stand for to their reader. Where a file is looked for depends on the
// step, so all files with the same last part count.
func (s *side) addNamedFile(pattern string, as kind, reader node) {
	base := path.Base(pattern)
	paths := s.pathsByBase()[base]
	// What is computed may have a slash in it, so only the end of such a name is known. An extension alone fits too many.
	if at := strings.LastIndex(base, ansible.Wildcard); at >= 0 {
		paths = nil
		if end := base[at+len(ansible.Wildcard):]; end != path.Ext(end) {
			paths = s.pathsEndingIn(end)
		}
	}
	if len(paths) == 0 {
		s.link(anyChange, reader)
		return
	}
	for _, found := range paths {
		s.addFile(s.Loader.Load(found), as, reader)
	}
}

func (s *side) pathsEndingIn(end string) (paths []string) {
	for base, named := range s.pathsByBase() {
		if strings.HasSuffix(base, end) {
			paths = append(paths, named...)
		}
	}
	return paths
}

func (s *side) addFile(f *varfile.File, as kind, reader node) {
	written := node{kind: fileBytes, name: s.Loader.Real(f.Abs)}
	s.link(listing, reader) // a new file may be found first
	if as == fileBytes {
		s.link(written, reader)
		return
	}
	s.link(s.addTemplate(f), reader)
}

// addTemplate links what a template reads to its text, and returns that.
func (s *side) addTemplate(f *varfile.File) node {
	written := node{kind: fileBytes, name: s.Loader.Real(f.Abs)}
	rendered := node{kind: fileRendered, name: written.name}
	if s.templatesRead[f] {
		return rendered
	}
	s.renderedPaths[rendered.name] = true
	s.templatesRead[f] = true
	s.link(written, rendered)
	s.link(variable("ansible_managed"), rendered)
	if sites := s.Sites(f); s.Kind(f) == ansible.TemplateFile && len(sites) == 1 {
		s.addSite(sites[0], rendered)
	} else if ansible.Templated(f.Text) || ansible.Header(f.Text) != "" {
		s.addSite(s.SiteOf(f, varfile.String(f.Text), ansible.WholeFile), rendered)
	}
	return rendered
}
