package argo

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

var corpus = flag.String("corpus", "", "more folders of manifests to rewrite a copy of, separated as in PATH")

func TestRewriteKeepsManifestsWorking(t *testing.T) {
	for _, dir := range []string{casesDir + "/argo-workflows", program.Root + "/examples/argo"} {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			for _, failure := range checkRewrite(t, dir).Errors {
				t.Errorf("%s: %s", failure.File, failure.Message)
			}
		})
	}
	// Other people's folders may hold files that do not parse.
	for _, dir := range appendIfPresent(filepath.SplitList(*corpus), program.Root+"/../shared/corpus/argo-examples") {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			for _, failure := range checkRewrite(t, dir).Errors {
				t.Logf("not read: %s: %s", failure.File, failure.Message)
			}
		})
	}
}

func appendIfPresent(dirs []string, dir string) []string {
	if _, err := os.Stat(dir); err != nil {
		return dirs
	}
	return append(dirs, dir)
}

// checkRewrite rewrites a copy of the folder, checks the outcome and returns the program's report.
func checkRewrite(t *testing.T, source string) program.Report {
	t.Helper()
	before := readTree(t, source)
	dir := before.writeToScratch(t)
	report := program.Rewrite(t, dir, "-w")
	after := readTree(t, dir)
	names := slices.Sorted(maps.Keys(before))
	if now := slices.Sorted(maps.Keys(after)); !slices.Equal(names, now) {
		t.Fatalf("files were added or removed:\nbefore %q\nafter %q", names, now)
	}

	rewritten := map[string][]program.Site{}
	for _, site := range report.Sites {
		switch site.Status {
		case "rewritten":
			rewritten[filepath.ToSlash(site.File)] = append(rewritten[filepath.ToSlash(site.File)], site)
		case "skipped":
			if site.Reason == "" {
				t.Errorf("%s:%d: skipped without a reason", site.File, site.Line)
			}
		case "current":
		default:
			t.Errorf("%s:%d: unknown status %q", site.File, site.Line, site.Status)
		}
	}
	for _, name := range names {
		if before[name] != after[name] || len(rewritten[name]) > 0 {
			for _, fault := range editFaults(before[name], after[name], rewritten[name]) {
				t.Errorf("%s: %v", name, fault)
			}
		}
	}
	checkStillValid(t, before, after)
	checkSecondRun(t, dir, after)

	was, foreignWas := countSimpleTags(before)
	now, foreignNow := countSimpleTags(after)
	t.Logf(
		"%d of %d simple tags migrated (%.1f%%); %d more are not Argo's",
		was-now,
		was,
		percent(was-now, was),
		foreignWas,
	)
	if now >= was {
		t.Error("no tag was migrated")
	}
	if foreignNow != foreignWas {
		t.Errorf("%d tags of other tools became %d", foreignWas, foreignNow)
	}
	return report
}

func checkSecondRun(t *testing.T, dir string, first tree) {
	t.Helper()
	// Exit status 2 for an unreadable file would hide a 1, so the sites and the bytes are checked too.
	for _, site := range program.Rewrite(t, dir, "--check").Sites {
		if site.Status == "rewritten" {
			t.Errorf("%s:%d: a second run would rewrite %q", site.File, site.Line, site.Before)
		}
	}
	program.Rewrite(t, dir, "-w")
	if !maps.Equal(first, readTree(t, dir)) {
		t.Error("a second run changed a file")
	}
}

// countSimpleTags counts within workflows, so comments and unrelated documents are left out.
func countSimpleTags(files tree) (argo, foreign int) {
	for name, text := range files {
		if !isManifestName(name) {
			continue
		}
		nodes, err := readNodes(text)
		if err != nil {
			continue
		}
		for _, n := range nodes {
			if n.inWorkflow {
				ours, others := simpleTags(n.Value)
				argo = argo + len(ours)
				foreign = foreign + len(others)
			}
		}
	}
	return argo, foreign
}
