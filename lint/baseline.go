package lint

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

const baselineVersion = 1

// A baseline counts accepted findings. It holds no line numbers, and its paths start from its own folder.
type baseline struct {
	dir    string
	counts map[accepted]int
}

type accepted struct {
	File        string `json:"file"`
	Rule        string `json:"rule"`
	Fingerprint string `json:"fingerprint"`
}

type baselineEntry struct {
	accepted
	Count int `json:"count"`
}

func newBaseline(path string) *baseline {
	return &baseline{varfile.NewLoader(nil).Real(filepath.Dir(path)), map[accepted]int{}}
}

func readBaseline(files *vfs.FS, path string) (*baseline, error) {
	file, err := files.Read(path)
	if err != nil {
		return nil, err
	}
	var stored struct {
		Version  int             `json:"baseline_version"`
		Findings []baselineEntry `json:"findings"`
	}
	text := strings.TrimPrefix(file.Text, "\ufeff")
	err = json.Unmarshal([]byte(text), &stored)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, file.ErrorAt(
			len(file.Text)-len(text)+max(int(syntax.Offset)-1, 0),
			"this is not a baseline, or a damaged one: "+err.Error(),
		)
	}
	switch {
	case stored.Version > baselineVersion:
		return nil, fmt.Errorf("%s is a baseline of version %d, which needs a newer varmigrate", path, stored.Version)
	case err != nil || stored.Version < 1:
		return nil, fmt.Errorf("%s is not a baseline; make one with --write-baseline", path)
	}
	b := newBaseline(path)
	for _, entry := range stored.Findings {
		b.counts[entry.accepted] += entry.Count
	}
	return b, nil
}

func (b *baseline) keyOf(f Finding) accepted {
	path, _ := filepath.Rel(b.dir, f.from.File.Abs) // both are absolute
	return accepted{filepath.ToSlash(path), f.Rule, f.Fingerprint}
}

// take uses up an entry for a finding, if there is one. Those of the first release were made from the unmasked text.
func (b *baseline) take(f Finding) bool {
	masked := b.keyOf(f)
	unmasked := accepted{masked.File, f.Rule, fingerprint(f.Rule, collapsed(f.from.Subject))}
	for _, key := range []accepted{unmasked, masked} {
		if b.counts[key] > 0 {
			b.counts[key]--
			return true
		}
	}
	return false
}

func (r *run) applyBaselines(result *Result, s *round) (err error) {
	loaded := map[string]*baseline{}
	load := func(path string) *baseline {
		if _, ok := loaded[path]; !ok && path != "" && !r.NoBaseline {
			var failure error
			loaded[path], failure = readBaseline(s.Loader.Files, path)
			err = cmp.Or(err, failure)
		}
		return loaded[path]
	}
	load(r.Baseline)
	result.Findings = slices.DeleteFunc(result.Findings, func(f Finding) bool {
		path := r.Baseline
		if named := s.SettingsOf(f.from.File).Baseline; path == "" && len(named) > 0 {
			path = s.Loader.Show(named[0])
		}
		b := load(path)
		if b == nil || !b.take(f) {
			return false
		}
		result.Accepted++
		return true
	})
	return err
}

// WriteBaseline accepts the findings. What the file holds for paths that were not linted is kept, and any other kind of
// file is refused.
func (r *Result) WriteBaseline(path string) error {
	b := newBaseline(path)
	old, err := source.Read(path)
	if err == nil && strings.TrimSpace(old.Text) != "" {
		b, err = readBaseline(vfs.Disk(), path)
	}
	if _, absent := os.Lstat(path); err != nil && !errors.Is(absent, fs.ErrNotExist) { // a broken link is not replaced
		return err
	}
	maps.DeleteFunc(b.counts, func(key accepted, _ int) bool { return r.asked(filepath.Join(b.dir, key.File)) })
	found := map[accepted]int{}
	for _, f := range r.Findings {
		found[b.keyOf(f)]++
	}
	maps.Copy(b.counts, found)
	if old != nil {
		return old.Write(b.text())
	}
	return source.Save(path, b.text())
}

// text has one entry a line, so that branches merge.
func (b *baseline) text() string {
	var lines [][]byte
	for key, count := range b.counts {
		line, _ := json.Marshal(baselineEntry{key, count}) // it is strings and a number
		lines = append(lines, append([]byte("\n  "), line...))
	}
	slices.SortFunc(lines, bytes.Compare)
	return fmt.Sprintf(
		"{\"baseline_version\": %d, \"findings\": [%s\n]}\n",
		baselineVersion,
		bytes.Join(lines, []byte(",")),
	)
}
