package config

import (
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

func TestSettingsAreFoundUpwards(t *testing.T) {
	tree(t, map[string]string{
		settingsFile:          "\ufeffargo-version: 3.10\r\nexclude:\r\n- '*.gen.{yml,json}'\r\n- ./top\r\n- docs/*.yml\r\n- out/\r\n- '!ok.gen.yml'\r\n",
		"sub/" + settingsFile: "exclude: own.yml",
	})
	for path, want := range map[string]bool{
		"a.yml": false, "x/a.gen.yml": true, "x/ok.gen.yml": false, "top/a/b.yml": true, "x/top/b.yml": false,
		"docs/a.yml": true, "docs/x/a.yml": false, "x/out/a.yml": true, "x/out": false,
		"sub/own.yml": true, "own.yml": false, "sub/a.gen.json": true,
	} {
		s, err := SettingsFor(vfs.Disk(), path)
		if err != nil {
			t.Fatal(err)
		}
		if s.ArgoVersion != "3.10" || s.Excludes(vfs.Disk(), path) != want ||
			strings.HasSuffix(s.Dir, "sub") != strings.HasPrefix(path, "sub/") {
			t.Errorf("%s: excluded %v, version %q, from %s", path, s.Excludes(vfs.Disk(), path), s.ArgoVersion, s.Dir)
		}
	}
}

func TestNoSettingsAreNeeded(t *testing.T) {
	for _, files := range []map[string]string{nil, {settingsFile: ""}, {settingsFile: "---\n# none\n"}, {settingsFile: "exclude:\n"}} {
		tree(t, files)
		if s, err := SettingsFor(
			vfs.Disk(),
			".",
		); err != nil || s.Excludes(vfs.Disk(), "a.yml") ||
			(s.Dir == "") != (files == nil) {
			t.Errorf("%q: got %+v, %v", files, s, err)
		}
	}
}

func TestBrokenSettings(t *testing.T) {
	for text, want := range map[string]string{
		"\nargo_version: 3":        `:2:1: unknown setting "argo_version"; did you mean "argo-version"?`,
		"colour: red":              "the settings are ansible-version, argo-version, baseline, exclude, expressions, extra-vars, golden, inventory, plain, qualify, rules, scoped, short-scopes, state, vault-names, verbatim, whitespace, whitespace-fix",
		"- a":                      ":1:1: settings must be",
		"argo-version: [3]":        "argo-version: expected a single value",
		"exclude: {a: b}":          "exclude: expected a list",
		"exclude: ['a[']":          `"a[" is not a valid pattern`,
		"exclude: a\nexclude: b":   ":2:1: exclude is set twice",
		"exclude:\n- a\n- *.yml\n": ":3:",
	} {
		tree(t, map[string]string{settingsFile: text})
		if _, err := SettingsFor(vfs.Disk(), "a.yml"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
