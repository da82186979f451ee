package config

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// TestSettingsPage holds that the page has a row for each key that is read and for no other, and that its example is
// valid.
func TestSettingsPage(t *testing.T) {
	page, err := os.ReadFile("../../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	var listed []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([\\w.-]+)` \\|").FindAllStringSubmatch(string(page), -1) {
		listed = append(listed, row[1])
	}
	read := slices.DeleteFunc(
		slices.Collect(maps.Keys(new(Settings).keys())),
		func(key string) bool { return key == "golden" },
	)
	for parent, text := range map[string]string{"golden": "golden: {zzzzzzzzzzzz: 1}", "expressions": "expressions: [{zzzzzzzzzzzz: 1}]"} {
		tree(t, map[string]string{settingsFile: text})
		if _, err = SettingsFor(vfs.Disk(), "."); err == nil {
			t.Fatalf("%s is accepted", text)
		}
		_, known, _ := strings.Cut(err.Error(), "the settings are ")
		for key := range strings.SplitSeq(known, ", ") {
			read = append(read, parent+"."+key)
		}
	}
	slices.Sort(listed)
	slices.Sort(read)
	if !slices.Equal(listed, read) {
		t.Errorf("the page lists\n%s, and the keys are\n%s", listed, read)
	}

	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	tree(t, map[string]string{settingsFile: example})
	if settings, err := SettingsFor(vfs.Disk(), "."); err != nil || len(settings.exclude) == 0 {
		t.Errorf("the example is not read: %v", err)
	}
}
