package ansible

import (
	"testing"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func TestOnlyOtherToolsFilesArePlainData(t *testing.T) {
	for text, want := range map[string]bool{
		"kind: Service\n": true,
		"---\r\n# a comment\r\n\r\nname: \"ci\"\r\n": true,
		"- hosts: all\n": false,
		"name: a play that lacks its dash\nhosts: a\n": false,
		"all:\n  children:\n    web:\n":                false,
		"web: null\nall:\n  children:\n    web:\n":     false,
		"web: NULL\nall:\n  children:\n    web:\n":     false,
		"web: ~\nall:\n  children:\n    web:\n":        false,
		"web: # none yet\nall:\n  children:\n":         false,
		"all: {children: {web: }}\n":                   false,
		"all: &all\n  children:\n    web:\n":           false,
		"":                                             false,
	} {
		if got := isPlainData(varfile.NewFile(source.New("a.yml", text), "a.yml")); got != want {
			t.Errorf("%q is plain data: %t", text, got)
		}
	}
}
