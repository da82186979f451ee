package rules

import (
	"errors"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/source"
)

// CheckFailures reports the keys whose lookup fails on a node that reads their file, whatever its other facts are.
func (h *hierarchy) CheckFailures(p *check.Pass) {
	found := map[check.Place]check.Diagnostic{}
	for _, f := range slices.Backward(h.Files) {
		if !p.Owned(f.File) {
			continue
		}
		// The keys of one cycle fail for one reason.
		explained := map[string]bool{}
		for key, value := range f.Data.Pairs() {
			name := hiera.QuoteKey(key.Text)
			if key.Kind != hiera.String || key.Text == hiera.OptionsKey || explained[name] || !h.mayFail(name, value) {
				continue
			}
			d, involved := h.failureOf(f, name)
			if slices.ContainsFunc(involved, func(other string) bool { return explained[other] }) {
				continue
			}
			// A node that is spared this key may still fail on one that it leads to.
			if !d.Minor || involved[len(involved)-1] == name {
				for _, other := range involved {
					explained[other] = true
				}
			}
			if earlier, known := found[d.Place]; d.File != nil && (!known || earlier.Minor && !d.Minor) {
				found[d.Place] = d
			}
		}
	}
	for _, d := range found {
		p.Report(d)
	}
}

// mayFail spares the lookup of most keys, which hold plain data and are not merged.
func (h *hierarchy) mayFail(key string, value *hiera.Value) bool {
	suspect := false
	value.Walk(func(_ string, part, _ *hiera.Value) {
		isOdd := func(key *hiera.Value) bool { return key.Kind != hiera.String || strings.Contains(key.Text, "%{") }
		suspect = suspect || part.Kind == hiera.Symbol || slices.ContainsFunc(part.Keys, isOdd) ||
			strings.Contains(part.Text, "%{") && strings.ContainsAny(part.Text, `('"`)
	})

	return suspect || len(h.Defining(key)) > 1 && len(h.Configuring(key)) > 0
}

// failureOf looks a key up for a node that reads a file. The diagnostic has no file unless there is a fault to report.
func (h *hierarchy) failureOf(f *hiera.DataFile, key string) (d check.Diagnostic, involved []string) {
	node := h.NodeReading(f)
	if node == nil {
		return d, nil
	}
	answer := node.Lookup(key, nil)
	fault, placed := errors.AsType[*source.Error](answer.Err)
	if !placed {
		return d, nil
	}
	involved = failingKeys(answer)
	at := slices.IndexFunc(h.Files, func(other *hiera.DataFile) bool { return other.File.Path == fault.Path })
	if at < 0 || slices.ContainsFunc(involved, func(key string) bool { return h.isReportedElsewhere(node, key) }) {
		return d, involved
	}
	d.Place = check.AtError(h.Files[at].File, fault)
	d.Subject = key
	d.Message = "the lookup of " + key + " fails: " + fault.Message
	if !f.Always() {
		d.Message = "on a node that reads " + f.Path + ", " + d.Message
	}
	if spared := h.sparingFile(f, key, involved); spared != nil {
		d.Minor = true
		d.Related = []check.Related{check.OnLine(spared.File, 1, "").Labeled("a node that reads this file is spared")}
	}
	d.Minor = d.Minor || !answer.Certain()
	return d, involved
}

// failingKeys lists a key, and those that it interpolates on the way to its failure.
func failingKeys(answer *hiera.Answer) []string {
	keys := []string{answer.Key}
	for _, input := range answer.Inputs {
		if input.Err != nil {
			keys = append(keys, failingKeys(input)...)
		}
	}
	return keys
}

// isReportedElsewhere reports whether a key has a fault that syntax or hiera-lookup-options finds.
func (h *hierarchy) isReportedElsewhere(node *hiera.Node, key string) bool {
	entry, err := node.Entry(key)
	if err == nil {
		_, err = entry.Merge()
	}
	if err != nil {
		return true
	}
	malformed := false
	for _, f := range h.Defining(key) {
		f.Data.Get(hiera.RootOf(key)).Walk(func(_ string, part, _ *hiera.Value) {
			for _, tag := range hiera.Tags(part.Text) {
				malformed = malformed || tag.Check(part.Text) != nil
			}
		})
	}
	return malformed
}

// sparingFile finds a file with which a node that reads f gets a value for a key after all.
func (h *hierarchy) sparingFile(f *hiera.DataFile, key string, involved []string) *hiera.DataFile {
	for _, name := range involved {
		for _, other := range slices.Concat(h.Defining(name), h.Configuring(name)) {
			// A file that hides f's own value does not make that value work.
			if name == key && other.Rank < f.Rank && other.Data.Get(hiera.RootOf(key)) != nil && len(involved) == 1 {
				continue
			}
			if node := h.NodeReading(f, other); node != nil && node.Lookup(key, nil).Err == nil {
				return other
			}
		}
	}
	return nil
}
