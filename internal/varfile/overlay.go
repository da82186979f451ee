package varfile

import (
	"maps"
	"slices"
)

// With returns a loader for which some files stand in for those at their paths. It shares all others that have been
// read, so none is parsed again.
func (l *Loader) With(files []*File) *Loader {
	standIns := make(map[string]*entry, len(files))
	texts := make(map[string]string, len(files))
	for _, f := range files {
		texts[f.Abs] = f.Text
		f.origins = l.origins
		standIn := &entry{real: f.Abs, isFile: true}
		standIn.readOnce.Do(func() { standIn.file = f })
		standIns[f.Abs] = standIn
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	entries := maps.Clone(l.entries)
	for path, found := range entries {
		if standIn := standIns[found.real]; standIn != nil {
			entries[path] = standIn
		}
	}
	maps.Copy(entries, standIns)
	return &Loader{
		Files:    l.Files.WithFileTexts(texts),
		workDir:  l.workDir,
		entries:  entries,
		listings: maps.Clone(l.listings),
		overlay:  l.overlay,
		origins:  l.origins,
		screen:   l.screen,
		parses:   l.parses,
	}
}

// Edited returns a loader with other texts in place of [Options.Overlay]. Each path whose text differs must be that of
// a file before and after. The loaders share all other files.
func (l *Loader) Edited(overlay map[string]string) *Loader {
	changed := ChangedTexts(l.overlay, overlay)
	l.mu.Lock()
	defer l.mu.Unlock()
	entries := maps.Clone(l.entries)
	// A name that is being typed leads nowhere, and there is no end to those.
	maps.DeleteFunc(entries, func(_ string, found *entry) bool {
		return !found.isFile && !found.isDir || slices.Contains(changed, found.real)
	})
	return &Loader{
		Files:    l.origins.files.WithTexts(overlay),
		workDir:  l.workDir,
		entries:  entries,
		listings: maps.Clone(l.listings),
		overlay:  overlay,
		origins:  l.origins,
		screen:   l.screen,
		parses:   l.parses,
	}
}

// ChangedTexts lists the paths at which two overlays differ.
func ChangedTexts(before, after map[string]string) []string {
	var changed []string
	for path, text := range after {
		if old, had := before[path]; !had || old != text {
			changed = append(changed, path)
		}
	}
	for path := range before {
		if _, has := after[path]; !has {
			changed = append(changed, path)
		}
	}
	return changed
}

// EditedSince lists the real paths of the files that are not shared with an earlier loader. It reports whether the two
// differ by [Loader.Edited] alone.
func (l *Loader) EditedSince(earlier *Loader) (paths []string, ok bool) {
	if l.origins != earlier.origins {
		return nil, false
	}
	l.mu.Lock()
	entries := maps.Clone(l.entries)
	l.mu.Unlock()
	earlier.mu.Lock()
	defer earlier.mu.Unlock()
	// A text that was edited and put back has been read anew all the same.
	for path, found := range earlier.entries {
		if found.isFile && path == found.real && entries[path] != found {
			paths = append(paths, path)
		}
	}
	paths = append(paths, ChangedTexts(earlier.overlay, l.overlay)...)
	return slices.Compact(slices.Sorted(slices.Values(paths))), true
}

// Shares reports whether a file that another loader has read is this one's too.
func (l *Loader) Shares(f *File) bool { return f.origins == l.origins && l.Load(f.Abs) == f }
