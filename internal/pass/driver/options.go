package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/nearest"
	"github.com/varmigrate/varmigrate/internal/pass"
)

// Validate refuses an unknown pass, release or other bad value.
func Validate(o pass.Options) error {
	var names []string
	for _, known := range Passes() {
		names = append(names, known.Name)
	}
	for _, name := range slices.Concat(o.Only, o.Skip) {
		if !slices.Contains(names, name) {
			return unknownName("pass", name, names)
		}
	}
	if _, err := helm.ParseDelims(o.Delims); o.Delims != "" && err != nil {
		return err
	}
	_, badArgo := argo.ParseReleases(o.ArgoVersion)
	_, badAnsible := release.Parse(o.AnsibleVersion)
	return cmp.Or(badArgo, badAnsible, config.CheckQualify(o.Qualify))
}

func unknownName(what, name string, known []string) error {
	if near, ok := nearest.Name(name, known); ok {
		return fmt.Errorf("there is no %s %q; did you mean %s?", what, name, near)
	}
	return fmt.Errorf("there is no %s %q; choose from %s", what, name, strings.Join(known, ", "))
}
