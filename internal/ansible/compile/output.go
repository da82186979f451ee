package compile

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// An output is the output folder as compile finds it. Its paths are relative, with slashes.
type output struct {
	dir string
	// own holds the fingerprint of each path that compile may replace or remove.
	own map[string]string
	// unsure lists the files that would change, and that a manifest of version 1 cannot vouch for.
	unsure []string
}

// inspectOutput fails, with every file that is at risk, if writing the entries would destroy what compile did not
// write.
func inspectOutput(dir string, entries map[string]entry) (*output, error) {
	before, err := readManifest(dir)
	if err != nil {
		return nil, err
	}
	o := &output{dir: dir, own: map[string]string{}}
	for _, path := range slices.Sorted(maps.Keys(before.Kinds)) {
		o.adopt(path, before.Kinds[path], entries)
	}
	faults := map[string]string{}
	for path, fingerprints := range before.Fingerprints {
		info, present := o.lstat(path)
		if !present {
			continue
		}
		at := slices.IndexFunc(fingerprints, func(fingerprint string) bool { return matches(o.abs(path), fingerprint) })
		if at >= 0 {
			o.own[path] = fingerprints[at]
		} else if !info.IsDir() {
			faults[path] = "was changed after compile wrote it; make the change in the source if it is to be kept, " +
				"and remove this file"
		}
	}
	for path, wanted := range entries {
		if _, present := o.lstat(path); !present || o.own[path] != "" && o.own[path] != "folder" {
			continue
		}
		if wanted.isAt(o.abs(path)) { // nothing can be lost, as when a change has been made in the source too
			delete(faults, path)
			continue
		}
		for _, foreign := range o.foreignAt(path) {
			if faults[foreign] == "" {
				faults[foreign] = "is in the way, and compile did not write it; " +
					"move it to the source if it is to be kept, or else remove it"
			}
		}
	}
	var errs []error
	for _, path := range slices.Sorted(maps.Keys(faults)) {
		errs = append(errs, fmt.Errorf("%s %s", o.abs(path), faults[path]))
	}
	return o, errors.Join(errs...)
}

func (o *output) abs(path string) string { return filepath.Join(o.dir, filepath.FromSlash(path)) }

// lstat finds nothing outside the folder, or behind a link.
func (o *output) lstat(path string) (fs.FileInfo, bool) {
	if !filepath.IsLocal(path) {
		return nil, false
	}
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(o.abs(dir)); err != nil || !info.IsDir() {
			return nil, false
		}
	}
	info, err := os.Lstat(o.abs(path))
	return info, err == nil
}

// adopt takes over a path of a manifest of version 1.
func (o *output) adopt(path, kind string, entries map[string]entry) {
	if info, present := o.lstat(path); !present || kindOf(info.Mode()) != kind {
		return
	}
	found, err := entryAt(o.abs(path), true)
	if err != nil {
		return
	}
	o.own[path], _ = found.fingerprint() // a time needs no reading
	if wanted, stays := entries[path]; kind == "file" && (!stays || !wanted.isAt(o.abs(path))) {
		o.unsure = append(o.unsure, path)
	}
}

// foreignAt lists what compile did not write, at a path or below it.
func (o *output) foreignAt(path string) []string {
	var foreign []string
	_ = filepath.WalkDir(
		o.abs(path),
		func(at string, found fs.DirEntry, _ error) error { // removal fails on what cannot be read
			relative, _ := filepath.Rel(o.dir, at)
			relative = filepath.ToSlash(relative)
			if o.own[relative] != "" {
				return nil
			}
			foreign = append(foreign, relative)
			if found != nil && found.IsDir() {
				return fs.SkipDir
			}
			return nil
		},
	)
	return foreign
}

// keepUnsure moves the unsure files to a new folder, which it returns.
func (o *output) keepUnsure() (string, error) {
	if len(o.unsure) == 0 {
		return "", nil
	}
	kept, err := os.MkdirTemp(o.dir, ".varmigrate-kept-")
	if err != nil {
		return "", err
	}
	for _, path := range o.unsure {
		to := filepath.Join(kept, filepath.FromSlash(path))
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return kept, err
		}
		if err := os.Rename(o.abs(path), to); err != nil {
			return kept, err
		}
	}
	return kept, nil
}

// clear removes what compile wrote before, but for what the new tree has in the same kind, and folders that hold
// something else.
func (o *output) clear(entries map[string]entry) error {
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(o.own))) {
		info, present := o.lstat(path)
		if wanted, stays := entries[path]; !present || stays && kindOf(wanted.mode) == kindOf(info.Mode()) {
			continue
		}
		if err := os.Remove(o.abs(path)); err != nil && !info.IsDir() {
			return err
		}
	}
	return nil
}
