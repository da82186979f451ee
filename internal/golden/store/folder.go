package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A Folder holds snapshots, and perhaps other files, which are left alone.
type Folder struct {
	Dir string
	// texts holds the snapshots by the names of their files, with the line ends that they were written with.
	texts  map[string]string
	others map[string]bool
}

// Open reads the snapshots in a folder, which need not exist. One in a newer format is an error.
func Open(dir string) (*Folder, error) {
	f := &Folder{Dir: dir, texts: map[string]string{}, others: map[string]bool{}}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, source.SystemError(dir, "cannot be read", err)
	}
	for _, entry := range entries {
		name := entry.Name()
		f.others[name] = true
		if filepath.Ext(name) != extension || !entry.Type().IsRegular() {
			continue
		}
		data, err := os.ReadFile(f.Path(name))
		if err != nil {
			return nil, source.SystemError(f.Path(name), "cannot be read", err)
		}
		text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
		first, _, _ := strings.Cut(text, "\n")
		switch version, err := strconv.Atoi(strings.TrimPrefix(first, header)); {
		case err != nil || !strings.HasPrefix(first, header):
		case version > formatVersion:
			return nil, &source.Error{
				Path: f.Path(name),
				Line: 1,
				Message: fmt.Sprintf(
					"the snapshot has format %d, which is newer than this release's %d; upgrade varmigrate",
					version,
					formatVersion,
				),
			}
		default:
			f.texts[name] = text
			f.others[name] = false
		}
	}
	return f, nil
}

// Path returns that of a file in the folder.
func (f *Folder) Path(name string) string { return filepath.Join(f.Dir, name) }

// Empty reports whether there is no snapshot.
func (f *Folder) Empty() bool { return len(f.texts) == 0 }

// State decodes the snapshots. The error names one that is damaged.
func (f *Folder) State() (*State, error) {
	byPath := map[string]string{}
	for name, text := range f.texts {
		byPath[f.Path(name)] = text
	}
	return decode(byPath)
}

// A Plan is how a folder differs from the one that is wanted, as the names of files.
type Plan struct {
	Missing, Outdated, Stale []string
	Current                  int

	wanted map[string]string
}

// Plan compares the folder with a state. It is an error if another kind of file has the name of a snapshot.
func (f *Folder) Plan(state *State) (*Plan, error) {
	plan := &Plan{wanted: state.encode()}
	for _, name := range slices.Sorted(maps.Keys(plan.wanted)) {
		switch text, ok := f.texts[name]; {
		case f.others[name]:
			return nil, &source.Error{
				Path:    f.Path(name),
				Line:    1,
				Message: "the snapshot is damaged, or is not varmigrate's: its first line is missing; remove it, and run 'varmigrate golden update'",
			}
		case !ok:
			plan.Missing = append(plan.Missing, name)
		case text != plan.wanted[name]:
			plan.Outdated = append(plan.Outdated, name)
		default:
			plan.Current++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.texts)) {
		if plan.wanted[name] == "" {
			plan.Stale = append(plan.Stale, name)
		}
	}
	return plan, nil
}

// OnlyRespelt reports whether a plan leaves the sections of hosts and plays as they are, and those of values if they
// count. The rest may differ through the format, or through how and where tasks and expressions are written.
func (f *Folder) OnlyRespelt(plan *Plan, valuesCount bool) bool {
	kinds := []string{"hosts", "plays"}
	if valuesCount {
		kinds = append(kinds, "values", "parameters")
	}
	for _, name := range slices.Concat(plan.Missing, plan.Outdated, plan.Stale) {
		if sectionsIn(f.texts[name], kinds) != sectionsIn(plan.wanted[name], kinds) {
			return false
		}
	}
	return true
}

func sectionsIn(snapshot string, kinds []string) string {
	var values strings.Builder
	for _, file := range txtar.Parse([]byte(snapshot)).Files {
		if kind, _, _ := strings.Cut(file.Name, " "); slices.Contains(kinds, kind) {
			values.WriteString(file.Name + "\n" + string(file.Data))
		}
	}
	return values.String()
}

// Apply writes and removes snapshots. Each is replaced in one step.
func (f *Folder) Apply(plan *Plan) error {
	save := func(name string) error { return source.Save(f.Path(name), plan.wanted[name]) }
	if err := cmp.Or(parallel.Map(slices.Concat(plan.Missing, plan.Outdated), save)...); err != nil {
		return err
	}
	for _, name := range plan.Stale {
		if err := os.Remove(f.Path(name)); err != nil {
			return source.SystemError(f.Path(name), "was not removed", err)
		}
	}
	return nil
}
