package argo

import (
	"slices"
	"strings"
)

// A Variable is a name that Argo fills in, as seen from one scope.
type Variable struct {
	Name string
	// Path is the name under which an expression finds the same text. It is Name but for a few parents of other names.
	Path   string
	Stage  Stage
	Domain Domain

	// Obstacle says why an expression may not find the same text. If Inexpressible is set it never does.
	Obstacle      string
	Inexpressible bool
	// Declared is set if the manifest itself declares the variable.
	Declared bool
	// FromCaller is set if only the workflow that uses the template can supply the variable.
	FromCaller bool
	// MayBeMissing is set for a result of a step that may have been skipped, have failed or not have run yet,
	// and for a variable that only some runs have.
	MayBeMissing bool
	// HasDefault is set for an output that its own template gives a default.
	HasDefault bool
	// Enumerated is set for a parameter that may take only the values of its enum.
	Enumerated bool

	values func(seen visited) []string
	// closed is the manifest's part of [Variable.Closed].
	closed func(seen visited) bool
}

// A Stage is the point at which Argo fills a variable in. Stages are bits, so that a set of them is a Stage too.
type Stage uint

// The stages.
const (
	Global  Stage = 1 << iota // known from the start, and visible at every later stage
	Input                     // when the template is called
	Local                     // likewise, but not visible to later stages
	Retry                     // at each attempt
	Results                   // when a step's turn comes
	Item                      // when a loop is expanded
	Metric                    // when a metric is emitted
	Late                      // missing or out of date at some stages, although its siblings are there
)

// A Domain is the values that a variable can take.
type Domain int

// The domains.
const (
	AnyText Domain = iota
	Word           // letters only, as in Succeeded
	Integer        // in its one plain spelling
)

// A row describes the variables that match a name. In the name, * is one part, or at the end any number of them.
type row struct {
	name     string
	stage    Stage
	domain   Domain
	suffix   string // what an expression adds to the name
	hopeless string
	// find reports whether the variable is in scope, and adds to v what the manifest says of it.
	find func(s Scope, v *Variable, parts []string) bool
}

const (
	listBecomesMap = "an expression sees a map here, where the simple tag gives a JSON list"
	notText        = "an artifact is not text, so it has no expression form"
)

// The first row that matches a name counts. Rows look other variables up, so the table is set apart from its
// declaration.
var variables []row

func init() { variables = slices.Concat(plainRows, resultRows("steps"), resultRows("tasks")) }

var plainRows = []row{
	{name: "workflow.name", stage: Global, find: checkedName},
	{name: "workflow.namespace", stage: Global, find: checkedName},
	{name: "workflow.uid", stage: Global, find: checkedName},
	{name: "workflow.mainEntrypoint", stage: Global, find: checkedName},
	{name: "workflow.serviceAccountName", stage: Global, find: checkedName},
	{name: "workflow.priority", stage: Global, find: withPriority},
	{name: "workflow.status", stage: Global, domain: Word, find: inWorkflow},
	{name: "workflow.failures", stage: Global, find: failures},
	{name: "workflow.duration", stage: Late, find: inWorkflow},
	{name: "workflow.scheduledTime", stage: Late, find: scheduled},
	{name: "workflow.creationTimestamp", stage: Global, suffix: ".RFC3339", find: inWorkflow},
	{name: "workflow.creationTimestamp.*", stage: Global, find: timeFormat},
	{name: "workflow.parameters", stage: Global, suffix: ".json", find: allParameters},
	{name: "workflow.parameters.json", stage: Global, find: inWorkflow},
	{name: "workflow.parameters.*", stage: Global, find: workflowParameter},
	{name: "workflow.labels", stage: Global, suffix: ".json", find: inWorkflow},
	{name: "workflow.labels.json", stage: Global, find: inWorkflow},
	{name: "workflow.labels.*", stage: Late, find: metadataKey},
	{name: "workflow.annotations", stage: Global, suffix: ".json", find: inWorkflow},
	{name: "workflow.annotations.json", stage: Global, find: inWorkflow},
	{name: "workflow.annotations.*", stage: Late, find: metadataKey},
	{name: "workflow.outputs.parameters.*", stage: Late, find: globalOutput},
	{name: "workflow.outputs.artifacts.*", hopeless: notText, find: inWorkflow},

	{name: "inputs.parameters", hopeless: listBecomesMap, find: inTemplate},
	{name: "inputs.parameters.*", stage: Input, find: inputParameter},
	{name: "inputs.artifacts.*.path", stage: Local, find: filePath},
	{name: "inputs.artifacts.*", hopeless: notText, find: inTemplate},
	{name: "outputs.artifacts.*.path", stage: Local, find: filePath},
	{name: "outputs.parameters.*.path", stage: Local, find: filePath},
	{name: "node.name", stage: Local, find: inTemplate},
	{name: "steps.name", stage: Local, find: inTemplate},
	{name: "tasks.name", stage: Local, find: inTemplate},
	{name: "pod.name", stage: Local, find: inPod},

	{name: "retries", stage: Retry, domain: Integer, find: retried},
	{name: "lastRetry.exitCode", stage: Retry, find: retried},
	{name: "lastRetry.status", stage: Retry, find: retried},
	{name: "lastRetry.duration", stage: Retry, find: retried},
	{name: "lastRetry.message", stage: Retry, find: retried},

	{name: "item", stage: Item, find: loopItem},
	{name: "item.*", stage: Item, find: loopItem},

	{name: "status", stage: Metric, domain: Word, find: inMetric},
	{name: "duration", stage: Metric, find: inMetric},
	{name: "exitCode", stage: Metric, domain: Integer, find: inMetric},
	{name: "resourcesDuration.*", stage: Metric, find: inMetric},
	{name: "outputs.result", stage: Late, find: inMetric},
	{name: "outputs.parameters.*", stage: Late, find: ownOutput},

	{name: "cronworkflow.name", stage: Global, find: inCron},
	{name: "cronworkflow.namespace", stage: Global, find: inCron},
	{name: "cronworkflow.*", hopeless: "Argo fails on this tag today, because its value is not text", find: inCron},
}

func resultRows(word string) []row {
	return []row{
		{name: word + ".*.status", stage: Results, domain: Word, find: stepFact},
		{name: word + ".*.id", stage: Results, find: stepFact},
		{name: word + ".*.startedAt", stage: Results, find: stepFact},
		{name: word + ".*.finishedAt", stage: Results, find: stepFact},
		{name: word + ".*.ip", stage: Results, find: podFact},
		{name: word + ".*.hostNodeName", stage: Results, find: podFact},
		{name: word + ".*.exitCode", stage: Results, domain: Integer, find: stepResult},
		{name: word + ".*.outputs.result", stage: Results, find: stepResult},
		{name: word + ".*.outputs.parameters", hopeless: listBecomesMap, find: stepFact},
		{name: word + ".*.outputs.parameters.*", stage: Results, find: stepOutput},
		{name: word + ".*.outputs.artifacts.*", hopeless: notText, find: stepArtifact},
	}
}

func (r row) matches(parts []string) bool {
	pattern := r.name
	i := 0
	for ; pattern != "" && i < len(parts); i++ {
		var part string
		part, pattern, _ = strings.Cut(pattern, ".")
		if part != "*" && part != parts[i] {
			return false
		}
	}
	return pattern == "" && (i == len(parts) || strings.HasSuffix(r.name, "*"))
}

func (s Scope) lookupHere(name string) (Variable, bool) {
	parts := strings.Split(name, ".")
	i := slices.IndexFunc(variables, func(r row) bool { return r.matches(parts) })
	if i < 0 || slices.Contains(parts, "") {
		return Variable{}, false
	}
	r := variables[i]
	v := Variable{
		Name:          name,
		Path:          name + r.suffix,
		Stage:         r.stage,
		Obstacle:      r.hopeless,
		Inexpressible: r.hopeless != "",
	}
	if s.anywhere {
		if strings.HasPrefix(r.name, "workflow.labels.") || strings.HasPrefix(r.name, "workflow.annotations.") {
			v.Obstacle = keyObstacle(strings.Join(parts[2:], "."), nil)
		}
		return v, true
	}
	v.Domain = r.domain
	found := r.find(s, &v, parts)
	return v, found
}
