package refactor

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// A handover is the option template_vars of a lookup, whose keys are variables in the template.
type handover struct {
	site    *ansible.Site
	terms   []ast.Node
	mapping ast.Node
}

func (s *search) handovers() (all []handover) {
	for _, site := range s.Sites {
		if !strings.Contains(site.Text, "template_vars") {
			continue
		}
		for _, tag := range site.Tags() {
			for _, root := range tag.Exprs {
				all = append(all, handoversIn(site, root)...)
			}
		}
	}
	return all
}

func handoversIn(site *ansible.Site, root ast.Node) (all []handover) {
	tree.Walk(root, func(n ast.Node) bool {
		callee, args := tree.Called(n)
		if !jinjanames.IsLookup(callee) || len(args) < 2 {
			return true
		}
		terms := slices.DeleteFunc(slices.Clone(args[1:]), xref.IsOption)
		for _, entry := range entriesBelow(n) {
			if entry.key == "template_vars" {
				all = append(all, handover{site, terms, ast.Unparen(entry.value)})
			}
		}
		return true
	})
	return all
}

func (s *search) definitionsHandedToTemplates() {
	for _, handed := range s.handovers() {
		entries, _ := entriesOf(handed.mapping)
		for _, entry := range entries {
			if entry.key == s.name {
				s.definitions = append(s.definitions, Definition{s.firstWord(handed.site, entry.written), vars.TaskVars})
			}
		}
	}
}

func (s *search) findComputedHandovers() {
	for _, handed := range s.handovers() {
		if _, complete := entriesOf(handed.mapping); complete {
			continue
		}
		keys := keysOf(s.values.of(handed.site, handed.mapping))
		if slices.Contains(textsOf(keys), s.name) || s.mayBeAny(keys) && s.mayBeNeededBy(handed) {
			s.possible(atExpression(handed.site, handed.mapping), "template_vars may define it")
		}
	}
}

// mayBeNeededBy reports whether the template of a lookup may read the name, itself or through other variables.
func (s *search) mayBeNeededBy(handed handover) bool {
	var names []string
	for _, term := range handed.terms {
		for _, text := range textsOf(s.values.of(handed.site, term)) {
			for _, site := range s.Sites {
				if site.Form != ansible.WholeFile || !fits(filepath.Base(text), filepath.Base(site.File.Abs)) {
					continue
				}
				if len(plan.RenderedNames(site)) > 0 {
					return true
				}
				names = append(names, s.NamesIn(site)...)
			}
		}
	}
	seen := map[string]bool{}
	for ; len(names) > 0; names = names[1:] {
		if !seen[names[0]] {
			seen[names[0]] = true
			for _, v := range s.Definitions[names[0]] {
				names = append(names, s.NamesInValue(v.Value)...)
			}
		}
	}
	return seen[s.name]
}

// An entry is a keyword argument, or a pair of a mapping whose key is a string.
type entry struct {
	key            string
	written, value ast.Node
}

// entriesOf takes {'a': 1} or dict(a=1) apart. complete says that the node has no other keys.
func entriesOf(n ast.Node) (entries []entry, complete bool) {
	if mapping, ok := n.(*ast.Map); ok {
		for _, pair := range mapping.Pairs {
			if key, isText := tree.Text(pair.Key); isText {
				entries = append(entries, entry{key, pair.Key, pair.Value})
			}
		}
		return entries, len(entries) == len(mapping.Pairs)
	}
	callee, args := tree.Called(n)
	if callee != "dict" {
		return nil, false
	}
	if len(args) == 1 {
		if inner, named := tree.Called(args[0]); inner == jinjanames.Named && len(named) == 1 {
			return entriesOf(named[0])
		}
	}
	for _, arg := range args {
		if keyword, ok := arg.(*ast.Keyword); ok {
			entries = append(entries, entry{keyword.Name, keyword, keyword.Value})
		}
	}
	return entries, len(entries) == len(args)
}

func entriesBelow(root ast.Node) (entries []entry) {
	for _, keyword := range ast.All[*ast.Keyword](root) {
		entries = append(entries, entry{keyword.Name, keyword, keyword.Value})
	}
	for _, mapping := range ast.All[*ast.Map](root) {
		own, _ := entriesOf(mapping)
		entries = append(entries, own...)
	}
	return entries
}
