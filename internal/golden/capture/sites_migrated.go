package capture

import (
	"cmp"
	"context"

	"github.com/varmigrate/varmigrate/internal/golden/forms"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/pass/driver"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// migrate gives the expressions with the forms that format 1 holds. Of a masked one that has only a digest, which
// nothing but the same migration can match.
func (c *capture) migrate(
	ctx context.Context,
	found *workspace.Workspace,
) (map[*varfile.File][]forms.Expression, error) {
	result, err := driver.Run(ctx, found, pass.Options{
		WithoutLayout:  true, // of a masked expression, only a digest of that spelling is stored
		Scoped:         true,
		IgnoreMachine:  true,
		Inventories:    c.Inventories,
		ExtraVars:      c.ExtraVars,
		AnsibleVersion: c.AnsibleVersion,
	})
	if err != nil {
		return nil, err
	}
	byFile := map[*varfile.File][]forms.Expression{}
	for _, site := range result.Sites {
		if site.Dialect == pass.AnsibleConstruct {
			continue
		}
		f := c.loader.Load(site.File)
		// What is only suggested today may have been rewritten then.
		migrated := oneLine(cmp.Or(site.After, site.Suggestion, site.Before))
		byFile[f] = append(byFile[f], forms.Expression{
			Line:   site.Line,
			Column: site.Column,
			Text:   site.Before,
			Forms:  []string{migrated, forms.AsFirstRelease(migrated), forms.OfMigrated(migrated)},
		})
	}
	return byFile, nil
}
