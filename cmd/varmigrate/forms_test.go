package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/lint"
	"github.com/varmigrate/varmigrate/rewrite"
)

// sampleProjects returns each rule's example, and a project with what those lack. The comment of each is its name.
func sampleProjects(t testing.TB) []*txtar.Archive {
	mixed, err := txtar.ParseFile("testdata/projects/mixed.txtar")
	if err != nil {
		t.Fatal(err)
	}
	projects := []*txtar.Archive{{Comment: []byte("mixed"), Files: mixed.Files}}
	for _, rule := range lint.Rules() {
		projects = append(
			projects,
			&txtar.Archive{Comment: []byte(rule.Name), Files: txtar.Parse([]byte(rule.Example)).Files},
		)
	}
	return projects
}

func unpack(t *testing.T, archive *txtar.Archive) (dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "my project")
	files, err := txtar.FS(archive)
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

var savedForms = map[string]func(name, text string) string{
	"CRLF":             func(_, text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"no final newline": func(_, text string) string { return strings.TrimSuffix(text, "\n") },
	"byte-order mark": func(name, text string) string {
		if strings.Contains(name, "hiera") || strings.Contains(name, "data/") {
			return text // Puppet refuses the mark, and so it is a finding
		}
		return "\ufeff" + text
	},
	"markers": func(name, text string) string {
		if ext := filepath.Ext(name); ext != ".yml" && ext != ".yaml" {
			return text
		}
		return "---\n" + text + "...\n"
	},
}

// outcome gives what lint and rewrite find in a project that is saved in some form, and the texts that they would
// write.
func outcome(
	t *testing.T,
	project *txtar.Archive,
	form func(name, text string) string,
) (found []string, texts map[[2]string]string) {
	saved := &txtar.Archive{}
	for _, file := range project.Files {
		saved.Files = append(saved.Files, txtar.File{Name: file.Name, Data: []byte(form(file.Name, string(file.Data)))})
	}
	t.Chdir(unpack(t, saved))
	texts = map[[2]string]string{}
	for _, fix := range []bool{false, true} {
		linted, err := lint.Paths(t.Context(), []string{"."}, lint.Options{Fix: fix})
		if err != nil || len(linted.Errors) > 0 {
			t.Fatal(err, linted)
		}
		for _, f := range linted.Findings {
			found = append(found, fmt.Sprintln(f.File, f.Column, f.Rule, f.Severity, f.Fingerprint, f.Fixable))
		}
		for _, change := range linted.Changes {
			texts[[2]string{"lint", filepath.ToSlash(change.Path)}] = change.Text
		}
	}
	rewritten, err := rewrite.Paths(t.Context(), []string{"."}, rewrite.Options{Scoped: true})
	if err != nil {
		t.Fatal(err)
	}
	for _, site := range rewritten.Sites {
		found = append(found, fmt.Sprintln(site.File, site.Column, site.Status, site.Cause))
	}
	for _, change := range rewritten.Changes {
		texts[[2]string{"rewrite", filepath.ToSlash(change.Path)}] = change.Text
	}
	return found, texts
}

// TestSavedForms holds, for every host, that the form in which files are saved changes no result, and is kept.
func TestSavedForms(t *testing.T) {
	for _, project := range sampleProjects(t) {
		for name, form := range savedForms {
			t.Run(string(project.Comment)+"/"+name, func(t *testing.T) {
				wantFound, clean := outcome(t, project, func(_, text string) string { return text })
				found, texts := outcome(t, project, form)
				if len(found)+len(texts) == 0 || !slices.Equal(found, wantFound) || len(texts) != len(clean) {
					t.Errorf("found\n%s in %d changes, want\n%s in %d", found, len(texts), wantFound, len(clean))
				}
				for key, text := range clean {
					if want := form(key[1], text); texts[key] != want {
						t.Errorf("%s is\n%q, want\n%q", key, texts[key], want)
					}
				}
			})
		}
	}
}
