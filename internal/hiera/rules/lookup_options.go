package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/nearest"
	"github.com/varmigrate/varmigrate/internal/source"
)

var hieraLookupOptions = &check.Rule{
	Name:     "hiera-lookup-options",
	Severity: check.Warning,
	Summary:  "An entry of `lookup_options` that Puppet rejects, or ignores without a word",
	Doc: check.Doc(`
Puppet rejects an unknown strategy or option, an option of ´deep´ on another strategy, and a module's entry for a key outside it.

It ignores:

- an option that stands outside ´merge´;
- an entry for a dotted key;
- a pattern without ´^´, or one whose keys all go to an earlier pattern.

A higher entry replaces a lower one whole, so the rule also finds one that drops the lower one's merge or prefix.
A prefix with the signs of a regular expression is read as one.`),
	Example: `-- hiera.yaml --
version: 5
hierarchy:
  - {name: node, path: "nodes/%{trusted.certname}.yaml"}
  - {name: common, path: common.yaml}
-- data/nodes/web1.yaml --
base::packages: [--telnet]
-- data/common.yaml --
lookup_options:
  base::packages:
    merge: deep
    knockout_prefix: '--'
base::packages: [telnet, vim]
`,
	Harm: check.Doc(`
web1 gets ´["telnet", "vim", "--telnet"]´ in place of ´["vim"]´: it keeps telnet, and tries to install a package named ´--telnet´.`),
	Run: check.On(func(p *check.Pass, project *hierarchy) {
		for _, f := range project.Files {
			if p.Owned(f.File) {
				optionsCheck{p, project, f}.all()
			}
		}
	}),
}

// An optionsCheck looks at the lookup_options of one file.
type optionsCheck struct {
	*check.Pass
	project *hierarchy
	file    *hiera.DataFile
}

func (c optionsCheck) warn(at *hiera.Value, advice, message string, others ...check.Related) {
	c.Report(
		check.Diagnostic{Place: check.AtNode(c.file.File, at.Node), Message: message, Advice: advice, Related: others},
	)
}

// isInterpolated reports whether a value is known only once its tags are filled in.
func isInterpolated(v *hiera.Value) (found bool) {
	v.Walk(func(_ string, part, _ *hiera.Value) { found = found || strings.Contains(part.Text, "%{") })
	return found
}

func (c optionsCheck) all() {
	for key, value := range c.file.Data.Pairs() {
		switch {
		case key.Text != hiera.OptionsKey:
			if strings.HasPrefix(key.Text, "look") && value.Kind == hiera.Hash &&
				nearest.Distance(key.Text, hiera.OptionsKey) <= 2 {
				c.warn(key, "write lookup_options", key.Text+" is an ordinary key, and configures no merge")
			}
		case value.Kind == hiera.Hash:
			c.checkRepeats(value)
			for name, options := range value.Pairs() {
				entry := hiera.Entry{Name: name, Options: options}
				if !isInterpolated(name) && c.checkName(entry) && c.checkOptions(entry) {
					c.checkReplacement(entry)
				}
			}
		case value.Kind == hiera.Null:
			if len(c.project.Defining(hiera.OptionsKey)) > 1 {
				c.warn(
					key,
					"remove it, or write {}",
					"an empty lookup_options cannot be merged with that of another file: lookups fail, "+
						"or lose their options",
				)
			}
		case value.Kind != hiera.String || !isInterpolated(value):
			c.warn(key, "", "lookups fail, since lookup_options must be a hash and is "+value.Kind.String())
		}
	}
}

// checkRepeats finds what YAML drops: an entry, or all of lookup_options, that the file has again further down.
func (c optionsCheck) checkRepeats(options *hiera.Value) {
	for _, hash := range []*hiera.Value{c.file.Data, options} {
		seen := map[string]check.Place{}
		for key := range source.Pairs(hash.Node) {
			if hash != options && key.Value != hiera.OptionsKey {
				continue
			}
			if earlier, ok := seen[key.Value]; ok {
				c.Report(check.Diagnostic{
					Place:   earlier,
					Message: fmt.Sprintf("this is ignored, since line %d has %s again", key.Line, key.Value),
					Advice:  "join the two",
				})
			}
			seen[key.Value] = check.AtNode(c.file.File, key)
		}
	}
}

var patternSigns = lazy.Regexp(`[*+?()\[\]|$\\]|^/.*/$`)

func (c optionsCheck) checkName(entry hiera.Entry) (sound bool) {
	name := entry.Name.Text
	module := c.file.Module()
	root, _, dotted := strings.Cut(name, ".")
	switch {
	case module != "" && !entry.InModule(module):
		c.warn(
			entry.Name,
			"move it to the environment's data",
			fmt.Sprintf(
				"every lookup of a key of %s fails, since a module's entries must start with %[1]s:: or ^%[1]s::",
				module,
			),
		)
	case entry.IsPattern():
		return c.checkPattern(entry)
	case len(c.project.Defining(hiera.QuoteKey(name))) > 0:
		return true
	case patternSigns().MatchString(name):
		c.warn(
			entry.Name,
			"start a pattern with ^",
			"this entry is ignored: without ^ it is the name of a key, and not a pattern",
		)
	case dotted:
		c.warn(
			entry.Name,
			"configure "+root+" instead",
			"this entry is ignored: options belong to a whole key, and not to a part of its value",
		)
	default:
		return true
	}
	return false
}

func (c optionsCheck) checkPattern(entry hiera.Entry) (sound bool) {
	keys, err := c.project.Matching(entry.Name.Text)
	if err != nil {
		c.warn(entry.Name, "", "lookups fail, since "+err.Error())
		return false
	}
	node := c.project.NodeReading(c.file)
	var winner hiera.Entry
	for _, key := range keys {
		switch other, _ := node.Entry(key); {
		case other.Name == nil || other.Name.Text == entry.Name.Text:
			return true
		case other.IsPattern() && !other.Options.Equal(entry.Options):
			winner = other
		}
	}
	if winner.Name != nil {
		c.warn(
			entry.Name,
			"name the keys, or put this pattern first; "+
				"those of lower levels and of the module come before those of higher ones",
			"this pattern governs none of the keys that it matches, since "+winner.Name.Text+" is tried first",
			atValue(winner.Name).Labeled("this wins"),
		)
	}
	return true
}

func (c optionsCheck) checkOptions(entry hiera.Entry) (sound bool) {
	options := entry.Options
	if options.Kind == hiera.String && isInterpolated(options) ||
		options.Get("merge") != nil && isInterpolated(options.Get("merge")) {
		return false
	}
	merge, err := entry.Merge()
	switch prefix := options.Get("merge").Get("knockout_prefix"); {
	case err != nil:
		c.warn(entry.Name, "", fmt.Sprintf("lookups of %s fail: %v", entry.Name.Text, err))
		return false
	case options.Kind == hiera.String:
		c.warn(entry.Name, "write merge: "+options.Text, "this entry is ignored, since it is a string and not a hash")
		return false
	case merge.KnockoutPrefix == nil:
	case prefix.Text == "":
		c.warn(
			prefix,
			"remove it",
			fmt.Sprintf("a lookup of %s fails as soon as it merges, since knockout_prefix cannot be empty", entry.Name.Text),
		)
	case isExpression(escapedSign().ReplaceAllString(prefix.Text, "")):
		c.warn(
			prefix,
			"choose a prefix such as -- or !!",
			fmt.Sprintf("the prefix %s is read as a regular expression, and not as those characters", prefix),
		)
	}
	sound = true
	for key := range options.Pairs() {
		switch {
		case key.Text == "merge" || key.Text == "convert_to":
			continue
		case key.Text == "strategy" || slices.Contains(hiera.DeepOptions, key.Text):
			c.warn(key, "write it within merge: {strategy: ...}", key.Text+" is ignored, since it stands outside merge")
		default:
			c.warn(key, "", key.Text+" is ignored: an entry has only merge and convert_to")
		}
		sound = false
	}
	return sound
}

var escapedSign = lazy.Regexp(`\\\W`)

// checkReplacement finds an entry that seems to add to a lower one. A higher entry with another strategy is a choice.
func (c optionsCheck) checkReplacement(entry hiera.Entry) {
	merge, _ := entry.Merge() // it has been checked
	for _, lower := range c.file.Below(c.project.WithEntry(entry.Name.Text)) {
		for name, options := range lower.Data.Get(hiera.OptionsKey).Pairs() {
			if name.Text != entry.Name.Text || c.project.NodeReading(c.file, lower) == nil {
				continue
			}
			theirs, err := hiera.Entry{Name: name, Options: options}.Merge()
			dropsMerge := entry.Options.Get("merge") == nil && theirs.Strategy != hiera.First
			dropsPrefix := merge.Strategy == theirs.Strategy && merge.KnockoutPrefix == nil && theirs.KnockoutPrefix != nil
			if err == nil && (dropsMerge || dropsPrefix) {
				c.warn(
					entry.Name,
					"repeat that merge here",
					fmt.Sprintf(
						"this entry replaces the one in %s whole, so %s is merged by %s, and not by %s",
						lower.Path,
						name.Text,
						merge,
						theirs,
					),
					check.AtNode(lower.File, name.Node).Labeled("this is replaced"),
				)
				return
			}
		}
	}
}
