package xref

import (
	"regexp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// ComputedNames tells which names the computed reads of a project may give. It is narrower than [Read.MayRead], as it
// takes vars[item] to read what the project's own loop lists. It is not safe for concurrent use.
type ComputedNames struct {
	cursor      *Cursor
	exact       map[string]bool
	patterns    []string
	expressions []*regexp.Regexp

	// These are for the reads that may take any name: of any host, at some steps, or at a step that is not known.
	anyOfHosts bool
	anyAt      []*plan.Step
	anyAtAll   bool
}

// mostValuesSeen bounds the work of following one computed name.
const mostValuesSeen = 20000

// ComputedNames follows each computed read to the texts that it is made of.
func (x *Index) ComputedNames() *ComputedNames {
	c := &ComputedNames{cursor: x.NewCursor(), exact: map[string]bool{}}
	for _, read := range x.Computed {
		finder := &textFinder{Index: x, budget: mostValuesSeen}
		switch {
		case read.Route == Varnames:
			_, args := tree.Called(read.Node)
			terms := slices.DeleteFunc(slices.Clone(args[1:]), IsOption)
			for _, text := range finder.inAll(read.Site, terms, nil) {
				c.addExpression(read, text)
			}
		case !IsWhollyComputed(read.Name):
			c.addPattern(read.Name)
		case read.Spelling == read.Node:
			c.addWhole(read, finder)
		default:
			c.addTexts(read, finder.inExpression(read.Site, read.Spelling, nil))
		}
	}
	return c
}

// addWhole is for vars or a host's variables, of which no key is taken.
func (c *ComputedNames) addWhole(read *Read, finder *textFinder) {
	parents := tree.Parents(read.Root)
	switch parent := parents[read.Node].(type) {
	case *ast.Test:
		if parent.X == read.Node {
			return
		}
	case *ast.Binary:
		if (parent.Op == ast.In || parent.Op == ast.NotIn) && parent.Right == read.Node {
			if !isMagic(read.Node, "hostvars") {
				c.addTexts(read, finder.inExpression(read.Site, parent.Left, nil))
			}
			return
		}
	}
	paths, picks := finder.pickedFromHosts(read, parents)
	if !picks || read.Route != Hostvars {
		c.addAny(read)
		return
	}
	for _, word := range words(strings.Join(paths, " ")) {
		c.exact[word] = true
	}
}

func (c *ComputedNames) addTexts(read *Read, texts []string) {
	for _, text := range texts {
		if end := strings.IndexAny(text, ".["); end > 0 { // debug's var and attribute take a path
			text = text[:end]
		}
		if isVague(text) {
			c.addAny(read)
			return
		}
		c.addPattern(strings.ReplaceAll(text, anyText, ansible.Wildcard))
	}
}

func (c *ComputedNames) addPattern(pattern string) {
	if !strings.Contains(pattern, ansible.Wildcard) {
		c.exact[pattern] = true
	} else if !slices.Contains(c.patterns, pattern) {
		c.patterns = append(c.patterns, pattern)
	}
}

// addExpression takes a term of varnames, which searches each name for it.
func (c *ComputedNames) addExpression(read *Read, text string) {
	if isVague(text) {
		c.addAny(read)
		return
	}
	word := strings.TrimSuffix(strings.TrimPrefix(text, "^"), "$")
	if len(word) == len(text)-len("^$") && !strings.ContainsFunc(word, func(r rune) bool { return !isWordLetter(r) }) {
		c.exact[word] = true
	} else if expression, err := regexp.Compile(strings.ReplaceAll(text, anyText, ".*")); err == nil {
		c.expressions = append(c.expressions, expression)
	} else {
		c.addAny(read) // Python has more syntax
	}
}

func (c *ComputedNames) addAny(read *Read) {
	if read.Route == Hostvars {
		c.anyOfHosts = true
		return
	}
	steps := c.cursor.index.evaluating(read.Site)
	// A variable's value is evaluated wherever that is used.
	c.anyAtAll = c.anyAtAll || len(steps) == 0 || read.Site.Variable != "" && read.Site.Task == nil
	for _, step := range steps {
		if !slices.Contains(c.anyAt, step) {
			c.anyAt = append(c.anyAt, step)
		}
	}
}

// MayGive reports whether any of the reads may be of a name that the project defines.
func (c *ComputedNames) MayGive(name string) bool {
	return c.anyAtAll || c.exact[name] || c.anyOfHosts && c.cursor.index.Levels[name].Any(OutlivesPlay) ||
		slices.ContainsFunc(c.patterns, func(pattern string) bool { return vars.MatchesPattern(pattern, name) }) ||
		slices.ContainsFunc(c.expressions, func(expression *regexp.Regexp) bool { return expression.MatchString(name) }) ||
		slices.ContainsFunc(c.anyAt, func(step *plan.Step) bool { return c.cursor.InReach(step, name) })
}
