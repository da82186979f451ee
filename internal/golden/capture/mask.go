package capture

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A mask knows the committed values that may not be copied.
type mask struct{ *secret.Names }

var word = lazy.Regexp(`\w+`)

// maskFor returns the mask of a file or folder.
func (c *capture) maskFor(path string) *mask {
	dir := path
	if !c.loader.IsDir(path) {
		dir = filepath.Dir(path)
	}
	return cached(&c.masks, dir, func() *mask { return c.maskIn(dir) })
}

// maskIn gives folders with the same patterns one mask, since that remembers the names that it has judged.
func (c *capture) maskIn(dir string) *mask {
	settings, _ := c.loader.SettingsFor(dir) // the walk has reported a fault of theirs
	patterns := slices.Concat(cmp.Or(settings, &config.Settings{}).Golden.Mask, c.Mask)
	return cached(&c.masksByPatterns, fmt.Sprintf("%q", patterns), func() *mask {
		return &mask{secret.NewNames(patterns).With(c.usedAsSecrets)}
	})
}

// maskToo adds names that are secrets by their use to the masks that are made from now on.
func (c *capture) maskToo(names []string) {
	c.usedAsSecrets = append(c.usedAsSecrets, names...)
	c.masks.Clear()
	c.masksByPatterns.Clear()
}

// holdsShape reports whether any part of a value, as it is written, has the shape of a secret.
func holdsShape(n *yaml.Node) bool {
	return slices.ContainsFunc(source.Scalars(source.Resolve(n)), func(scalar *yaml.Node) bool {
		return secret.Shaped(scalar.Value)
	})
}
