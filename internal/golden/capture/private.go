package capture

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// ExtraVarsHome is the last part of the name under which extra vars without a file are stored.
const ExtraVarsHome = "extra-vars"

// CiphertextSuffix tells the target of a file's ciphertext from that of an inventory in the same file.
const CiphertextSuffix = ".ciphertext"

// IsPrivate reports whether a name in a snapshot is that of a file or folder whose place makes it private.
func (r *Result) IsPrivate(name string) bool {
	return strings.Contains(name, outside) || r.origins.Of(filepath.Join(r.root, name)) != varfile.Public
}

// addCiphertexts gives each file that is committed under a filter or sops one value, so that a change to it shows.
func (c *capture) addCiphertexts(entries []config.Entry) {
	for _, entry := range entries {
		ciphertext, ok := c.ciphertextOf(c.loader.Real(entry.Path))
		if !ok {
			continue
		}
		name := c.name(entry.Path)
		values := newTable(store.NewManifest(name + CiphertextSuffix))
		cell := store.Cell{Name: `"` + name + `"`, Kind: store.Likely, Text: encryptedAs(ciphertext), From: name}
		values.add([]store.Cell{cell}, 0, store.SetOf(0))
		c.Targets = append(c.Targets, values.finish())
	}
}

// ciphertextOf returns what stands for a file in the repository. No filter is run, so for one it is the staged blob's
// id.
func (c *capture) ciphertextOf(path string) (ciphertext string, ok bool) {
	holdsData := workspace.IsData(path) || strings.Contains(filepath.ToSlash(path), "_vars/")
	if filtered := c.Screen.Filter(path); filtered.Filter != "" {
		return filtered.Blob, holdsData || filtered.Filter != "lfs"
	}
	if !holdsData {
		return "", false
	}
	if f := c.loader.Load(path); !f.Withheld() || f.Privacy() != varfile.Encrypted {
		return "", false
	}
	text, err := c.loader.Files.Read(path)
	if err != nil {
		c.fail(err)
		return "", false
	}
	return text.Text, true
}

func encryptedAs(ciphertext string) string {
	return strings.Replace(vars.VaultedAs(ciphertext), "vaulted", "encrypted", 1)
}

// noteWithheld says what was not read. It names no file, since that may be named after a private host.
func (c *capture) noteWithheld() {
	reasons := slices.Compact(slices.Sorted(maps.Values(c.Screen.Withheld())))
	for _, reason := range reasons {
		note := "files that are " + string(reason) + " are private, so what they hold is not compared"
		if reason == varfile.Filtered {
			note += "; a change to one shows once it is staged"
		}
		c.Notes = append(c.Notes, note)
	}
}
