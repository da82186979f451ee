package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// stages is the direction of flow. A package imports only from its own stage and those before it.
var stages = []string{
	"ast lazy lang/tree lang/syntax nearest ansible/facts lang/jinjanames seeded progress golden/goldentest",
	"parse/expr parse/jinja parse/legacy ansible/keyvalue parallel",
	"source lang/jinja lang/pongo2 rewrite/toexpr lang/govaluate exprlib lang/evaluate lang/tojinja ansible/scoped lang/render lang/verify",
	"source/keypath source/gittree source/gitfiles source/journal",
	"varfile argo ansible ansible/ansiblecfg ansible/inventory helm argo/kustomize hiera hiera/puppet salt salt/whitespace lang/gosource project workspace",
	"ansible/plan ansible/callers ansible/vars ansible/reach lang/equivalence ansible/uses ansible/types secret",
	"ansible/migrate ansible/compile ansible/roundtrip ansible/explain rewrite",
	"lint",
	"golden/store golden/capture golden",
	"report",
	"cmd/varmigrate tools/bench tools/floor tools/readyaml tools/release",
}

func TestImportsFollowTheFlow(t *testing.T) {
	const module = "github.com/varmigrate/varmigrate/"
	listing, err := exec.CommandContext(
		t.Context(),
		"go",
		"list",
		"-f",
		`{{.ImportPath}} {{join .Imports " "}}`,
		module+"...",
	).Output()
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
