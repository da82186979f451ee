package source

import (
	"encoding/json"
	"strings"
)

// JSONString spells a text in double quotes, for JSON and YAML alike.
func JSONString(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}
