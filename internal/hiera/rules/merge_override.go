package rules

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/hiera/puppet"
)

var hieraMergeOverride = &check.Rule{
	Name:     "hiera-merge-override",
	Severity: check.Error,
	Summary:  "A call in a manifest whose merge replaces the one in `lookup_options`",
	Doc: check.Doc(`
A merge that is given to ´lookup()´, or that ´hiera()´, ´hiera_array()´, ´hiera_hash()´ or ´hiera_include()´ implies, replaces the
configured one whole, with its ´knockout_prefix´. The finding shows both results where some node's files make them differ.
A call that merges a module's key for which no merge is configured is a note.

There is no fix, since the result would change. A key or merge that is known only at run time is passed over.`),
	Example: `-- hiera.yaml --
version: 5
hierarchy:
  - {name: node, path: "nodes/%{trusted.certname}.yaml"}
  - {name: common, path: common.yaml}
-- data/common.yaml --
lookup_options:
  ssh::options:
    merge: {strategy: deep, knockout_prefix: '--'}
ssh::options: {AllowUsers: [myuser, otheruser]}
-- data/nodes/web1.yaml --
ssh::options: {AllowUsers: [--myuser]}
-- modules/ssh/manifests/init.pp --
class ssh {
  $options = lookup("${module_name}::options", Hash, 'deep', {})
}
`,
	Harm: check.Doc(`
´myuser´ was taken off web1, and can still log in there. The marker ´--myuser´ is passed on as one more user.`),
	Run: check.On(func(p *check.Pass, manifest puppetManifest) {
		for _, call := range manifest.Calls {
			checkMergeOfCall(p, manifest, call)
		}
	}),
}

func checkMergeOfCall(p *check.Pass, manifest puppetManifest, call puppet.Call) {
	d := check.Diagnostic{Place: check.Between(manifest.file, call.Start, call.End, call.Function+" "+call.Key)}
	merge, err := hiera.ParseMerge(call.Merge)
	if err != nil {
		d.Message = fmt.Sprintf("this lookup of %s fails: %v", call.Key, err)
		p.Report(d)
		return
	}
	d.Advice = "pass undef as the merge, or leave it out, so that lookup_options decides"
	if call.Function != "lookup" {
		d.Advice = "call lookup() without a merge, so that lookup_options decides"
	}
	configured := false
	if manifest.project != nil && len(manifest.project.Configuring(call.Key)) > 0 {
		configured = describeOverride(p, &d, manifest.project, call, merge)
	}
	if !configured && merge.Strategy != hiera.First && strings.Contains(call.Key, "::") {
		d.Minor = true
		d.Message = fmt.Sprintf(
			"%s() always merges %s by %s, and would ignore a merge or knockout_prefix in lookup_options",
			call.Function,
			call.Key,
			merge,
		)
		d.Advice = "put the merge in lookup_options and call lookup() without one; " +
			"a class parameter of that name is then merged too"
	}
	if d.Message != "" {
		p.Report(d)
	}
}

// describeOverride words the finding for the first node whose results differ, or else for any with another merge.
// It reports whether any node has a merge configured for the key.
func describeOverride(
	p *check.Pass,
	d *check.Diagnostic,
	project *hierarchy,
	call puppet.Call,
	merge hiera.Merge,
) (configured bool) {
	for files := range nodesOf(project, call.Key) {
		node := project.NodeReading(files...)
		if node == nil {
			continue
		}
		entry, _ := node.Entry(call.Key) // hiera-lookup-options reports faults
		theirs, err := entry.Merge()
		if err != nil || entry.Options.Get("merge") == nil {
			continue
		}
		configured = true
		if theirs.String() == merge.String() {
			continue
		}
		meant := node.Lookup(call.Key, nil)
		got := node.Lookup(call.Key, &merge)
		differ := resultOf(meant) != resultOf(got)
		if d.Message != "" && !differ {
			continue
		}
		d.Message = fmt.Sprintf(
			"%s() merges %s by %s, in place of the configured %s",
			call.Function,
			call.Key,
			merge,
			theirs,
		)
		d.Related = []check.Related{atValue(entry.Name).Labeled("the merge is configured here")}
		if differ {
			mask := project.mask(p, d.File, got, meant)
			got.Value = mask.Show(got.Value)
			meant.Value = mask.Show(meant.Value)
			path, is, was := firstDifference(got, meant)
			d.Message += fmt.Sprintf(
				"; %sit gives %s%s, and lookup_options would give %s",
				onNodeWith(files...),
				path,
				is,
				was,
			)
			for _, found := range got.Found {
				d.Related = append(
					d.Related,
					check.OnLine(found.File, found.Line, call.Key).Labeled("the level "+found.Level()+" has the key"),
				)
			}
			break
		}
	}
	return configured
}

// nodesOf yields the sets of files that tell nodes apart for a key: none, each alone, and then each with a lower one.
func nodesOf(project *hierarchy, key string) iter.Seq[[]*hiera.DataFile] {
	varying := slices.DeleteFunc(slices.Concat(project.Defining(key), project.Configuring(key)), (*hiera.DataFile).Always)
	slices.SortStableFunc(varying, func(a, b *hiera.DataFile) int { return a.Rank - b.Rank })
	return func(yield func([]*hiera.DataFile) bool) {
		if !yield(nil) {
			return
		}
		for _, f := range varying {
			if !yield([]*hiera.DataFile{f}) {
				return
			}
		}
		// Pairs only make the example better, so a few are enough.
		left := 200
		for _, high := range varying {
			for _, low := range high.Below(varying) {
				left--
				if left < 0 || !yield([]*hiera.DataFile{high, low}) {
					return
				}
			}
		}
	}
}

func resultOf(a *hiera.Answer) string {
	switch {
	case a.Err != nil:
		return "an error (" + a.Err.Error() + ")"
	case a.Value == nil:
		return "nothing"
	}
	return a.Value.String()
}

const resultLength = 200

// firstDifference shows two results, or where they are long, the first key in which they differ.
func firstDifference(got, meant *hiera.Answer) (path, is, was string) {
	is = resultOf(got)
	was = resultOf(meant)
	for a, b := got.Value, meant.Value; a != nil && len(is)+len(was) > resultLength; {
		at := slices.IndexFunc(a.Keys, func(key *hiera.Value) bool {
			return a.Get(key.Text) != nil && b.Get(key.Text) != nil && !a.Get(key.Text).Equal(b.Get(key.Text))
		})
		if at < 0 {
			break
		}
		key := a.Keys[at].Text
		a = a.Get(key)
		b = b.Get(key)
		path = path + key + ": "
		is = a.String()
		was = b.String()
	}
	cut := func(text string) string {
		if runes := []rune(text); len(runes) > resultLength {
			return string(runes[:resultLength/2]) + " ... " + string(runes[len(runes)-resultLength/2:])
		}
		return text
	}
	return path, cut(is), cut(was)
}

// onNodeWith opens a clause about the nodes that read some files. It is empty if all do.
func onNodeWith(files ...*hiera.DataFile) string {
	var paths []string
	for _, f := range files {
		if f != nil && !f.Always() {
			paths = append(paths, f.Path)
		}
	}
	if len(paths) == 0 {
		return ""
	}
	return "on a node that reads " + strings.Join(paths, " and ") + ", "
}
