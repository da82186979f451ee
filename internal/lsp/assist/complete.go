package assist

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func (a *ansibleFile) complete(text string, offset int) *Completion {
	word := wordAt(text, offset)
	typed := text[word.Start:offset]
	open, ok := a.expressionBefore(text[:offset])
	before, endsInWord := strings.CutSuffix(open.text, typed)
	if !ok || !endsInWord || strings.TrimLeft(typed, "0123456789") != typed {
		return nil
	}
	// The names before the last dot say what is being completed.
	start := strings.TrimRightFunc(before, func(r rune) bool { return isNameLetter(r) || r == '.' })
	if !expectsOperand(start) {
		return nil
	}
	line := strings.Count(text[:offset], "\n") + 1
	var items []Item
	if owner := before[len(start):]; owner == "" {
		items = slices.Concat(a.localItems(text[:word.Start]), a.definedItems(line, typed, ""), builtInItems(open.isExpr))
	} else if items = a.memberItems(strings.TrimSuffix(owner, "."), open.isExpr, line, typed); items == nil {
		return nil
	}
	seen := map[string]bool{}
	items = slices.DeleteFunc(items, func(item Item) bool {
		repeated := seen[item.Name]
		seen[item.Name] = true
		return repeated || !strings.HasPrefix(item.Name, typed)
	})
	return &Completion{Start: word.Start, End: word.End, Items: items}
}

// expressionBefore returns the tag or condition that the start of the file's text ends in.
func (a *ansibleFile) expressionBefore(text string) (openExpression, bool) {
	kind := a.index.Kind(a.file)
	if kind == ansible.TemplateFile {
		return openTag(text)
	}
	if kind == ansible.InventoryFile && a.file.Vars().All() == nil { // INI
		line := strings.TrimSpace(lineAt(text, len(text)).In(text))
		open, ok := openTag(text[lineAt(text, len(text)).Start:])
		return open, ok && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, ";")
	}
	scalar := lastScalar(text)
	value, ok := scalar.decoded()
	if !ok {
		return openExpression{}, false
	}
	if open, inTag := openTag(value); inTag {
		return open, true
	}
	hasTasks := kind != ansible.VarsFile && kind != ansible.InventoryFile
	startsValue := !strings.HasSuffix(text, ":") || value != ""
	return openExpression{text: value}, hasTasks && startsValue && scalar.isCondition() && !tagOpener().MatchString(value)
}

// memberItems lists what may follow a scope, a namespace or the facts, and is nil for any other owner.
func (a *ansibleFile) memberItems(owner string, isExpr bool, line int, typed string) []Item {
	first, rest, _ := strings.Cut(owner, ".")
	scope, isScope := scoped.ScopeNamed(first)
	switch {
	case owner == scoped.Facts || isExpr && scope == scoped.Host && rest == "facts":
		return itemsOf(facts.Names(), "fact")
	case !isExpr:
		return nil
	case isScope && rest == "" && scope == scoped.Ansible:
		return magicItems()
	case isScope && rest == "" && scope == scoped.Host:
		return append(a.definedItems(line, typed, scope), Item{"facts", "the host's facts"})
	case isScope && rest == "":
		return append([]Item{}, a.definedItems(line, typed, scope)...)
	case isScope:
		owner = rest
	}
	var items []Item
	for _, load := range a.index.LoadsInto(owner) {
		for _, f := range load.Files {
			for _, v := range f.Vars().All() {
				items = append(items, Item{v.Name, whereIs(v)})
			}
		}
	}
	return items
}

// definedItems lists the project's names that start with some text, the nearest to a line first. With a scope, it lists
// only those that the scope may have.
func (a *ansibleFile) definedItems(line int, typed string, scope scoped.Scope) []Item {
	type rankedItem struct {
		Item
		distance distance
	}
	near := a.surroundingsOf(line)
	var ranked []rankedItem
	for name, all := range a.index.Definitions {
		if !strings.HasPrefix(name, typed) || wordAt(name, 0).End < len(name) {
			continue
		}
		nearest := slices.MinFunc(
			all,
			func(v, w *varfile.Var) int { return near.distanceOf(v).compare(near.distanceOf(w)) },
		)
		detail := whereIs(nearest)
		if len(all) > 1 {
			detail += fmt.Sprintf(" and %d more", len(all)-1)
		}
		if scope != "" {
			detail = a.levelsIn(scope, name)
		}
		if detail != "" {
			ranked = append(ranked, rankedItem{Item{name, detail}, near.distanceOf(nearest)})
		}
	}
	slices.SortFunc(ranked, func(a, b rankedItem) int {
		return cmp.Or(a.distance.compare(b.distance), cmp.Compare(a.Name, b.Name))
	})
	var items []Item
	for _, item := range ranked {
		items = append(items, item.Item)
	}
	return items
}

// levelsIn names the levels of a scope that define a name.
func (a *ansibleFile) levelsIn(scope scoped.Scope, name string) string {
	var names []string
	for level := vars.LoopVar; level >= vars.Connection; level-- {
		switch {
		case level.Scope() != scope || !a.index.Levels[name].Has(level):
		case level.OfInventory():
			names = append(names, "inventory")
		default:
			names = append(names, level.String())
		}
	}
	return strings.Join(names, ", ")
}

func whereIs(v *varfile.Var) string {
	if v.File.Path == "" {
		return "extra vars"
	}
	return fmt.Sprintf("%s:%d", v.File.Path, v.Line)
}

func builtInItems(isExpr bool) []Item {
	items := append(magicItems(), Item{scoped.Facts, "the host's facts"})
	for _, scope := range scoped.Order {
		if isExpr {
			items = append(items, Item{string(scope), "scope"})
		}
	}
	return items
}

func magicItems() []Item { return itemsOf(slices.Sorted(maps.Keys(magicMeanings)), "magic variable") }

func itemsOf(names []string, detail string) []Item {
	var items []Item
	for _, name := range names {
		items = append(items, Item{name, detail})
	}
	return items
}
