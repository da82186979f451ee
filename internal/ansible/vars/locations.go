package vars

import "slices"

var locations = []string{"playbook_dir", "role_path", "inventory_dir", "inventory_file"}

// ReadsLocation reports whether a value is built from where the project lies on this machine.
func (t *Trace) ReadsLocation() bool {
	return len(t.Inputs) > 0 && t.readsAny(locations, map[*Trace]bool{})
}

func (t *Trace) readsAny(names []string, seen map[*Trace]bool) bool {
	seen[t] = true
	return slices.ContainsFunc(t.Inputs, func(input *Trace) bool {
		return slices.Contains(names, input.Name) || !seen[input] && input.readsAny(names, seen)
	})
}
