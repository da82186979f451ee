package render

import "github.com/varmigrate/varmigrate/internal/ansible/release"

// Rules say whose templates are evaluated.
type Rules struct {
	release.Release
	// NativeJinja is the setting jinja2_native, which matters only before [release.NativeValues].
	NativeJinja bool
}
