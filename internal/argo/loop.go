package argo

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/parse/expr"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

// A loop is a step's withItems, withParam or withSequence.
type loop struct {
	items      []item // those that the manifest lists
	listed     bool   // items are all there will be
	scalars    bool   // no item is a map
	counts     bool   // every item is a plain integer
	parameter  string // a withParam that is filled in at run time
	unknown    bool   // some items, or parts of them, are still to be rendered
	mayBeEmpty bool   // Argo then skips the step
}

// An item holds the variables that one turn of a loop sets: item, and item.KEY for a map.
type item map[string]string

// sequenceSample is how many of a sequence's values stand for it.
const sequenceSample = 20

func newLoop(step *yaml.Node) *loop {
	switch {
	case has(step, "withItems") || isOpen(source.Get(step, "withItems")):
		l := &loop{listed: true}
		for _, node := range source.Items(source.Get(step, "withItems")) {
			l.items = append(l.items, newItem(node, submitted))
		}
		l.scalars = !slices.ContainsFunc(l.items, item.isMap)
		l.mayBeEmpty = len(l.items) == 0
		if list := source.Get(step, "withItems"); holdsUnknown(list) {
			l.listed = false
			l.scalars = l.scalars && !isOpen(list) && !slices.ContainsFunc(source.Items(list), mayRenderAsMap)
			l.unknown = true
		}
		return l
	case has(step, "withParam"):
		parameter := text(step, "withParam")
		if items, ok := parseItems(parameter); ok && !IsUnknown(parameter) {
			return &loop{
				items:      items,
				listed:     true,
				scalars:    !slices.ContainsFunc(items, item.isMap),
				mayBeEmpty: len(items) == 0,
			}
		}
		return &loop{parameter: parameter, unknown: IsUnknown(parameter), mayBeEmpty: true}
	case has(step, "withSequence"):
		return newSequence(source.Get(step, "withSequence"))
	default:
		return nil
	}
}

func mayRenderAsMap(n *yaml.Node) bool {
	return n.Style == 0 && strings.HasPrefix(n.Value, Unknown) || n.Value == "" && isOpen(n)
}

func newSequence(sequence *yaml.Node) *loop {
	format := text(sequence, "format")
	l := &loop{scalars: true, counts: (format == "" || format == "%d") && !lacking(sequence, "format")}
	l.unknown = lacking(sequence, "format")
	// A sequence with an end has at least that one item, since it can also count down.
	count, _ := strconv.Atoi(text(sequence, "count"))
	l.mayBeEmpty = count <= 0 && !has(sequence, "end")
	if start, _ := strconv.Atoi(text(sequence, "start")); !l.counts {
		for i := range sequenceSample {
			l.items = append(l.items, item{"item": fmt.Sprintf(format, start+i)})
		}
	}
	return l
}

func parseItems(list string) ([]item, bool) {
	var parsed yaml.Node
	if !strings.HasPrefix(strings.TrimSpace(list), "[") || !json.Valid([]byte(list)) ||
		yaml.Unmarshal([]byte(list), &parsed) != nil {
		return nil, false
	}
	var items []item
	for _, node := range source.Items(parsed.Content[0]) {
		items = append(items, newItem(node, asInJSON))
	}
	return items, true
}

// asInJSON is submitted for a value inside a string, where a number keeps its spelling.
func asInJSON(node *yaml.Node) string {
	if node.Kind == yaml.ScalarNode {
		return node.Value
	}
	return submitted(node)
}

func newItem(node *yaml.Node, spelt func(*yaml.Node) string) item {
	it := item{"item": spelt(node)}
	for key, value := range source.Pairs(node) {
		it["item."+source.Text(key)] = spelt(value)
	}
	return it
}

func (it item) isMap() bool { return len(it) > 1 }

func (it item) keys() []string { return slices.Sorted(maps.Keys(it)) }

// uniform reports whether the items are all known and all have the same keys.
func (l *loop) uniform() bool {
	return l.listed &&
		!slices.ContainsFunc(l.items, func(it item) bool { return !slices.Equal(it.keys(), l.items[0].keys()) })
}

// listsPaths reports whether a withParam is the result of a data template that only filters its list of paths.
func (s Scope) listsPaths(parameter string) bool {
	tree, _ := legacy.ParseCondition(parameter)
	tag, lone := tree.(*ast.Tag)
	if !lone {
		return false
	}
	name, _ := VariableName(tag)
	owner, result := strings.CutSuffix(name, ".outputs.result")
	word, stepName, _ := strings.Cut(owner, ".")
	producer := s.producer(word, stepName)
	return result && producer != nil && producer.loop == nil && len(producer.callees) == 1 &&
		has(producer.callees[0].node, "data", "source", "artifactPaths") &&
		!slices.ContainsFunc(
			source.Items(source.Get(producer.callees[0].node, "data", "transformation")),
			func(step *yaml.Node) bool {
				return !filtersData(text(step, "expression"))
			},
		)
}

func filtersData(expression string) bool {
	tree, _ := expr.Parse(expression)
	call, ok := tree.(*ast.Call)
	return ok && call.Func.Range().In(expression) == "filter" && call.Args[0].Range().In(expression) == "data"
}

var yaml11Booleans = map[string]string{
	"y":   "true",
	"yes": "true",
	"on":  "true",
	"n":   "false",
	"no":  "false",
	"off": "false",
}

// submitted gives the text that a YAML value has become by the time Argo holds it. It goes through YAML 1.1 and JSON.
func submitted(node *yaml.Node) string {
	node = source.Resolve(node)
	if word, ok := yaml11Booleans[strings.ToLower(node.Value)]; ok && node.Style == 0 {
		return word
	}
	var value any
	if node.Tag == "!!str" || node.Tag == "!!timestamp" || node.Decode(&value) != nil {
		return node.Value
	}
	encoded, _ := json.Marshal(value) // a value that JSON cannot hold cannot be submitted either
	return string(encoded)
}
