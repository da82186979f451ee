package refactor

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// findUnseen notes the code and the files that may read or define the name where the index does not see.
func (s *search) findUnseen() {
	for _, reader := range s.UnseenReaders(s.name) {
		switch {
		case reader.Kind == xref.AnsibleItself || reader.Kind == xref.Encrypted || reader.Kind == xref.Unreached:
		case reader.Kind == xref.Unparsed && s.Verbatim[reader.File] == plan.OnlyText && !s.setsDelimiters():
		case reader.Kind == xref.Absent:
			s.possible(atLine(reader.File, reader.Line), reader.Why+", and what is missing may read it")
		default:
			s.possible(atLine(reader.File, reader.Line), reader.Why)
		}
	}
	for _, f := range slices.Concat(s.Files(), s.files.unlisted) {
		s.findInUnreadable(f)
	}
	for _, f := range s.FactModules() {
		if strings.Contains(f.Text, `'`+s.name+`'`) || strings.Contains(f.Text, `"`+s.name+`"`) ||
			strings.Contains(f.Text, s.name+"=") {
			s.possibleAtWord(f, "a module that returns facts has the name")
		}
	}
	for _, plugin := range s.Plugins {
		if !plugin.ShowsItsNames() {
			s.possible(atLine(plugin.File, 1), "the vars plugin "+plugin.Name+" may define any name")
		}
	}
}

func (s *search) possibleAtWord(f *varfile.File, why string) {
	if offsets := wordsIn(f.Text, s.name); len(offsets) > 0 {
		s.possible(spelling(f, offsets[0], s.name), why)
	}
}

var delimiterOption = lazy.Regexp(`_start_string|line_statement_prefix`)

func (s *search) setsDelimiters() bool {
	return slices.ContainsFunc(s.Files(), func(f *varfile.File) bool { return delimiterOption().MatchString(f.Text) })
}

func (s *search) findInUnreadable(f *varfile.File) {
	holdsVariables := s.Kind(f) == 0 || s.Kind(f) == ansible.VarsFile
	switch {
	case s.Verbatim[f] == plan.OnlyText:
	case f.Vaulted() && !holdsVariables:
		s.possible(atOffset(f, 0), "the file is encrypted, and may read it")
	case f.Vaulted() && s.HasVaultNames(f):
		if s.MayHide(f, s.name) {
			s.possible(atOffset(f, 0), "the file is encrypted, and vault-names says that it may define "+s.name)
		}
	case f.Vaulted():
		s.possible(atOffset(f, 0), "the file is encrypted, and may hold it"+vars.VaultNamesAdvice)
	case f.Err != nil && s.Loader.IsFile(f.Abs):
		// UTF-16 has a zero byte beside each ASCII character.
		if f.Raw == "" || hasWord(strings.ReplaceAll(f.Raw, "\x00", ""), s.name) {
			s.possible(atOffset(f, 0), "the file cannot be read, and may hold it")
		}
	}
}

var (
	evaluatedExtensions = []string{".yml", ".yaml", ".json", ".j2", ".jinja", ".jinja2", ".cfg", ".ini", ""}
	// inOpenTag and inCondition match the start of a line up to a name that it reads. ${{ is GitHub's.
	inOpenTag   = lazy.Regexp(`(^|[^$])\{[{%]([^}]*[^}.])?$`)
	inCondition = lazy.Regexp(`^\s*(- )?(when|until|that|failed_when|changed_when|register):.*[^.]$`)
)

// findInUnusedFiles looks at the files that no playbook is seen to use. Some are given with -e @FILE, or are reached by
// a name that is not followed.
func (s *search) findInUnusedFiles() {
	s.findInUnusedTemplates()
	found := s.places()
	for _, f := range slices.Concat(s.unusedFiles(), s.files.unlisted) {
		isKnown := func(at int) bool { return slices.Contains(found, spelling(f, at, s.name)) }
		for _, at := range slices.DeleteFunc(wordsIn(f.Text, s.name), isKnown) {
			before := f.Text[lineAround(f.Text, at).Start:at]
			if startsComment(before) {
				continue
			}
			if inOpenTag().MatchString(before) || inCondition().MatchString(before) {
				s.possible(spelling(f, at, s.name), unusedFile)
			}
		}
		if f.Vaulted() && workspace.IsData(f.Abs) {
			s.findInUnreadable(f)
		}
		if !workspace.IsData(f.Abs) || !hasWord(f.Text, s.name) || slices.Contains(s.files.unlisted, f) {
			continue
		}
		s.findInUnusedTasks(f)
		if key, _ := source.Key(f.Root(), s.name); key != nil && !slices.Contains(otherTools, stemOf(f)) {
			s.possible(atNode(f, key), "the file defines it if a run is given the file; name it with -e @"+f.Path)
		}
		if strings.HasSuffix(stemOf(f), ".meta") {
			s.possibleAtWord(f, "the argument spec of a playbook has the name")
		}
	}
}

// otherTools are the stems of files whose keys are known to be no variables.
var otherTools = strings.Fields(`galaxy requirements molecule runtime execution-environment ansible-navigator mkdocs
	docker-compose compose package Chart renovate`)

func stemOf(f *varfile.File) string {
	return strings.TrimSuffix(filepath.Base(f.Abs), filepath.Ext(f.Abs))
}

func (s *search) unusedFiles() (files []*varfile.File) {
	for _, path := range s.Paths {
		if !slices.Contains(evaluatedExtensions, filepath.Ext(path)) || strings.Contains(s.relative(path), "/.") {
			continue
		}
		f := s.Loader.Load(path)
		role := s.RoleOf(f)
		isCopied := s.Verbatim[f] != 0 || role != nil && ansible.Inside(path, filepath.Join(role.Dir, "files"))
		if s.Kind(f) == 0 && !isCopied {
			files = append(files, f)
		}
	}
	return files
}
