package report

import (
	"strings"

	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// LookupMasks are for the value that a lookup asks for, and for all other values in its report. Either may be nil.
type LookupMasks struct{ Asked, Unasked *secret.LookupMask }

// definition gives the value of a definition. The winner's is the one asked for, unless that is only a part of it.
func (m LookupMasks) definition(a *hiera.Answer, d *hiera.Definition) *hiera.Value {
	if d == a.Winner && !strings.Contains(a.Key, ".") {
		return m.Asked.Show(d.Value)
	}
	return m.Unasked.Show(d.Value)
}

// MasksForLookup hides Sensitive in the value that was asked for, and every secret in the others.
// config is the path of hiera.yaml.
func MasksForLookup(loader *varfile.Loader, config string, answer *hiera.Answer) (LookupMasks, error) {
	settings, err := loader.SettingsFor(config)
	if err != nil {
		return LookupMasks{}, err
	}
	names := secret.NewNames(settings.Golden.Mask).With(secret.SensitiveKeys(hiera.OpenProject(loader, config)))
	return LookupMasks{Asked: secret.SensitiveIn(answer), Unasked: names.InLookups(answer)}, nil
}
