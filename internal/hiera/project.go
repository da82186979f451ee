package hiera

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Project is all the data of an environment and its modules, for no node in particular.
type Project struct {
	*environment
	// Configs holds each hiera.yaml that is sound.
	Configs []*varfile.File
	// Files runs from high to low. A file that several levels may name is there for each.
	Files    []*DataFile
	Problems []Problem
	// Notes names the levels whose data is not on this machine.
	Notes []string

	defining map[string][]*DataFile
	// naming and matching hold the files with an entry of lookup_options, by its name or pattern.
	naming, matching map[string][]*DataFile
	// imagined holds the latest nodes by their facts. A node works its lookup_options out once, for all keys.
	imagined map[string]*Node
}

// A Problem is a file that cannot be read, or that Puppet refuses.
type Problem struct {
	File *varfile.File
	Err  error
}

// A DataFile is a file as one path of a level names it.
type DataFile struct {
	*Source
	// Data is its hash, with no tag filled in.
	Data *Value
	// Rank is the place of that path in the order of lookup. The files that it names for different nodes share it.
	Rank int

	// facts holds what the file's name tells of a node that reads it, by FactName.
	facts map[string]string
}

// Always reports whether every node reads the file.
func (f *DataFile) Always() bool { return len(f.facts) == 0 }

// OpenProject finds every file that a hiera.yaml, or that of one of its modules, names for some node.
func OpenProject(loader *varfile.Loader, path string) *Project {
	p := &Project{
		environment: openEnvironment(loader, path, nil),
		defining:    map[string][]*DataFile{}, naming: map[string][]*DataFile{}, matching: map[string][]*DataFile{},
		imagined: map[string]*Node{},
	}
	rank := 0
	for _, c := range p.configs() {
		if c.err != nil {
			p.Problems = append(p.Problems, Problem{c.file, c.err})
			continue
		}
		p.Configs = append(p.Configs, c.file)
		var files []*DataFile
		// %{role}.yaml could name common.yaml, so a file belongs to the paths that spell out most of it.
		guessed := map[*varfile.File]int{}
		for _, l := range slices.Concat(c.levels, c.fallback) {
			if p.isElsewhere(c, l) {
				p.Notes = append(
					p.Notes,
					fmt.Sprintf(
						"%s:%d: the data in %s is not on this machine, and is not checked",
						c.file.Path,
						l.line,
						l.datadir,
					),
				)
			}
			for _, pattern := range l.patterns {
				rank++
				files = append(files, p.filesAt(c, l, pattern, rank)...)
			}
		}
		for _, f := range files {
			if least, ok := guessed[f.File]; !ok || f.guessed() < least {
				guessed[f.File] = f.guessed()
			}
		}
		for _, f := range files {
			if f.guessed() == guessed[f.File] && f.level.readable() {
				p.add(f)
			}
		}
	}
	return p
}

func (f *DataFile) guessed() (length int) {
	for _, value := range f.facts {
		length += len(value)
	}
	return length
}

func (p *Project) filesAt(c *config, l *level, pattern string, rank int) (files []*DataFile) {
	template := filepath.ToSlash(under(l.datadir, pattern))
	tags := Tags(template)
	glob, capture := wildcards(template, l.glob)
	paths := []string{under(c.dir, template)}
	if len(tags) > 0 || l.glob {
		paths = p.glob(c.dir, glob)
	}
	for _, path := range paths {
		if !p.loader.IsFile(path) || capture == nil || filepath.Base(path) == ConfigName && filepath.Dir(path) == c.dir {
			continue
		}
		f := &DataFile{
			Source: &Source{File: p.loader.Load(path), Path: p.loader.Show(path), config: c, level: l},
			Rank:   rank,
			facts:  map[string]string{},
		}
		relative, _ := filepath.Rel(c.dir, path) // both are absolute
		values := capture.FindStringSubmatch(filepath.ToSlash(relative))
		if values == nil {
			values = capture.FindStringSubmatch(filepath.ToSlash(path))
		}
		for i := 0; values != nil && i < len(tags); i++ {
			name := FactName(tags[i].Name)
			if root, _, _ := strings.Cut(tags[i].Name, "."); l.each != "" && root == l.as {
				name = FactName(l.each)
			}
			f.facts[name] = values[i+1]
		}
		if values != nil || len(tags) == 0 {
			files = append(files, f)
		}
	}
	return files
}

func (p *Project) add(f *DataFile) {
	data := p.content(f.Source)
	if data.err != nil {
		p.Problems = append(p.Problems, Problem{f.File, data.err})
		return
	}
	f.Data = data.Value
	p.Files = append(p.Files, f)
	for key := range f.Data.Pairs() {
		if f.config.serves(key) {
			p.defining[key.Text] = append(p.defining[key.Text], f)
		}
	}
	for name := range f.Data.Get(OptionsKey).Pairs() {
		index := p.naming
		if (Entry{Name: name}).IsPattern() {
			index = p.matching
		}
		index[name.Text] = append(index[name.Text], f)
	}
}

// IsModule reports whether the project is a module that stands alone.
func (p *Project) IsModule() bool { return p.top.module != "" }

// Dirs lists the project's folder, and those that hold its modules.
func (p *Project) Dirs() []string { return append([]string{p.top.dir}, p.modulePath...) }

// Incomplete reports whether the Puppetfile names a module that is not installed.
func (p *Project) Incomplete() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(p.declared)), p.absent)
}

// LacksModuleOf reports whether a key belongs to such a module.
func (p *Project) LacksModuleOf(key string) bool { return p.absent(moduleOf(key)) }

// Defining lists, from high to low, the files that have the root of a dotted key.
func (p *Project) Defining(key string) []*DataFile {
	root, _, _ := splitKey(key) // no file has a key that cannot be spelt
	return p.defining[root]
}

// WithEntry lists, from high to low, the files whose lookup_options have a name or pattern.
func (p *Project) WithEntry(name string) []*DataFile {
	if files, ok := p.matching[name]; ok {
		return files
	}
	return p.naming[name]
}

// Configuring lists the files with an entry of lookup_options that may govern a key.
func (p *Project) Configuring(key string) []*DataFile {
	root, _, _ := splitKey(key) // as in Defining
	files := slices.Clone(p.naming[root])
	for _, text := range slices.Sorted(maps.Keys(p.matching)) {
		if p.pattern(text).matches(root) {
			files = append(files, p.matching[text]...)
		}
	}
	return files
}

// Below gives those of some files, which run from high to low, that a node may read after this one.
func (f *DataFile) Below(files []*DataFile) []*DataFile {
	rank := f.Rank + 1
	if f.level.each != "" { // the order of mapped_paths is that of a fact
		rank = f.Rank
	}
	first, _ := slices.BinarySearchFunc(files, rank, func(other *DataFile, rank int) int { return other.Rank - rank })
	return files[first:]
}

// Matching lists, sorted, the keys of the data that a pattern of lookup_options matches.
func (p *Project) Matching(text string) (keys []string, err error) {
	pattern := p.pattern(text)
	for key := range p.defining {
		if key != OptionsKey && pattern.matches(key) {
			keys = append(keys, QuoteKey(key))
		}
	}
	slices.Sort(keys)
	return keys, pattern.err
}

// maxImagined bounds the nodes that are kept, since each holds a copy of lookup_options.
const maxImagined = 64

// NodeReading imagines a node that reads some files, and no others but those that it then must.
// It is nil if their names need one fact to have two values.
func (p *Project) NodeReading(files ...*DataFile) *Node {
	scope := map[string]*Value{}
	for _, f := range files {
		for name, text := range f.facts {
			switch known, value := scope[name], NewString(text); {
			case known == nil:
				scope[name] = value
			case known.Text == text:
			case name == FactName(f.level.each):
				scope[name] = known.asArray(append(flattened(known), value))
			default:
				return nil
			}
		}
	}
	var facts strings.Builder
	for _, name := range slices.Sorted(maps.Keys(scope)) {
		facts.WriteString(NewString(name).identity() + scope[name].identity())
	}
	n := p.imagined[facts.String()]
	if n == nil {
		if len(p.imagined) >= maxImagined {
			clear(p.imagined)
		}
		n = p.newNode()
		n.scope = scope
		n.imagined = true
		p.imagined[facts.String()] = n
	}
	return n
}
