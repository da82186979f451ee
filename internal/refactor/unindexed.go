package refactor

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// The searches in this file go by the text, where the index has no site. What they find is never edited.

const unusedFile = "the file reads it, though no playbook is seen to use the file"

// unknownWords lists the places of the name in a file that are no known definition or read.
func (s *search) unknownWords(f *varfile.File) (words []Place) {
	offsets := wordsIn(f.Text, s.name)
	if len(offsets) == 0 {
		return nil
	}
	known := s.places()
	for _, offset := range offsets {
		if at := spelling(f, offset, s.name); !slices.Contains(known, at) {
			words = append(words, at)
		}
	}
	return words
}

// possibleAtUnknownWord notes the first of those that is not on a line of comment.
func (s *search) possibleAtUnknownWord(f *varfile.File, why string) {
	for _, at := range s.unknownWords(f) {
		if !startsComment(f.Text[lineAround(f.Text, at.Start).Start:at.Start]) {
			s.possible(at, why)
			return
		}
	}
}

func (s *search) possibleAtKey(f *varfile.File, why string) {
	keys := keysIn(f.Text, s.name)
	for _, at := range s.unknownWords(f) {
		if slices.Contains(keys, at.Start) {
			s.possible(at, why)
		}
	}
}

func startsComment(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "#") }

// wholeTag also matches GitHub's ${{ }}, so that it can be passed over.
var wholeTag = lazy.Regexp(`(?s)\$?\{\{.*?\}\}|\{%.*?%\}`)

// findInUnusedTemplates looks at the tags of files of any type, since a computed name may lead to any.
func (s *search) findInUnusedTemplates() {
	for _, path := range s.Paths {
		f := s.Loader.Load(path)
		if s.Kind(f) != 0 || s.Verbatim[f] != 0 || strings.Contains(s.relative(path), "/.") ||
			!hasWord(f.Text, s.name) || isDocument(f) && !s.mayRenderDocument(f) {
			continue
		}
		for _, span := range wholeTag().FindAllStringIndex(f.Text, -1) {
			tag := f.Text[span[0]:span[1]]
			for _, offset := range wordsIn(tag, s.name) {
				at := span[0] + offset
				isKey := tag[offset-1] == '.' && !strings.Contains(tag[:offset], "vars")
				inComment := workspace.IsData(path) && startsComment(f.Text[lineAround(f.Text, at).Start:at])
				if tag[0] != '$' && !isKey && !inComment {
					s.possible(spelling(f, at, s.name), unusedFile)
				}
			}
		}
	}
}

// mayRenderDocument reports whether a computed name may lead to a text or a page. A manual only quotes tags.
func (s *search) mayRenderDocument(f *varfile.File) bool {
	if extension := filepath.Ext(f.Abs); extension != ".txt" && extension != ".html" {
		return false
	}
	for task := range s.Steps {
		if task != nil && task.Module == "template" && strings.HasSuffix(source.Text(task.Arg("src")), "}}") {
			return true
		}
	}
	return false
}

// findInUnusedTasks looks at what may be a list of tasks, for the places that take a name without a tag.
func (s *search) findInUnusedTasks(f *varfile.File) {
	const why = "a task has it, though no playbook is seen to use the file"
	var inTasks func(list *yaml.Node)
	inTasks = func(list *yaml.Node) {
		for _, task := range source.Items(list) {
			for key, value := range source.Pairs(task) {
				switch name := ansible.ShortModule(key.Value); {
				case name == "block" || name == "rescue" || name == "always":
					inTasks(value)
				case slices.Contains(conditionKeys, name) || name == "register":
					s.possibleBelow(f, value, unusedFile)
				case name == "vars" || name == "loop_control":
					s.possibleBelow(f, value, why)
				default:
					s.findInOptions(f, name, value, why)
				}
			}
		}
	}
	inTasks(f.Root())
}

// optionsWithNames holds the option of a module that takes a variable's name or an expression, without a tag.
var optionsWithNames = map[string]string{"debug": "var", "assert": "that", "include_vars": "name"}

func (s *search) findInOptions(f *varfile.File, module string, options *yaml.Node, why string) {
	option, takesName := optionsWithNames[module]
	switch {
	case options == nil:
	case module == "set_fact" || module == "add_host", takesName && strings.Contains(source.Text(options), option+"="):
		s.possibleBelow(f, options, why)
	case takesName:
		s.possibleBelow(f, source.Get(options, option), why)
	}
}

func (s *search) possibleBelow(f *varfile.File, n *yaml.Node, why string) {
	if n = source.Resolve(n); n == nil {
		return
	}
	for _, offset := range wordsIn(n.Value, s.name) {
		at := inScalar(f, n, offset, s.name)
		if !strings.HasSuffix(n.Value[:offset], ".") && !slices.Contains(s.places(), at) {
			s.possible(at, why)
		}
	}
	for _, child := range n.Content {
		s.possibleBelow(f, child, why)
	}
}

// findInRareForms is for the options that reach a module through module_defaults, or inside the mapping of an action.
func (s *search) findInRareForms(f *varfile.File) {
	if !hasWord(f.Text, s.name) {
		return
	}
	var holders []*yaml.Node
	if s.Kind(f) == ansible.PlaybookFile {
		for _, play := range s.Playbook(f).Plays {
			holders = append(holders, play.Node)
		}
	}
	for _, task := range s.TasksIn(f) {
		holders = append(holders, task.Node, task.Apply())
		s.findInAction(f, source.Get(task.Node, "action"))
		s.findInAction(f, source.Get(task.Node, "local_action"))
	}
	for _, holder := range holders {
		for _, defaults := range ansible.Listed(source.Get(holder, "module_defaults")) {
			for module, options := range source.Pairs(defaults) {
				if option, ok := optionsWithNames[ansible.ShortModule(module.Value)]; ok {
					s.possibleBelow(f, source.Get(options, option), "module_defaults gives the name to a module")
				}
			}
		}
	}
}

func (s *search) findInAction(f *varfile.File, action *yaml.Node) {
	const why = "the action has the name among its arguments"
	line := source.Get(action, "module")
	if words := strings.Fields(source.Text(line)); len(words) > 0 {
		s.findInOptions(f, ansible.ShortModule(words[0]), line, why)
		s.findInOptions(f, ansible.ShortModule(words[0]), source.Get(action, "args"), why)
	}
}
