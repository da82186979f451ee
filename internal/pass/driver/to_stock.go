package driver

import (
	"fmt"
	"slices"

	ansiblepasses "github.com/varmigrate/varmigrate/internal/ansible/passes"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// ChartsStay says why a chart is not turned back, and what to do with it.
const ChartsStay = "a Helm chart is not compiled in place, since the fields that its tags end up in are known only " +
	"once Helm has rendered it; keep filtering that with compile - --delims, " +
	"or write each tag as {{`{{= … }}`}} by hand"

// ToStock works out what turns the Ansible project in a folder back into stock Ansible. It writes nothing.
func ToStock(found *workspace.Workspace, dir string, options pass.Options) (*ansiblepasses.Stock, error) {
	stock, err := ansiblepasses.ToStock(found, dir, options)
	switch {
	case err != nil:
		return nil, err
	case stock == nil && slices.ContainsFunc(found.Inputs, func(in *workspace.Input) bool { return in.Chart != "" }):
		return nil, fmt.Errorf("%s holds no playbook or role, and %s", dir, ChartsStay)
	case stock == nil:
		return nil, fmt.Errorf("%s holds no playbook or role", dir)
	}
	at := slices.IndexFunc(found.Inputs, func(in *workspace.Input) bool {
		return in.Chart != "" && helm.MayHoldDelimited(in.File.Text)
	})
	if at >= 0 {
		stock.Notes = append(
			stock.Notes,
			found.Inputs[at].Path+" may hold expr between its own delimiters: "+ChartsStay+".",
		)
	}
	return stock, nil
}
