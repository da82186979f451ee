package capture

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/golden/digest"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/salt"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

const (
	argoSource      store.SourceKind = "an Argo manifest"
	kustomizeSource store.SourceKind = "part of a kustomization"
	helmSource      store.SourceKind = "part of a Helm chart"
	hieraSource     store.SourceKind = "Hiera's settings"
	puppetSource    store.SourceKind = "part of Puppet's code"
	saltSource      store.SourceKind = "part of a Salt tree"
)

var (
	puppetFile = lazy.Regexp(`\.(epp|erb)$|(^|/)(lib|files|templates|facts\.d|tasks|plans)/|` +
		`(^|/)(Puppetfile|environment\.conf|metadata\.json)$`)
	// testFolder holds what only a project's own tests read.
	testFolder = lazy.Regexp(`^(spec|tests?|ci|facts)/|^facts\.`)
)

// otherSources tells what Argo, Helm, Puppet and Salt do with a file.
type otherSources struct {
	*sourceFinder
	// These hold the folders at the top of each.
	charts, puppetTrees, saltTrees map[string]bool
	// kustomized holds what the kustomizations of a tree with workflows name, and themselves.
	kustomized mentions
}

func newOtherSources(s *sourceFinder, names []string) otherSources {
	o := otherSources{s, map[string]bool{}, map[string]bool{}, map[string]bool{}, mentions{}}
	hasWorkflows := false
	for _, in := range s.inputs {
		hasWorkflows = hasWorkflows || in.Manifest != nil
	}
	for _, name := range names {
		dir := path.Dir(name)
		switch base := path.Base(name); {
		case base == "Chart.yaml":
			o.charts[dir] = true
		case base == hiera.ConfigName || base == "Puppetfile":
			o.puppetTrees[dir] = true
		case path.Ext(name) == ".pp" && path.Base(dir) == "manifests":
			o.puppetTrees[path.Dir(dir)] = true
		case salt.IsState(name):
			o.saltTrees[dir] = true
		case hasWorkflows && (base == "kustomization.yaml" || base == "kustomization.yml"):
			o.kustomized[name] = true
			o.kustomized.addValues(s.load(name))
		}
	}
	return o
}

func (o otherSources) manifest(in *workspace.Input) reading {
	return parsing(argoSource, func(f *varfile.File, found *store.Source) {
		compared := map[*yaml.Node]bool{}
		for _, d := range in.Manifest.Defaults() {
			compared[source.Resolve(d.Value)] = true
		}
		parsed, _ := f.YAML() // it parses
		found.Pieces = digest.Manifest(parsed, compared)
	})
}

func (o otherSources) reading(name string) (reading, bool) {
	if rest, ok := nearestOf(name, o.charts); ok && isDeployed(rest) {
		return o.chartFile(name, rest), true
	}
	if path.Ext(name) == ".pp" {
		return asText(puppetSource, digest.Puppet), true
	}
	if rest, ok := nearestOf(name, o.puppetTrees); ok && isDeployed(rest) {
		if read, ok := o.puppetFile(name, rest); ok {
			return read, true
		}
	}
	if rest, ok := nearestOf(name, o.saltTrees); ok && isDeployed(rest) {
		return o.saltFile(name), true
	}
	if o.bindsEvents(name) {
		return asYAML(argoSource, &digest.YAML{}), true
	}
	if o.kustomized.holds(name) && workspace.IsData(name) {
		return asYAML(kustomizeSource, &digest.YAML{}), true
	}
	return reading{kind: kustomizeSource}, o.kustomized.holds(name) && !forPeople().MatchString(name)
}

// bindsEvents reports whether a file has an event binding of Argo's, which is no manifest of a workflow.
func (o otherSources) bindsEvents(name string) bool {
	in := o.inputs[name]
	if in == nil || !workspace.IsData(name) || !strings.Contains(in.File.Text, argo.EventBindingKind) {
		return false
	}
	parsed, err := in.File.YAML()
	return err == nil && len(argo.EventBindingSites(parsed)) > 0
}

// isDeployed takes the name of a file from the top of its chart or tree.
func isDeployed(name string) bool {
	payload := slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool {
		return folder == "files" || folder == "templates"
	})
	return !testFolder().MatchString(name) && (payload && name[0] != '.' || !forPeople().MatchString(name))
}

func (o otherSources) chartFile(name, inChart string) reading {
	switch {
	case strings.HasPrefix(inChart, "templates/"):
		lines := map[int]bool{}
		for _, e := range o.expressions[name] {
			lines[e.Line] = true
		}
		return asText(helmSource, func(text string) string { return digest.ChartTemplate(text, lines) })
	case workspace.IsData(name) && !strings.Contains(inChart, "/"):
		values := &digest.YAML{}
		if len(o.expressions[name]) > 0 {
			values.Blank = digest.WithoutArgoTags
		}
		return asYAML(helmSource, values)
	}
	return reading{kind: helmSource}
}

func (o otherSources) puppetFile(name, inTree string) (reading, bool) {
	switch {
	case path.Base(name) == hiera.ConfigName:
		return asYAML(hieraSource, &digest.YAML{}), true
	case puppetFile().MatchString(inTree):
		return reading{kind: puppetSource}, true
	case workspace.IsData(name) || path.Ext(name) == ".eyaml":
		// The facts files are only samples, so a key that none of them takes from here may reach another node.
		compared := func(key string) bool { return o.taken[[2]string{key, name}] }
		values := &digest.YAML{}
		return asVariables(compared, func(n *yaml.Node) string { return values.Of("", n) }), true
	}
	return reading{}, false
}

func (o otherSources) saltFile(name string) reading {
	if !salt.IsState(name) {
		return reading{kind: saltSource}
	}
	return reading{saltSource, func(f *varfile.File, found *store.Source) {
		if ansible.Templated(f.Text) || strings.Contains(f.Text, "{#") || strings.HasPrefix(f.Text, "#!") {
			found.File[store.ContentKey] = digest.Text(f.Text)
			return
		}
		// Salt runs states in the order in which they are written.
		asYAML(saltSource, &digest.YAML{Ordered: true}).split(f, found)
	}}
}
