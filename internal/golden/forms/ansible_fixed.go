package forms

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/source"
)

// addFixedForms gives the parts of a site the forms that they have after some fixes.
func (a *Ansible) addFixedForms(site *ansible.Site, parts []part, fixes []*check.Fix) {
	if len(parts) == 0 || len(fixes) == 0 {
		return
	}
	if slices.ContainsFunc(fixes, opensTag) {
		// The others are made apart from those that add tags, so that each part keeps its place in the list.
		fixes = slices.DeleteFunc(slices.Clone(fixes), func(fix *check.Fix) bool {
			if !opensTag(fix) {
				return false
			}
			added := addedForms(parts, a.fixedParts(site, []*check.Fix{fix}))
			parts[0].adds = append(parts[0].adds, added...)
			return len(added) > 0
		})
	}
	for _, chosen := range choicesOf(fixes) {
		if fixed := a.fixedParts(site, chosen); len(fixed) == len(parts) {
			for i := range parts {
				parts[i].forms = append(parts[i].forms, fixed[i].forms...)
			}
		}
	}
}

func opensTag(fix *check.Fix) bool {
	return slices.ContainsFunc(fix.Edits, func(edit source.Edit) bool {
		return strings.Contains(edit.Text, "{{") || strings.Contains(edit.Text, "{%")
	})
}

// fixedParts returns nil if the fixes cannot be made.
func (a *Ansible) fixedParts(site *ansible.Site, fixes []*check.Fix) []part {
	text, ok := fixedText(site.Text, site.Shift, fixes)
	if !ok {
		return nil
	}
	return a.partsOf(a.project.WithText(site, text))
}

// addedForms gives the forms of the parts that a list has gained. It returns nil if any has changed.
func addedForms(before, after []part) (added []string) {
	for _, p := range after {
		if len(before) > 0 && before[0].forms[0] == p.forms[0] {
			before = before[1:]
		} else {
			added = append(added, p.forms[0])
		}
	}
	if len(before) > 0 {
		return nil
	}
	return added
}
