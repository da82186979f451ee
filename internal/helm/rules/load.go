package rules

import (
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A chartTemplate is the subject of the rules: a file among a chart's templates.
type chartTemplate struct {
	file *varfile.File
}

// Load supplies the templates of each chart.
func Load(s *check.Session) error {
	for _, in := range s.Workspace.Inputs {
		if in.Chart != "" && in.File.Err == nil {
			s.Supply(chartTemplate{in.File})
		}
	}
	return nil
}
