package refactor

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

const (
	computedRead       = "a computed name may be it"
	computedDefinition = "a computed name may define it"
)

func (s *search) mayBeAny(values []value) bool {
	return slices.ContainsFunc(textsOf(values), func(text string) bool { return fits(text, s.name) })
}

func (s *search) findComputedReads() {
	for _, read := range s.Computed {
		if !read.MayRead(s.name) {
			continue
		}
		site := read.Site
		switch {
		case read.Route == xref.Varnames:
			if _, args := tree.Called(read.Node); s.values.matcher(site, args[1:])(s.name) {
				s.possible(atExpression(site, read.Node), "the pattern of varnames may match it")
			}
		case read.Route == xref.DebugVar:
			if s.mayBeInCode(s.values.ofSite(site), true) {
				s.possible(atExpression(site, read.Node), computedRead)
			}
		case read.Spelling == read.Node:
			s.followWhole(read)
		case read.Route == xref.Hostvars && !s.mayBeOfHost():
		case s.mayStartPath(s.values.of(site, read.Spelling)):
			s.possible(atExpression(site, read.Spelling), computedRead)
		}
	}
	// These are as in vars['hostvars'].
	for name, held := range map[string]shape{"hostvars": byHost, "vars": oneHost} {
		for _, read := range s.AllReads(name) {
			if read.Route == xref.VarsKey || read.Route == xref.VarsLookup {
				s.follow(holder{site: read.Site, node: read.Node, shape: held, ofHosts: held == byHost})
			}
		}
	}
}

// mayStartPath reports whether a key, or a path such as a.b, may start with the name.
func (s *search) mayStartPath(values []value) bool {
	return slices.ContainsFunc(textsOf(values), func(text string) bool {
		first, _, _ := strings.Cut(text, ".")
		return fits(first, s.name)
	})
}

// mayBeOfHost reports whether hostvars may have the name. It lacks the variables of plays and roles.
func (s *search) mayBeOfHost() bool {
	return len(s.definitions) == 0 ||
		slices.ContainsFunc(s.definitions, func(d Definition) bool { return xref.OutlivesPlay(d.Level) })
}

var (
	quotedText = lazy.Regexp(`'[^']*'`)
	codeWord   = lazy.Regexp(`[\w\x00]+`)
)

// mayBeInCode reports whether texts that are evaluated as expressions may have the name. A word of which nothing is
// known counts only if it is likely to be a name.
func (s *search) mayBeInCode(code []value, unknownIsName bool) bool {
	for _, text := range textsOf(code) {
		if hasWord(text, s.name) {
			return true
		}
		for _, word := range codeWord().FindAllString(quotedText().ReplaceAllString(text, ""), -1) {
			if fits(word, s.name) && (unknownIsName || strings.Trim(word, unknown) != "") {
				return true
			}
		}
	}
	return false
}

// findInTemplatedConditions is for a condition with tags, whose result Ansible evaluates as an expression.
func (s *search) findInTemplatedConditions() {
	for _, site := range s.Sites {
		if site.Form != ansible.Condition || site.Template == nil || site.HasExpr() {
			continue
		}
		// The name that a var of debug starts with is a read like any other.
		isRead := func(read xref.Read) bool { return read.Route == xref.DebugVar && read.Name == s.name }
		if slices.ContainsFunc(s.ReadsIn(site), isRead) && len(wordsIn(site.Text, s.name)) == 1 {
			continue
		}
		if s.mayBeInCode(s.values.ofSite(site), false) {
			s.possible(inSite(site, 0, ""), "the condition is built from text that may have the name")
		}
	}
}

func (s *search) findComputedDefinitions() {
	for _, f := range s.Files() {
		for _, task := range s.TasksIn(f) {
			s.computedInTask(task)
			s.namedInArguments(task)
		}
	}
}

func (s *search) computedInTask(task *ansible.Task) {
	var names []string
	for _, v := range task.Written().All() {
		names = append(names, v.Name)
	}
	mappings := []string{source.Text(task.Keyword("vars"))}
	if task.Module == "set_fact" || task.Module == "add_host" {
		mappings = append(mappings, source.Text(task.Keyword("args")))
		// The words of a line such as {{ key }}={{ value }} are no arguments until they are evaluated.
		if key, _, isPair := strings.Cut(task.Free, "}}="); isPair {
			names = append(names, key+"}}")
		} else {
			mappings = append(mappings, task.Free)
		}
	}
	valuesOf := func(text string) []value { return s.values.ofNode(task.File, task, varfile.String(text)) }
	mayName := func(name string) bool { return ansible.Templated(name) && s.mayBeAny(valuesOf(name)) }
	mayHold := func(text string) bool { return ansible.Templated(text) && s.mayBeAny(keysOf(valuesOf(text))) }
	if slices.ContainsFunc(names, mayName) || slices.ContainsFunc(mappings, mayHold) {
		s.possible(atNode(task.File, cmp.Or(task.ModuleKey, task.Node)), computedDefinition)
	}
}

// namedInArguments is for the modules and loops that take the names of variables as data.
func (s *search) namedInArguments(task *ansible.Task) {
	f := task.File
	if kind, over := task.Loop(); kind == "vars" && s.mayBeAny(s.values.ofNode(f, nil, over)) {
		s.possible(atNode(f, over), "with_vars may read it")
	} else if kind == "varnames" {
		for _, text := range textsOf(s.values.ofNode(f, nil, over)) {
			if matches, err := regexp.MatchString(strings.ReplaceAll(text, unknown, ".*"), s.name); matches || err != nil {
				s.possible(atNode(f, over), "the pattern of varnames may match it")
			}
		}
	}
	hasKey := func(argument string) bool {
		return task.Arg(argument) != nil && s.mayBeAny(keysOf(s.values.ofNode(f, task, task.Arg(argument))))
	}
	switch {
	case task.Module == "set_stats" && hasKey("data"):
		s.possible(atNode(f, task.ModuleKey), "set_stats may hand it to the next job of a workflow, as a variable")
	case task.Module == "validate_argument_spec" && hasKey("argument_spec"):
		s.possible(atNode(f, task.ModuleKey), "validate_argument_spec may check it")
	}
}
