package argo

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

// A Site is one use of a scalar that holds tags, a condition or expr. A scalar that has aliases has a site for each
// use.
type Site struct {
	Scalar *yaml.Node
	Field  Field
	Scope  Scope
	// Use is set if the whole text is expr.
	Use Use

	// Key and Parent are the scalar's key and the mapping that holds both.
	Key, Parent *yaml.Node
	// NearUnclosed is set if a {{ with no }} stands in the same template. Argo reads a template as one text,
	// so the next tag, whichever that is, counts as nested in it.
	NearUnclosed bool
}

// Parameter returns the name of the parameter that an [Argument] is for.
func (s Site) Parameter() string { return text(s.Parent, "name") }

// PlaceUnknown reports whether the site's field or scope is not known until the manifest is rendered.
func (s Site) PlaceUnknown() bool {
	return s.Scope.adrift || s.Field == OutputReference && isOpen(s.Parent)
}

// A Field is what Argo does with the text of a site.
type Field int

// The kinds of field.
const (
	Text            Field = iota // filled in and used as it is
	Unfilled                     // outside the workflow spec
	EmbeddedYAML                 // filled in and then parsed as YAML
	EmbeddedSpec                 // a whole workflow inside a string of a Sensor
	Expression                   // filled in and then evaluated as expr
	LoopSource                   // filled in and then parsed as a JSON list or a number
	Argument                     // the value that a step or hook passes for a parameter
	CheckedName                  // filled in as far as the validator can, and then checked by it
	RawName                      // checked as it is written
	ArtifactSource               // from, which is looked up by name
	OutputReference              // valueFrom.parameter, likewise
	RealtimeGauge                // likewise
	StepCondition
	MetricCondition
	CronCondition
)

// IsCondition reports whether the field is a when.
func (f Field) IsCondition() bool { return f >= StepCondition }

// fields gives a field by the end of its path of keys. A path starts with what owns it, and the first match counts.
var fields = []struct {
	suffix string
	field  Field
}{
	{"(step)/when", StepCondition},
	{"/metrics/prometheus/when", MetricCondition},
	{"(template)/outputs/parameters/valueFrom/parameter", OutputReference},
	{"/artifacts/from", ArtifactSource},
	{"/expression", Expression},
	{"/fromExpression", Expression},
	{"/podSpecPatch", EmbeddedYAML},
	{"/resource/manifest", EmbeddedYAML},
	{"(step)/withParam", LoopSource},
	{"(step)/withSequence/count", LoopSource},
	{"(step)/withSequence/start", LoopSource},
	{"(step)/withSequence/end", LoopSource},
	{"/arguments/parameters/value", Argument},
	{"/globalName", RawName},
	{"/artifacts/name", RawName},
	{"(spec)/entrypoint", RawName},
	{"(spec)/onExit", RawName},
	{"(spec)/arguments/parameters/name", RawName},
	{"(template)/name", RawName},
	{"(template)/inputs/parameters/name", RawName},
	{"/workflowTemplateRef/name", RawName},
	{"/parameters/name", CheckedName},
	{"/templateRef/name", CheckedName},
	{"/template", CheckedName},
	{"/dag/target", CheckedName},
	{"(step)/name", CheckedName},
	{"(step)/onExit", CheckedName},
	{"(step)/depends", CheckedName},
	{"(step)/dependencies", CheckedName},
}

// Sites lists the sites of a manifest.
func (m *Manifest) Sites() []Site { return m.SitesWith("{{") }

// SitesWith is [Manifest.Sites] for tags that start with another delimiter.
func (m *Manifest) SitesWith(opener string) []Site {
	w := walker{manifest: m, opener: opener}
	for _, resource := range m.resources {
		kind := "(" + text(resource, "kind") + ")"
		for key, value := range source.Pairs(resource) {
			// Any other key is dropped on submission, and is only there to hold anchors.
			if key.Value == "metadata" || key.Value == "spec" || key.Value == "status" {
				w.walk(value, kind+"/"+key.Value, Site{})
			}
		}
	}
	return w.sites
}

type walker struct {
	manifest *Manifest
	opener   string
	sites    []Site
	unclosed bool
}

func (w *walker) walk(n *yaml.Node, path string, at Site) {
	n = source.Resolve(n)
	at.Scope.adrift = at.Scope.adrift || isAdrift(n)
	switch n.Kind {
	case yaml.ScalarNode:
		w.scalar(n, path, at)
	case yaml.SequenceNode:
		for _, item := range n.Content {
			w.walk(item, path, at)
		}
	case yaml.MappingNode:
		w.mapping(n, path, at.Scope)
	}
}

func (w *walker) mapping(n *yaml.Node, path string, scope Scope) {
	adrift := scope.adrift
	switch {
	case scope.spec == nil && w.manifest.specs[n] != nil:
		path = "(spec)"
		scope = Scope{spec: w.manifest.specs[n]}
		defer w.spreadUnclosed()()
	case path == "(spec)/templates" || path == "(step)/inline":
		if path == "(spec)/templates" {
			defer w.spreadUnclosed()()
		}
		path = "(template)"
		scope = Scope{spec: scope.spec, template: scope.spec.templates[n]}
	case (path == "(template)/steps" || path == "(template)/dag/tasks") &&
		scope.template != nil && scope.template.byNode[n] != nil:
		path = "(step)"
		scope = scope.template.byNode[n].scope()
	}
	scope.adrift = adrift
	for key, value := range source.Pairs(n) {
		w.walk(key, path+"/", Site{Scope: scope})
		inner := path + "/" + key.Value
		w.walk(value, inner, Site{Scope: scope.inside(inner), Key: key, Parent: n})
	}
}

// spreadUnclosed starts a stretch of sites that Argo fills in as one text. The function that it returns ends the
// stretch.
func (w *walker) spreadUnclosed() func() {
	first := len(w.sites)
	outer := w.unclosed
	w.unclosed = false
	return func() {
		for i := first; w.unclosed && i < len(w.sites); i++ {
			w.sites[i].NearUnclosed = true
		}
		w.unclosed = outer
	}
}

func (w *walker) scalar(n *yaml.Node, path string, site Site) {
	site.Use = useAt(path)
	if site.Use == InTag && !strings.Contains(n.Value, w.opener) && !strings.HasSuffix(path, "/when") {
		return
	}
	site.Scalar = n
	site.Field = fieldAt(path, site)
	if site.Field == CronCondition {
		site.Scope = Scope{cron: true, adrift: site.Scope.adrift}
	}
	if _, err := legacy.ParseTemplate(n.Value); err != nil {
		w.unclosed = true
	}
	w.sites = append(w.sites, site)
}

func mayBeRealtime(gauge *yaml.Node) bool {
	return lacking(gauge, "realtime") || has(gauge, "realtime") && submitted(source.Get(gauge, "realtime")) != "false"
}

func fieldAt(path string, site Site) Field {
	switch {
	case path == "("+cronKind+")/spec/when":
		return CronCondition
	case site.Scope.spec == nil && strings.HasSuffix(path, "/source/inline") && Resembles(site.Scalar.Value):
		return EmbeddedSpec
	case site.Scope.spec == nil:
		return Unfilled
	case strings.HasPrefix(path, "(step)/withItems") || strings.HasPrefix(path, "(template)/plugin"):
		return Text // the keys below are the user's own
	case strings.HasSuffix(path, "/gauge/value") && mayBeRealtime(site.Parent):
		return RealtimeGauge
	}
	for _, row := range fields {
		if strings.HasSuffix(path, row.suffix) {
			return row.field
		}
	}
	return Text
}
