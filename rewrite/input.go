package rewrite

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/project"
	"github.com/varmigrate/varmigrate/internal/source"
)

// An input is one file on its way through a run.
type input struct {
	project.Entry
	stream     io.Reader // in place of the disk
	manifest   *argo.Manifest
	places     []project.Place
	withPlaces *source.YAML // the file, if there are places in it
	result     fileResult

	mayBePlaybook bool
}

func isData(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

func findInputs(paths []string, options Options) (inputs []*input, problems []error) {
	onDisk := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" })
	if len(onDisk) > 0 {
		var entries []project.Entry
		entries, problems = project.Discover(onDisk, func(path string) bool { return isData(path) || isGo(path) && options.runs(goLiteralsPass) })
		for _, entry := range entries {
			inputs = append(inputs, &input{Entry: entry})
		}
	}
	if len(onDisk) == len(paths) {
		return inputs, problems
	}
	name := cmp.Or(options.StdinName, "-")
	switch settings, err := project.SettingsFor(name); {
	case err != nil:
		problems = append(problems, err)
	case options.Stdin == nil:
		problems = append(problems, &source.Error{Path: name, Message: "there is no standard input to read"})
	case !settings.Excludes(name):
		inputs = append(inputs, &input{Entry: project.Entry{Path: name, Settings: settings, Named: true}, stream: options.Stdin})
	}
	return inputs, problems
}

func (in *input) read() (*source.File, error) {
	if in.stream != nil {
		return source.ReadFrom(in.Path, in.stream)
	}
	return source.Read(in.Path)
}

func (in *input) load(options Options) {
	if options.runs(expressionsPass) && (isData(in.Path) || in.Named) {
		in.places = in.Settings.PlacesIn(in.Path)
	}
	file, err := in.read()
	in.mayBePlaybook = err == nil && isData(in.Path) && ansible.MayBePlaybook(file.Text)
	switch {
	case isGo(in.Path):
		if err == nil && options.runs(goLiteralsPass) {
			in.result = suggestForGo(file)
		} else if !errors.Is(err, source.ErrNotUTF8) {
			in.result.err = err
		}
		return
	case errors.Is(err, source.ErrNotUTF8):
		// UTF-16 has a zero byte beside each ASCII character.
		if len(in.places) > 0 || argo.Resembles(strings.ReplaceAll(file.Text, "\x00", "")) {
			in.result.err = err
		}
		return
	case err != nil:
		in.result.err = err
		return
	case len(in.places) == 0 && !argo.Mentioned(file.Text) && !argo.Resembles(file.Text) && !in.askedFor(file):
		return
	}
	parsed, err := source.ParseYAML(file)
	if err == nil {
		in.manifest, err = argo.Recognise(parsed)
	}
	switch {
	case err == nil && len(in.places) > 0:
		in.withPlaces = parsed
	case err != nil && (len(in.places) > 0 || argo.Resembles(file.Text) || in.askedFor(file)):
		in.result.err = withHelmHint(err, file)
	}
}

var otherKind = regexp.MustCompile(`(?m)^kind:|\{\{|\{%`)

// askedFor reports whether the user named a file that might have been a workflow, had it parsed.
// A hook names every changed file, so one that is plainly another resource or some tool's template does not count.
func (in *input) askedFor(file *source.File) bool {
	return in.Named && (in.stream != nil || isData(in.Path) && !otherKind.MatchString(file.Text))
}

var helmAction = regexp.MustCompile(`\{\{-?\s*(\$?\.(Values|Release|Chart)|(if|range|with|include|template|define|end|printf|toYaml)\b|["` + "`" + `])`)

func withHelmHint(err error, file *source.File) error {
	if placed, ok := errors.AsType[*source.Error](err); ok && helmAction.MatchString(file.Text) {
		placed.Message += " (this looks like a Helm template, which is not YAML until it is rendered)"
	}
	return err
}

func (in *input) rewrite(options Options) {
	parsed := in.withPlaces
	var plans []scalarPlan
	if in.manifest != nil {
		releases, _ := argo.ParseReleases(cmp.Or(options.ArgoVersion, in.Settings.ArgoVersion)) // both have been validated
		parsed, plans = in.manifest.YAML, newArgoRewriter(options, releases).plan(in.manifest)
	}
	if in.withPlaces != nil {
		// Argo reads its own fields, whatever the settings say of them.
		argos := map[*yaml.Node]bool{}
		for _, plan := range plans {
			argos[plan.scalar] = true
		}
		plans = append(plans, slices.DeleteFunc(planExpressions(parsed, in.places), func(plan scalarPlan) bool { return argos[plan.scalar] })...)
	}
	if parsed != nil {
		in.result = carryOut(parsed, plans, options.Unsafe)
	}
}
