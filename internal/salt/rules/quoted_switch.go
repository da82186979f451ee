package rules

import (
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/salt/whitespace"
	"github.com/varmigrate/varmigrate/internal/source"
)

var quotedTrue = lazy.Regexp(`(?:trim_blocks|lstrip_blocks|keep_trailing_newline)\s*:\s*(['"](?i:true|yes|on)['"])`)

// unquoteTrue gives the fix for an Ansible header whose only fault is a true in quotes, or nil.
func unquoteTrue(template check.Snippet, header whitespace.Header) *check.Fix {
	var edits []source.Edit
	for _, match := range quotedTrue().FindAllStringSubmatchIndex(header.In(template.Value), -1) {
		edits = append(edits, source.Edit{Start: header.Start + match[2], End: header.Start + match[3], Text: "True"})
	}
	text, _ := source.Apply(template.Value, edits) // matches do not overlap
	if fixed, _ := whitespace.AnsibleHeader(text); fixed.Err != nil {
		return nil
	}
	return template.Edit(edits...)
}
