package capture

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

var anyTag = lazy.Regexp(`(?s)\{\{.*?\}\}|\{%.*?%\}`)

// stringInTag matches a tag with a string in it that is neither a key nor empty.
var stringInTag = lazy.Regexp(`\{[{%](?:[^}'"]*[^}'"\[])?(?:'[^']|"[^"])`)

// An outline says what each place in a file belongs to.
type outline struct {
	name    string
	file    *source.File
	mask    *mask
	scalars []labelled
	private bool
	// unlogged is set while the walk is below a no_log.
	unlogged bool
}

type labelled struct {
	*yaml.Node
	label  string
	masked bool
}

func (c *capture) outline(path string) *outline {
	f := c.loader.Load(path)
	o := &outline{name: c.name(path), file: f.File, mask: c.maskFor(path)}
	o.private = f.Hidden() || f.Private() && f.Privacy() != varfile.Encrypted
	if !workspace.IsData(path) && strings.Contains(o.name, "templates/") {
		return o
	}
	if parsed, err := f.YAML(); err == nil {
		for _, root := range parsed.Documents {
			if root.Kind != yaml.ScalarNode {
				o.walk(root, "", "", false)
			}
		}
	}
	return o
}

// walk labels a scalar by the innermost thing with a name that holds it, and by its keys below that.
func (o *outline) walk(n *yaml.Node, owner, keys string, masked bool) {
	if n.Kind == yaml.MappingNode && !o.unlogged && secret.SetsNoLog(n) {
		o.unlogged = true
		defer func() { o.unlogged = false }()
	}
	if n.Kind == yaml.ScalarNode {
		if o.unlogged && !secret.Steers(keys[strings.LastIndex(keys, ".")+1:]) {
			masked = masked || stringInTag().MatchString(n.Value)
		}
		o.scalars = append(
			o.scalars,
			labelled{n, strings.TrimPrefix(owner+": "+keys, ": "), masked || secret.Shaped(n.Value)},
		)
	}
	for i, child := range n.Content {
		if masked {
			o.walk(child, owner, keys, true)
		} else if n.Kind != yaml.MappingNode {
			name, below := owner, keys
			if own := source.Text(source.Get(child, "name")); own != "" {
				name = strings.Join(strings.Fields(anyTag().ReplaceAllString(own, "…")), " ")
				below = ""
			}
			o.walk(child, name, below, false)
		} else if key := n.Content[i&^1].Value; i%2 == 0 {
			o.walk(child, owner, keys, o.mask.Covers(key))
		} else {
			o.walk(
				child,
				owner,
				strings.TrimPrefix(keys+"."+anyTag().ReplaceAllString(key, "…"), "."),
				o.mask.CoversIn(n, key),
			)
		}
	}
}

func (o *outline) at(line, column int) (label string, masked bool) {
	after, _ := slices.BinarySearchFunc(
		o.scalars,
		[2]int{line, column + 1},
		func(s labelled, place [2]int) int { return cmp.Or(s.Line-place[0], s.Column-place[1]) },
	)
	masked = o.mask.Mentioned(o.file.Line(line)) || secret.Shaped(o.file.Line(line))
	if after > 0 {
		return o.scalars[after-1].label, masked || o.scalars[after-1].masked
	}
	// Outside YAML, the name of a value is often on the line above it.
	return "", masked || strings.Contains(o.file.Line(line), "value") && o.mask.Mentioned(o.file.Line(max(1, line-1)))
}
