package vars

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// listLookups are the lookups that only rearrange their terms, of which there is at least one.
var listLookups = map[string]func(terms []any) []any{
	"subelements":   subelements,
	"nested":        nested,
	"together":      together,
	"indexed_items": indexedItems,
}

// maxCombinations bounds what the lookup nested gives.
const maxCombinations = 100_000

func isSequence(value any) bool {
	return jinja.TypeName(value) == "list" || jinja.TypeName(value) == "tuple"
}

// spread puts the items of each list in its place, one level deep.
func spread(terms ...any) (items []any) {
	for _, term := range terms {
		if isSequence(term) {
			items = append(items, jinja.Items(term)...)
		} else {
			items = append(items, term)
		}
	}
	return items
}

func listItems(term any) []any {
	items := jinja.Items(term)
	if !isSequence(term) {
		unknown("a lookup is given a %s in place of a list", jinja.TypeName(term))
	}
	return items
}

func subelements(terms []any) (pairs []any) {
	if len(terms) < 2 {
		panic(fmt.Errorf("subelements needs a list and a key, and has %d terms", len(terms)))
	}
	skipMissing := false
	if len(terms) > 2 {
		flag, _ := mustBe[*jinja.Mapping](terms[2]).Get("skip_missing")
		if text, isText := flag.(string); isText {
			flag = slices.Contains([]string{"y", "yes", "on", "1", "true", "t"}, strings.ToLower(text))
		}
		skipMissing = jinja.Truth(flag)
	}
	for _, owner := range listItems(terms[0]) {
		if skipped, _ := mustBe[*jinja.Mapping](owner).Get("skipped"); jinja.Truth(skipped) {
			continue
		}
		rest, member, found := takeMember(owner, strings.Split(jinja.Str(terms[1]), "."))
		if !found && skipMissing {
			continue
		}
		if !found {
			panic(fmt.Errorf("subelements finds no key %s in an item", jinja.Str(terms[1])))
		}
		for _, item := range listItems(member) {
			pairs = append(pairs, jinja.Tuple{rest, item})
		}
	}
	return pairs
}

// takeMember gives the member that some keys lead to, and a copy of the value without it.
func takeMember(value any, keys []string) (rest, member any, found bool) {
	mapping, ok := value.(*jinja.Mapping)
	if !ok || !mapping.Has(keys[0]) {
		return nil, nil, false
	}
	mapping = mapping.Clone()
	member, _ = mapping.Get(keys[0])
	if len(keys) == 1 {
		mapping.Delete(keys[0])
		return mapping, member, true
	}
	rest, member, found = takeMember(member, keys[1:])
	mapping.Set(keys[0], rest)
	return mapping, member, found
}

func nested(terms []any) []any {
	var rows []any
	for _, item := range listItems(terms[0]) {
		rows = append(rows, jinja.NewList(spread(item)...))
	}
	for _, term := range terms[1:] {
		items := listItems(term)
		if len(rows)*len(items) > maxCombinations {
			unknown("the nested lookup gives more than %d items", maxCombinations)
		}
		var longer []any
		for _, row := range rows {
			for _, item := range items {
				longer = append(longer, jinja.NewList(spread(spread(row, item)...)...))
			}
		}
		rows = longer
	}
	return rows
}

func together(terms []any) (rows []any) {
	longest := 0
	for _, term := range terms {
		longest = max(longest, len(listItems(term)))
	}
	for i := range longest {
		row := make([]any, len(terms))
		for column, term := range terms {
			if items := listItems(term); i < len(items) {
				row[column] = items[i]
			}
		}
		rows = append(rows, jinja.NewList(spread(row...)...))
	}
	return rows
}

func indexedItems(terms []any) (pairs []any) {
	for i, item := range spread(terms...) {
		pairs = append(pairs, jinja.Tuple{i, item})
	}
	return pairs
}

// lookUpGlob is the fileglob lookup. It gives the matches in the first folder that has any.
func (c *Context) lookUpGlob(pattern string) (paths []any) {
	loader := c.world.Project.Loader
	folder, base := filepath.Split(pattern)
	var dirs []string
	for _, dir := range c.Place().Search().Dirs {
		dirs = append(dirs, filepath.Join(dir, "files", folder), filepath.Join(dir, folder))
	}
	if filepath.IsAbs(folder) {
		dirs = []string{filepath.Clean(folder)}
	}
	for _, dir := range dirs {
		if strings.ContainsAny(folder, "~*?[") || strings.ContainsAny(base, `[\`) {
			unknown("the pattern %s is not worked out here", pattern)
		}
		if !ansible.Inside(loader.Real(dir), c.world.Project.Root) {
			unknown("%s may be outside the project", pattern)
		}
		entries, err := loader.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			matches, _ := filepath.Match(base, entry.Name()) // only a [ or a \ can be malformed
			if matches && loader.IsFile(path) && (base[0] == '.' || entry.Name()[0] != '.') {
				c.noteFile(loader.Load(path))
				c.world.notePrivate(loader.Load(path).Private())
				paths = append(paths, path)
			}
		}
		if len(paths) > 0 || err == nil && folder != "" {
			break
		}
	}
	if len(paths) > 1 {
		c.world.tracing.doubt("fileglob gives its files in the order of the file system")
	}
	return paths
}
