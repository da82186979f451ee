package varfile

import "maps"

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
		Files:    l.Files.WithTexts(texts),
		workDir:  l.workDir,
		entries:  entries,
		listings: maps.Clone(l.listings),
		overlay:  l.overlay,
		origins:  l.origins,
		screen:   l.screen,
		parses:   l.parses,
	}
}
