package varfile

import (
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A Privacy says why a file is not plain text in the repository. It completes "the file is".
type Privacy string

// The reasons. All that is read from a file that is not Public is private, and so is all that is built from that.
const (
	Public    Privacy = ""
	Ignored   Privacy = "ignored by git"
	Outside   Privacy = "outside the repository"
	Filtered  Privacy = "behind a git filter"
	Encrypted Privacy = "encrypted"
	Typed     Privacy = "typed on the command line"
)

// Privacy says why the whole file is private. A public one may still hold single values from vault or eyaml.
// The first question about a repository runs git.
func (f *File) Privacy() Privacy {
	f.privacyOnce.Do(func() {
		if f.privacy == Public && f.origins != nil {
			f.privacy = f.origins.Of(f.Abs)
		}
		if f.privacy == Public && (f.Vaulted() || f.SignedBySops()) {
			f.privacy = Encrypted
		}
	})
	return f.privacy
}

// Private reports whether the file has any [Privacy].
func (f *File) Private() bool { return f.Privacy() != Public }

// sopsChecksum matches the entry that sops adds to each file, in YAML, JSON, INI and dotenv.
var sopsChecksum = lazy.Regexp(`(?m)(^\s*|^sops_|")mac"?\s*[:=]\s*["']?ENC\[AES256_GCM,`)

// SignedBySops reports whether sops keeps the file. Its checksum covers the values that are not encrypted too.
func (f *File) SignedBySops() bool {
	return strings.Contains(f.Text, "ENC[AES256_GCM,") && sopsChecksum().MatchString(f.Text)
}

// Privacy is that of the file at a path, through any links.
func (l *Loader) Privacy(path string) Privacy { return l.Load(path).Privacy() }

// AskGit puts the questions about some files, given by their real paths, now and all at once. [File.Privacy] then need
// not wait for the answers, and git need not go through the rest of the repository.
func (l *Loader) AskGit(paths []string) { l.origins.expect(paths) }

// AddProject says that a file or folder is worked on, so that the rest of its repository is not [Outside].
func (l *Loader) AddProject(path string) {
	found := l.entryAt(path)
	l.origins.addProject(found.real, found.isDir)
}

// NewTyped wraps a text that was typed after -e.
func NewTyped(text string) *File {
	f := NewFile(source.New("", text), "")
	f.privacy = Typed
	return f
}
