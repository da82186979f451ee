package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// stages is the direction of flow. A package imports only from its own stage and those before it.
var stages = []string{
	"ast lazy tree syntax nearest facts jinjanames seeded progress golden/goldentest",
	"parse/expr parse/jinja parse/legacy keyvalue parallel",
	"source jinja pongo2 rewrite/toexpr govaluate exprlib evaluate tojinja scoped render verify",
	"keypath gittree gitfiles journal",
	"varfile argo ansible ansiblecfg inventory helm kustomize hiera puppet salt whitespace gosource project workspace",
	"plan callers vars reach equivalence uses kinds secret",
	"migrate compile roundtrip explain rewrite",
	"lint",
	"snapshot capture golden",
	"report",
	"cmd/varmigrate tools/bench tools/floor tools/readyaml tools/release",
}

func TestImportsFollowTheFlow(t *testing.T) {
	const module = "github.com/varmigrate/varmigrate/"
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	stageOf := func(path string) int {
		name := strings.TrimPrefix(strings.TrimPrefix(path, module), "internal/")
		return slices.IndexFunc(stages, func(stage string) bool { return slices.Contains(strings.Fields(stage), name) })
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		if stageOf(paths[0]) < 0 {
			t.Errorf("%s has no stage", paths[0])
			continue
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && stageOf(imported) > stageOf(paths[0]) {
				t.Errorf("%s imports %s, which comes after it", paths[0], imported)
			}
		}
	}
}
