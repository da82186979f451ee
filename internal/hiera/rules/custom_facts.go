package rules

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/varmigrate/varmigrate/internal/hiera/puppet"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// customFacts holds the files in which a site and its modules may define facts.
type customFacts struct {
	ruby, external []*varfile.File
	// answers remembers definedIn, since a fact is read in many places.
	answers map[string]*varfile.File
}

// readDir reads an environment or module, or with isModulePath a folder of modules.
func (c *customFacts) readDir(loader *varfile.Loader, dir string, isModulePath bool) error {
	pattern := "{{lib/facter,facter,facts.d}/**,{files,templates}/**/{facter,facts.d}/**}"
	if isModulePath {
		pattern = "*/" + pattern
	}
	return doublestar.GlobWalk(loader.Files.Sub(dir), pattern, func(name string, _ fs.DirEntry) error {
		f := loader.Load(filepath.Join(dir, name))
		if path.Ext(name) == ".rb" && !strings.Contains(name, "facts.d/") {
			c.ruby = append(c.ruby, f)
		} else {
			c.external = append(c.external, f)
		}
		return nil
	}, doublestar.WithFilesOnly())
}

// addManifest keeps a manifest that may write an external fact.
func (c *customFacts) addManifest(f *varfile.File) {
	for _, sign := range []string{"facts.d", "FACTER_", "facter::fact"} {
		if strings.Contains(f.Text, sign) {
			c.external = append(c.external, f)
			return
		}
	}
}

// definedIn returns a file that may define a fact, or nil.
func (c *customFacts) definedIn(fact string) *varfile.File {
	f, known := c.answers[fact]
	if known {
		return f
	}
	mentions := func(f *varfile.File) bool { return strings.Contains(strings.ToLower(f.Text), fact) }
	for _, ruby := range c.ruby {
		if f == nil && puppet.RubyDefines(ruby.Text, fact) {
			f = ruby
		}
	}
	for _, external := range c.external {
		if f == nil && mentions(external) && (puppet.ExternalDefines(external.Text, fact) || titles(external.Text, fact)) {
			f = external
		}
	}
	if c.answers == nil {
		c.answers = map[string]*varfile.File{}
	}
	c.answers[fact] = f
	return f
}

// titles reports whether a manifest names a file of facts.d after a fact, whose content may then come from anywhere.
func titles(manifest, fact string) bool { return strings.Contains(manifest, "facts.d/"+fact+".") }
