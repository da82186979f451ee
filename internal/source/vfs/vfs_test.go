package vfs_test

import (
	"errors"
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

func link(target string) *fstest.MapFile {
	return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
}

func machine() *vfs.FS {
	return vfs.New(fstest.MapFS{
		"p/a.yml":        {Data: []byte("saved")},
		"p/deep/in/b":    {Data: []byte("b")},
		"p/deep/c":       {Data: []byte("c")},
		"p/alias.yml":    link("a.yml"),
		"p/short":        link("deep/in"),
		"p/through":      link("short/../c"),
		"p/absolute.yml": link("/p/a.yml"),
		"p/loop":         link("loop"),
	}, nil)
}

func TestRealFollowsLinksAsTheSystemDoes(t *testing.T) {
	for path, want := range map[string]string{
		"/p/alias.yml":     "/p/a.yml",
		"/p/absolute.yml":  "/p/a.yml",
		"/p/short/b":       "/p/deep/in/b",
		"/p/through":       "/p/deep/c", // .. leaves the link's target, not the link
		"/p/short/missing": "/p/deep/in/missing",
		"/p/loop":          "/p/loop",
	} {
		if got := machine().Real(path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}

func TestTextsStandInByEveryRoute(t *testing.T) {
	below := machine()
	files := below.WithTexts(map[string]string{"/p/a.yml": "unsaved", "/p/deep/new/d.yml": "new"})
	for path, want := range map[string]string{
		"/p/a.yml":          "unsaved",
		"/p/alias.yml":      "unsaved",
		"/p/deep/new/d.yml": "new",
		"/p/short/b":        "b",
	} {
		if file, err := files.Read(path); err != nil || file.Text != want {
			t.Errorf("%s gives %v and %v, want %q", path, file, err, want)
		}
	}
	children, err := files.ReadDir("/p/deep")
	var names []string
	for _, child := range children {
		names = append(names, child.Name())
	}
	if want := []string{"c", "in", "new"}; err != nil || !slices.Equal(names, want) {
		t.Errorf("the folder holds %v (%v), want %v", names, err, want)
	}
	if got := files.Glob("/p/*/new/*.yml"); !slices.Equal(got, []string{"/p/deep/new/d.yml"}) {
		t.Errorf("the pattern matches %v", got)
	}
	if _, err := below.Read("/p/deep/new/d.yml"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the files below have changed: %v", err)
	}
}
