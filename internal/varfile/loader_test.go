package varfile_test

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/varmigrate/varmigrate/internal/source/vfs"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func machine() *vfs.FS {
	return vfs.New(fstest.MapFS{
		"p/.git/HEAD":                 {},
		"p/.gitignore":                {Data: []byte("secret.yml\n")},
		"p/secret.yml":                {Data: []byte("password: hunter2\n")},
		"p/alias.yml":                 {Mode: fs.ModeSymlink, Data: []byte("group_vars/all/a.yml")},
		"p/group_vars/all/a.yml":      {Data: []byte("a: 1\n")},
		"p/group_vars/all/a.yml~":     {},
		"p/group_vars/all/more/b.yml": {Data: []byte("b: 1\n")},
		"p/group_vars/all.yml":        {},
		"elsewhere.yml":               {},
	}, nil)
}

func TestAFileIsReadOnceUnderAllItsNames(t *testing.T) {
	loader := varfile.Options{Files: machine()}.NewLoader()
	if f := loader.Load("/p/alias.yml"); f != loader.Load("/p/group_vars/all/a.yml") || f.Vars().Get("a") == nil {
		t.Errorf("the link gives %s, with %q", f.Abs, f.Text)
	}
}

func TestAFolderOfVariablesHidesTheFileBesideIt(t *testing.T) {
	var got []string
	for _, f := range (varfile.Options{Files: machine()}).NewLoader().Find("/p/group_vars", "all", varfile.Extensions) {
		got = append(got, f.Abs)
	}
	if want := []string{"/p/group_vars/all/a.yml", "/p/group_vars/all/more/b.yml"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAScreenKeepsOnlyTheNamesOfAPrivateFile(t *testing.T) {
	files := machine()
	screen := &varfile.Screen{Origins: varfile.NewOrigins(files, "/p")}
	loader := varfile.Options{Files: files, Screen: screen}.NewLoader()
	for path, want := range map[string]varfile.Privacy{
		"/p/alias.yml":   varfile.Public,
		"/p/secret.yml":  varfile.Ignored,
		"/elsewhere.yml": varfile.Outside,
	} {
		if got := loader.Privacy(path); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
	secret := loader.Load("/p/secret.yml")
	if password := secret.Vars().Get("password"); secret.Text != "" || password == nil || password.Value.Value != "" {
		t.Errorf("the text is %q, and the variable %v", secret.Text, password)
	}
}
