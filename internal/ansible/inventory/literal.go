package inventory

import (
	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lang/pyliteral"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// literal gives an INI value its type: that of the Python literal which it spells, or else text.
func literal(text string) *yaml.Node {
	if parsed, ok := pyliteral.Parse(text, pyliteral.Python); ok {
		return parsed.Value
	}
	return varfile.String(text)
}
