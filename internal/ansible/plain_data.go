package ansible

import (
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var setting = lazy.Regexp(`^\w+: +[\w/"']`)

// isPlainData reports whether a YAML file starts with a line such as "kind: Service", and has none that starts a play.
// It is then no playbook and no inventory, and need not be parsed to tell. Most files of other tools are such.
var isPlainData = varfile.Derive(func(f *varfile.File) bool {
	for line := range strings.Lines(f.Text) {
		line = strings.TrimRight(line, " \r\n")
		if line == "" || line == "---" || line[0] == '#' {
			continue
		}
		_, value, _ := strings.Cut(strings.ToLower(line), ":")
		return setting().MatchString(line) && !strings.HasPrefix(strings.TrimSpace(value), "null") &&
			!containsAny(f.Text, "hosts:", "import_playbook:")
	}
	return false
})
