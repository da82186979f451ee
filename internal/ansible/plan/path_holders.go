package plan

import (
	"cmp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// wordReaders holds, for each word, the variables whose values have it.
type wordReaders map[string][]string

func (readers wordReaders) link(name string, n *yaml.Node) {
	eachWord(n, func(word string) { readers[word] = append(readers[word], name) })
}

func readersIn(definitions map[string][]*varfile.Var) wordReaders {
	readers := make(wordReaders, len(definitions)/2)
	for name, vars := range definitions {
		for _, v := range vars {
			readers.link(name, v.Value)
		}
	}
	return readers
}

// findPathHolders finds the words that may stand for a path into a templates folder: the folder's name, and each
// variable whose value has one of these words. Most tasks have none, and their variables need not be followed.
func (u *useFinder) findPathHolders(readers wordReaders) map[string]bool {
	for _, task := range u.tasks {
		_, over := task.Loop()
		for _, assignment := range task.Assignments() {
			readers.link(assignment.Name, over)
		}
		if task.Registered != nil {
			readers.link(task.Registered.Name, over)
			readers.link(task.Registered.Name, task.Arg("paths", "path"))
		}
	}
	holders := map[string]bool{}
	for queue := []string{templatesFolder}; len(queue) > 0; queue = queue[1:] {
		if !holders[queue[0]] {
			holders[queue[0]] = true
			queue = append(queue, readers[queue[0]]...)
		}
	}
	return holders
}

// eachWord visits the words of the scalars that have a tag or name a templates folder. An alias may hold anything.
func eachWord(n *yaml.Node, visit func(string)) {
	if n == nil {
		return
	}
	if n.Kind == yaml.AliasNode {
		visit(templatesFolder)
	}
	text := n.Value
	if !strings.Contains(text, templatesFolder) {
		_, text, _ = strings.Cut(text, "{")
	}
	for word := range strings.FieldsFuncSeq(text, isNoPartOfName) {
		visit(word)
	}
	for _, child := range n.Content {
		eachWord(child, visit)
	}
}

func isNoPartOfName(r rune) bool {
	return (r < 'a' || r > 'z') && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// passesPathDown reports whether the steps below one, or in the play that it starts, may inherit a path into a
// templates folder.
func (u *useFinder) passesPathDown(step *Step) bool {
	found, known := u.passesPath[step]
	if known {
		return found
	}
	if task := step.Task; task == nil {
		found = u.holdsPath(source.Get(step.Play.Node, "module_defaults"))
	} else {
		_, over := task.Loop()
		found = u.holdsPath(over) || u.holdsPath(task.Keyword("module_defaults")) || u.holdsPath(task.Apply()) ||
			u.passesPathDown(cmp.Or(step.Parent, step.Play.Start))
	}
	u.passesPath[step] = found
	return found
}

func (u *useFinder) holdsPath(n *yaml.Node) bool {
	if n == nil {
		return false
	}
	found, known := u.mentions[n]
	if !known {
		eachWord(n, func(word string) { found = found || u.pathHolders[word] })
		u.mentions[n] = found
	}
	return found
}
