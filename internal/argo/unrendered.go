package argo

// This file is about manifests that stand in for what Helm will render, and so are known only in part.

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// Unknown is the start of a word that stands for text which is not known until it is rendered.
const Unknown = "UnknownUntilRendered"

// IsUnknown reports whether a part of a text is not known yet.
func IsUnknown(text string) bool { return strings.Contains(text, Unknown) }

// The marks live in a node's comments, which nothing else reads, so that they follow it through aliases and merges.

// MarkOpen says that a node may gain entries when it is rendered.
func MarkOpen(n *yaml.Node) { n.FootComment = Unknown }

// MarkAdrift says that a node may end up under other keys when it is rendered.
func MarkAdrift(n *yaml.Node) { n.HeadComment = Unknown }

func isAdrift(n *yaml.Node) bool { return n.HeadComment == Unknown }

func isOpen(n *yaml.Node) bool { return n != nil && (n.FootComment == Unknown || IsUnknown(n.Value)) }

// lacking reports whether rendering may put something at a path of keys, or add entries to what is there.
func lacking(n *yaml.Node, keys ...string) bool {
	for _, key := range keys {
		next := source.Get(n, key)
		if next == nil {
			return isOpen(n)
		}
		n = next
	}
	return isOpen(n)
}

// mayGain reports whether something is at a path of keys, or may be once it is rendered.
func mayGain(n *yaml.Node, keys ...string) bool { return has(n, keys...) || lacking(n, keys...) }

// lackingNames reports whether rendering may add a name to a list of named things.
func lackingNames(n *yaml.Node, keys ...string) bool {
	return lacking(n, keys...) || slices.ContainsFunc(source.Items(source.Get(n, keys...)), func(item *yaml.Node) bool {
		return lacking(item, "name") || item.Kind == yaml.SequenceNode && lackingNames(item)
	})
}

func holdsUnknown(n *yaml.Node) bool {
	n = source.Resolve(n)
	return n != nil && (isOpen(n) || slices.ContainsFunc(n.Content, holdsUnknown))
}

const mayBeRendered = "the variable is in scope only if Helm's own actions declare it"

// mayDeclare reports whether rendering may bring a name into the scope.
func (s Scope) mayDeclare(parts []string) bool {
	switch {
	case s.spec == nil:
		return false
	case slices.ContainsFunc(parts, IsUnknown):
		return true
	case parts[0] == "workflow" && len(parts) > 1 && parts[1] == "parameters":
		return lackingNames(s.spec.node, "arguments", "parameters")
	case parts[0] == "workflow":
		return isOpen(s.spec.node) || lackingNames(s.spec.node, "templates") || len(parts) > 1 && s.spec.lacksKeys(parts[1])
	case s.template == nil:
		return s.perTemplate && lackingNames(s.spec.node, "templates")
	}
	switch node := s.template.node; parts[0] {
	case "inputs", "outputs":
		return len(parts) > 1 && lackingNames(node, parts[0], parts[1])
	case "item":
		return s.step != nil && isOpen(s.step.node)
	case "steps", "tasks":
		return s.template.unsettled || len(parts) > 1 && s.template.named[parts[1]].mayGainOutputs()
	default:
		return isOpen(node) || isOpen(s.spec.node)
	}
}

func (s *step) mayGainOutputs() bool {
	return s != nil && slices.ContainsFunc(s.callees, func(t *template) bool {
		return isOpen(t.node) || lackingNames(t.node, "outputs", "parameters") ||
			lackingNames(t.node, "outputs", "artifacts")
	})
}

// lacksKeys reports whether rendering may add labels or annotations to the workflow.
func (s *spec) lacksKeys(kind string) bool {
	return (kind == "labels" || kind == "annotations") && slices.ContainsFunc(s.runners(), func(runner *spec) bool {
		return lacking(runner.resource, "metadata", kind) || lacking(runner.resource, "spec", "workflowMetadata", kind) ||
			lacking(runner.node, "workflowMetadata", kind)
	})
}

var variableInText = lazy.Regexp(
	`\b(workflow|inputs|outputs|steps|tasks|pod|node|lastRetry|cronworkflow|resourcesDuration)[.\[]['"\w]` +
		`|[^\w\s'"/.-]\s*(item|retries|status|duration|exitCode)\b`,
)

// MentionsVariable reports whether a text seems to read one of Argo's variables, between whatever delimiters.
func MentionsVariable(text string) bool { return variableInText().MatchString(text) }
