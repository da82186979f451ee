package argo

import (
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lang/kinds"
	"github.com/varmigrate/varmigrate/internal/nearest"
)

// An Environment is what Argo compiles one expression against. A tag sees its whole scope. A field sees a part of
// that, or a few names of its own.
type Environment struct {
	Use   Use
	Scope Scope
}

// A contract is what Argo gives to the expressions of one use, and what it needs of them.
type contract struct {
	title string
	// fromScope lists the parts of the scope that can be read, and own the names that are no part of it.
	fromScope []string
	own       map[string]kinds.Kind
	// plain is set if there are only expr's own functions.
	plain bool
	// result is zero if any will do.
	result kinds.Kind
}

var (
	retryNames = map[string]kinds.Kind{
		"retries":            kinds.Text,
		"lastRetry.exitCode": kinds.Text,
		"lastRetry.status":   kinds.Text,
		"lastRetry.duration": kinds.Text,
		"lastRetry.message":  kinds.Text,
	}
	cronNames = map[string]kinds.Kind{
		"cronworkflow.name":              kinds.Text,
		"cronworkflow.namespace":         kinds.Text,
		"cronworkflow.labels":            kinds.Unknown,
		"cronworkflow.annotations":       kinds.Unknown,
		"cronworkflow.failed":            kinds.Number,
		"cronworkflow.succeeded":         kinds.Number,
		"cronworkflow.lastScheduledTime": kinds.Unknown,
	}
	httpNames = map[string]kinds.Kind{
		"request.method":      kinds.Text,
		"request.url":         kinds.Text,
		"request.body":        kinds.Text,
		"request.bodyBytes":   kinds.Unknown,
		"request.headers":     headers,
		"response.statusCode": kinds.Number,
		"response.body":       kinds.Text,
		"response.headers":    headers,
	}
	eventNames = map[string]kinds.Kind{
		"namespace":     kinds.Text,
		"discriminator": kinds.Text,
		"metadata":      headers,
		"payload":       kinds.Unknown,
	}
	globals      = []string{"workflow"}
	localResults = []string{"inputs", "steps", "tasks", "workflow.outputs"}
)

// headers is the kind of a mapping in which each value is a list of strings.
const headers = kinds.Mapping | kinds.List

var contracts = map[Use]contract{
	InTag: {title: "an expr tag", fromScope: []string{
		"workflow", "inputs", "outputs", "steps", "tasks", "item", "pod", "node", "retries", "lastRetry",
		"cronworkflow", "status", "duration", "exitCode", "resourcesDuration",
	}},
	WorkflowHook: {title: "a workflow's hook", fromScope: globals, result: kinds.Boolean},
	StepHook: {
		title:     "a hook's expression",
		fromScope: []string{"workflow", "inputs.parameters", "steps", "tasks"},
		result:    kinds.Boolean,
	},
	RetryCondition:  {title: "retryStrategy.expression", own: retryNames, result: kinds.Boolean},
	OutputParameter: {title: "valueFrom.expression", fromScope: localResults},
	ArtifactChoice:  {title: "fromExpression", fromScope: localResults, result: kinds.Mapping},
	WorkflowLabel:   {title: "labelsFrom", fromScope: globals, result: kinds.Text},
	StopCondition:   {title: "stopStrategy.expression", own: cronNames, plain: true, result: kinds.Boolean},
	Transformation:  {title: "a transformation", own: map[string]kinds.Kind{"data": kinds.Unknown}, plain: true},
	HTTPSuccess:     {title: "successCondition", own: httpNames, plain: true, result: kinds.Boolean},
	EventSelector:   {title: "an event's selector", own: eventNames, plain: true, result: kinds.Boolean},
	EventParameter:  {title: "valueFrom.event", own: eventNames, plain: true},
	EventMetadata:   {title: "an event binding's metadata", own: eventNames, result: kinds.Text},
}

func (e Environment) contract() contract {
	if e.Use == InTag && e.Scope.cron {
		return contract{title: "a CronWorkflow's when", own: cronNames}
	}
	return contracts[e.Use]
}

// String names the place for a message.
func (e Environment) String() string { return e.contract().title }

// HasArgoFunctions reports whether sprig, asInt and the other functions that Argo adds to expr can be called.
func (e Environment) HasArgoFunctions() bool { return !e.contract().plain }

// HasFixedNames reports whether the names are the same in every workflow and every run.
func (e Environment) HasFixedNames() bool { return e.contract().own != nil }

// Result gives the kind of value that Argo needs, or zero if any will do. An artifact counts as a mapping.
func (e Environment) Result() kinds.Kind { return e.contract().result }

// Roots lists the names that an expression can start from.
func (e Environment) Roots() []string {
	roots := slices.Clone(e.contract().fromScope)
	for name := range e.contract().own {
		root, _, _ := strings.Cut(name, ".")
		roots = append(roots, root)
	}
	if t := e.Scope.template; e.Use != InTag && t != nil && !t.unsettled {
		roots = slices.DeleteFunc(roots, func(root string) bool { return isStepsWord(root) && root != t.stepsWord() })
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

func isStepsWord(word string) bool { return word == "steps" || word == "tasks" }

// within reports whether a dotted name is another, or lies below it.
func within(name, outer string) bool { return name == outer || strings.HasPrefix(name, outer+".") }

// Reaches reports whether a name lies in a part of the variables that Argo offers here, be it right or not.
func (e Environment) Reaches(name string) bool {
	return slices.ContainsFunc(e.Roots(), func(root string) bool { return within(name, root) || within(root, name) })
}

// Encloses is [Scope.Encloses] for the environment.
func (e Environment) Encloses(name string) bool {
	if own := e.contract().own; own != nil {
		for other := range own {
			if within(other, name) {
				return true
			}
		}
		return e.Kind(name) != 0
	}
	if !e.Reaches(name) {
		return false
	}
	if e.Use == InTag {
		return e.Scope.Encloses(name)
	}
	v, known := e.Scope.Lookup(name)
	return known && v.Stage != Local || !known && (e.Scope.Encloses(name) || e.readsSibling(name))
}

// readsSibling reports whether a hook reads the status of a step that runs beside its own, which it may see.
func (e Environment) readsSibling(name string) bool {
	parts := strings.Split(name, ".")
	if e.Use != StepHook || e.Scope.step == nil || e.Scope.template.dag || len(parts) < 2 || parts[0] != "steps" {
		return false
	}
	sibling := e.Scope.template.named[parts[1]]
	return sibling != nil && sibling.group == e.Scope.step.group && (len(parts) == 2 || parts[2] == "status")
}

// Kind gives the type of a variable, or zero if there is none of that name. A list is one of strings.
func (e Environment) Kind(name string) kinds.Kind {
	if own := e.contract().own; own != nil {
		return ownKind(own, name)
	}
	v, known := e.Scope.Lookup(name)
	switch {
	case !known || !e.Reaches(name):
		return 0
	case v.Inexpressible || v.Obstacle != "":
		return kinds.Unknown
	case v.Path != v.Name:
		return kinds.Mapping
	default:
		return kinds.Text
	}
}

func ownKind(own map[string]kinds.Kind, name string) kinds.Kind {
	for other, kind := range own {
		key, below := strings.CutPrefix(name, other+".")
		switch {
		case name == other:
			return kind
		case below && kind == kinds.Unknown:
			return kind
		case below && kind == headers && !strings.Contains(key, ".") && (other != "metadata" || IsEventHeader(key)):
			return kinds.List
		}
	}
	return 0
}

// IsEventHeader reports whether Argo would pass a header on to an event binding under this key.
func IsEventHeader(key string) bool {
	return strings.HasPrefix(key, "x-") && key == strings.ToLower(key)
}

// Nearest is [Scope.Nearest] for the environment.
func (e Environment) Nearest(name string) (string, bool) {
	own := e.contract().own
	if own == nil {
		near, alike := e.Scope.Nearest(name)
		return near, alike && e.Reaches(near)
	}
	names := slices.Sorted(maps.Keys(own))
	for _, other := range names {
		if strings.HasSuffix(other, "."+name) {
			return other, true
		}
	}
	return nearest.Name(name, names)
}

// Phases lists the values of a variable that holds a phase, and is nil for any other.
func Phases(name string) []string {
	parts := strings.Split(name, ".")
	switch {
	case name == "workflow.status":
		return []string{"Pending", "Running", "Succeeded", "Failed", "Error"}
	case name == "status", name == "lastRetry.status", len(parts) == 3 && isStepsWord(parts[0]) && parts[2] == "status":
		return []string{"Pending", "Running", "Succeeded", "Skipped", "Failed", "Error", "Omitted"}
	default:
		return nil
	}
}
