package golden

import (
	"strings"

	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/secret"
)

// maskAsToday hides those earlier values that today's masks cover, and that have no later value to be paired with:
// the keys of a mapping that is now masked whole, and a secret that is gone.
func maskAsToday(before, now []store.Value) {
	present := map[string]bool{}
	masked := map[string]bool{}
	for _, v := range now {
		present[v.Name] = true
		masked[v.Name] = masked[v.Name] || store.IsMasked(v.Text)
	}
	usual := secret.NewNames(nil)
	for i, v := range before {
		if present[v.Name] || v.Kind == store.Doubt {
			continue
		}
		if whole := maskedWhole(v.Name, masked); whole != "" {
			before[i].Name = whole
			before[i].Text = store.Unknown
			continue
		}
		isBoolean := v.Text == "true" || v.Text == "false"
		if usual.Covers(store.Variable(v.Name)) && !isBoolean && !strings.HasPrefix(v.Text, "(") {
			before[i].Text = store.Masked(v.Name, v.Text)
		}
	}
}

// maskedWhole returns the masked name that a key lies below, or "": db (role web) for db.host (role web).
func maskedWhole(name string, masked map[string]bool) string {
	suffix := ""
	if start := strings.Index(name, " ("); start > 0 && strings.HasSuffix(name, ")") {
		suffix = name[start:]
	}
	for end, r := range strings.TrimSuffix(name, suffix) {
		if (r == '.' || r == '[') && masked[name[:end]+suffix] {
			return name[:end] + suffix
		}
	}
	return ""
}
