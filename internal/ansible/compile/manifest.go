package compile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/source"
)

const (
	manifestVersion = 2
	// partialFile is where each file is written before it takes its name, so that none is ever half there.
	partialFile = ".varmigrate-partial"
)

// A manifest lists what compile wrote into a folder, which is all that it may replace or remove there.
type manifest struct {
	Version int `json:"version"`
	// Fingerprints holds one for each path. While compile is at work, it holds both the old and the new.
	Fingerprints map[string][]string `json:"fingerprints"`
	// Kinds is all that version 1 has: file, link or folder for each path.
	Kinds map[string]string `json:"wrote,omitempty"`
}

func readManifest(out string) (manifest, error) {
	var m manifest
	present, err := os.ReadDir(out)
	present = slices.DeleteFunc(present, func(found fs.DirEntry) bool { return found.Name() == partialFile })
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(present) == 0 {
		return m, nil
	}
	if err != nil {
		return m, source.SystemError(out, "cannot hold the compiled tree", err)
	}
	text, err := os.ReadFile(filepath.Join(out, config.CompiledMark))
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	switch {
	case m.Version > manifestVersion:
		return m, fmt.Errorf("a newer varmigrate made %s; upgrade, or choose another folder", out)
	case err != nil:
		return m, fmt.Errorf("%s is not empty, and compile did not make it; choose another folder", out)
	}
	return m, nil
}

func writeManifest(out string, fingerprints map[string][]string) error {
	text, err := json.MarshalIndent(manifest{Version: manifestVersion, Fingerprints: fingerprints}, "", " ")
	if err != nil {
		return err
	}
	return entry{mode: 0o644, text: string(text) + "\n"}.write(out, config.CompiledMark)
}

func kindOf(mode fs.FileMode) string {
	switch {
	case mode.IsDir():
		return "folder"
	case mode&fs.ModeSymlink != 0:
		return "link"
	}
	return "file"
}
