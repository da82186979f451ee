package workspace

import (
	"errors"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// An Input is one file, with what was found in it.
type Input struct {
	config.Entry
	Piped *Piped // nil for a file on disk
	File  *varfile.File

	Manifest *argo.Manifest
	// Chart is the folder of the Helm chart that the file is a template of. Template is set in place of Manifest if such
	// a file may hold Argo's tags.
	Chart    string
	Template *helm.Template
	// Places holds those that the settings give the file, if it parses.
	Places []config.Place
	// Err is set if the file is of concern, and cannot be read or, with Malformed, parsed.
	Err       error
	Malformed bool
}

func (in *Input) load(loader *varfile.Loader, options Options) {
	var places []config.Place
	if options.Places && (IsData(in.Path) || in.Named) {
		places = in.Settings.PlacesIn(in.Abs)
		for _, alias := range in.Aliases {
			if len(places) == 0 {
				places = alias.Places() // so that the rules are reported, though they cannot be edited
			}
		}
	}
	if in.Piped != nil {
		in.File = varfile.FromRead(in.Path, in.Abs, in.Piped.File, in.Piped.Err)
	} else {
		in.File = loader.Load(in.Abs)
	}
	text := in.File.Text
	in.Chart = chartOf(loader, in.File.Abs)
	switch err := in.File.Err; {
	case errors.Is(err, source.ErrNotUTF8):
		// UTF-16 has a zero byte beside each ASCII character.
		readable := strings.ReplaceAll(in.File.Raw, "\x00", "")
		if !IsGo(in.Path) &&
			(len(places) > 0 || argo.Resembles(readable) || IsData(in.Path) && ansible.MayBePlaybook(readable)) {
			in.Err = err
		}
	case errors.Is(err, source.ErrTooLarge) && !in.Named && in.Chart == "" && len(places) == 0 &&
		!mayHaveHost(loader.Files, in.File.Abs):
		// A host that reads it as data reports it.
	case err != nil:
		in.Err = err
	case in.Chart != "" && len(places) == 0:
		in.parseTemplate()
	case !IsGo(in.Path) && (len(places) > 0 || argo.Mentioned(text) || argo.Resembles(text) || in.askedFor()):
		in.parse(places)
	}
}

func (in *Input) parse(places []config.Place) {
	parsed, err := in.File.YAML()
	if err == nil {
		in.Manifest, err = argo.Recognise(parsed)
	}
	switch {
	case err == nil:
		in.Places = places
	case len(places) > 0 || argo.Resembles(in.File.Text) || in.askedFor():
		in.Err = in.withHelmHint(err)
		in.Malformed = true
	}
}

var otherKind = lazy.Regexp(`(?m)^kind:|\{\{|\{%`)

// askedFor reports whether the user named a file that might have been a workflow, had it parsed.
// A hook names every changed file, so one that is plainly another resource, bulk data or some tool's template does not
// count.
func (in *Input) askedFor() bool {
	return in.Named && (in.Piped != nil || IsData(in.Path) && !in.File.Large() && !otherKind().MatchString(in.File.Text))
}

var helmAction = lazy.Regexp(
	`\{\{-?\s*(\$?\.(Values|Release|Chart)|(if|range|with|include|template|define|end|printf|toYaml)\b|["` + "`" + `])`,
)

func (in *Input) withHelmHint(err error) error {
	if placed, ok := errors.AsType[*source.Error](err); ok && in.Chart == "" && helmAction().MatchString(in.File.Text) {
		hinted := *placed // the error is shared by all that ask for the file
		hinted.Message += " (this looks like a Helm template, but no Chart.yaml stands beside a templates folder above it)"
		return &hinted
	}
	return err
}

// Link resolves the references between the workflows of some inputs.
func Link(inputs []*Input) {
	var manifests []*argo.Manifest
	for _, in := range inputs {
		if in.Manifest != nil {
			manifests = append(manifests, in.Manifest)
		}
		if in.Template != nil {
			for _, standIn := range in.Template.StandIns {
				manifests = append(manifests, standIn.Manifest)
			}
		}
	}
	argo.Link(manifests)
}
