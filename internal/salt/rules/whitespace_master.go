package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

var whitespaceOptionOn = lazy.Regexp(`(?im)^[^#\n]*?\b((?:jinja_)?(?:trim|lstrip)_blocks)["']?\s*:\s*(?:true|yes|on)\b`)

// findMasterOption looks among some files for settings of a master or minion that turn trim_blocks or lstrip_blocks on.
// They may be a file of Salt's own, or the pillar from which a formula writes that.
func findMasterOption(s *check.Session, paths []string) []check.Related {
	for _, path := range paths {
		isSettings := slices.Contains([]string{"master", "minion", "Saltfile"}, filepath.Base(path))
		if !isSettings && !slices.Contains([]string{".conf", ".sls"}, filepath.Ext(path)) {
			continue
		}
		f := s.Loader.Load(path)
		if !strings.Contains(f.Text, "_blocks") || !strings.Contains(f.Text, "jinja_") {
			continue
		}
		if match := whitespaceOptionOn().FindStringSubmatchIndex(f.Text); match != nil {
			line, _ := f.Position(match[2])
			option := f.Text[match[2]:match[3]]
			return []check.Related{check.OnLine(f, line, option).Labeled(option + " is turned on here")}
		}
	}
	return nil
}
