package gittree_test

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestChangedListsWhatDiffersAndNothingThatIsIgnoredOrNamed(t *testing.T) {
	revision, top := openHead(t)
	var want []string
	for _, name := range []string{".gitattributes", "added.yml", "changed.yml", "gone/a.yml", "sub/role.yml"} {
		want = append(want, filepath.Join(top, name))
	}
	if got, err := revision.Changed(); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	if err := revision.Close(); err != nil {
		t.Error(err)
	}
}
