package capture

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/secret"
)

const noFacts = "(no facts)"

var usualFacts = []string{
	"facts.{json,yaml,yml}",
	"{facts,spec/facts,spec/factsets,spec/fixtures/facts}/*.{json,yaml,yml}",
}

func (c *capture) addHiera(entries []config.Entry) error {
	configs := slices.DeleteFunc(
		slices.Clone(entries),
		func(entry config.Entry) bool { return filepath.Base(entry.Path) != hiera.ConfigName },
	)
	for _, entry := range configs {
		dir := filepath.Dir(c.loader.Real(entry.Path))
		// A module's data is looked up through its environment.
		if slices.ContainsFunc(configs, func(other config.Entry) bool {
			return other.Path != entry.Path && ansible.Inside(dir, filepath.Dir(c.loader.Real(other.Path))) &&
				c.loader.IsDir(filepath.Join(dir, "manifests")) &&
				slices.Contains(hiera.OpenProject(c.loader, other.Path).Configs, c.loader.Load(entry.Path))
		}) {
			continue
		}
		files, err := c.matching(entry.Settings.Golden.HieraFacts, "hiera-facts")
		if err != nil {
			return err
		}
		for i := 0; i < len(usualFacts) && len(entry.Settings.Golden.HieraFacts) == 0; i++ {
			found, _ := doublestar.Glob(c.loader.Files.Sub(dir), usualFacts[i]) // the pattern is valid
			for _, name := range found {
				files = append(files, filepath.Join(dir, name))
			}
		}
		c.addHierarchy(entry.Path, files)
	}
	return nil
}

func (c *capture) addHierarchy(config string, files []string) {
	c.maskToo(secret.SensitiveKeys(hiera.OpenProject(c.loader, config)))
	given := len(files)
	files = slices.DeleteFunc(files, func(file string) bool { return c.loader.Load(file).Withheld() })
	c.PartlyRead[c.name(config)] = len(files) < given
	pathOf := map[string]string{}
	for _, file := range files {
		pathOf[c.name(file)] = file
	}
	if len(files) == 0 {
		pathOf[noFacts] = ""
		c.Notes = append(
			c.Notes,
			config+" is read without facts; put them in a folder called facts, or name them with golden.hiera-facts",
		)
	}
	target := &store.Target{Name: c.name(config), Hosts: slices.SortedFunc(maps.Keys(pathOf), store.CompareNames)}
	all := target.SetOf(target.Hosts)
	target.Own = make([]map[string]string, len(pathOf))
	target.Groups = map[string]store.Set{"all": all}
	target.Plays = []store.Play{{Hosts: all}}
	values := newTable(target)
	mask := c.maskFor(config)
	for i, facts := range target.Hosts {
		node, err := hiera.Open(c.loader, config, hiera.Options{Facts: pathOf[facts]})
		if errors.Is(err, hiera.ErrOldVersion) {
			c.Notes = append(c.Notes, err.Error())
			return
		}
		if err != nil {
			c.fail(err)
			continue
		}
		keys, _ := node.Keys() // a file that does not parse is a finding, and its lookups fail
		for _, key := range keys {
			values.add(c.hieraCells(node.Lookup(key, nil), mask, target.Name), 0, store.SetOf(i))
		}
	}
	c.Targets = append(c.Targets, values.finish())
}

func (c *capture) hieraCells(answer *hiera.Answer, mask *mask, from string) (cells []store.Cell) {
	if answer.Winner != nil && answer.Winner.File != nil {
		from = c.name(answer.Winner.File.Abs)
	}
	private, mayBePrivate := readsWithheld(answer)
	kind := store.Certain
	if private || mayBePrivate || !answer.Certain() && answer.Err == nil {
		var reads []string
		for _, input := range answer.Inputs {
			reads = append(reads, store.Variable(input.Key))
		}
		kind = store.Likely
		cells = []store.Cell{{Name: answer.Key, Kind: store.Doubt, Text: spellReads(reads), From: from}}
	}
	if private {
		return append(cells, store.Cell{Name: answer.Key, Kind: kind, Text: store.Private, From: from})
	}
	if answer.Value == nil {
		return append(cells, store.Cell{Name: answer.Key, Kind: kind, Text: store.Fails, From: from})
	}
	secretInput := slices.ContainsFunc(answer.Inputs, mask.coversAnswer)
	for _, l := range mask.leaves(fromHiera(answer.Value), leaf{secret: answer.Sensitive || secretInput || mask.Covers(answer.Key)}, nil) {
		cells = append(cells, l.cell(answer.Key, "", kind, from))
	}
	return cells
}

// readsWithheld reports whether a lookup, or one that it interpolates, comes to a private file that has its key.
// It may if such a file cannot be read at all, or has options for lookups.
func readsWithheld(answer *hiera.Answer) (does, may bool) {
	root, _, _ := strings.Cut(answer.Key, ".")
	for _, searched := range answer.Searched {
		if searched.File != nil && searched.File.Withheld() {
			keys := searched.File.Vars()
			does = does || keys.Get(root) != nil || keys.Get(strings.Trim(answer.Key, `"'`)) != nil
			may = may || keys.Sealed != nil || keys.Get(hiera.OptionsKey) != nil
		}
	}
	for _, input := range answer.Inputs {
		inputDoes, inputMay := readsWithheld(input)
		does = does || inputDoes
		may = may || inputMay
	}
	return does, may
}

// coversAnswer reports whether any of a value that another interpolates is masked.
func (m *mask) coversAnswer(answer *hiera.Answer) bool {
	masked := answer.Sensitive || m.Covers(answer.Key) || m.Mentioned(answer.Key) ||
		slices.ContainsFunc(answer.Inputs, m.coversAnswer)
	if answer.Value != nil {
		answer.Value.Walk(func(path string, part, _ *hiera.Value) {
			masked = masked || m.Mentioned(path) || secret.Shaped(part.Text)
		})
	}
	return masked
}

func fromHiera(v *hiera.Value) any {
	switch {
	case v.Encrypted:
		return encryptedAs(v.Text)
	case v.Kind == hiera.Array:
		list := jinja.NewList()
		for _, item := range v.Items {
			list.Items = append(list.Items, fromHiera(item))
		}
		return list
	case v.Kind == hiera.Hash:
		mapping := &jinja.Mapping{}
		for key, member := range v.Pairs() {
			mapping.Set(key.Text, fromHiera(member))
		}
		return mapping
	case v.Kind == hiera.Null:
		return nil
	case v.Kind == hiera.Boolean:
		return v.Text == "true"
	}
	if number, err := strconv.Atoi(v.Text); err == nil && v.Kind == hiera.Integer {
		return number
	}
	if number, err := strconv.ParseFloat(v.Text, 64); err == nil && v.Kind == hiera.Float {
		return number
	}
	return v.Text
}
