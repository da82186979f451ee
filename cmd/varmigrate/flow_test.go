package main

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const modulePath = "github.com/varmigrate/varmigrate/"

// layers is the direction of flow: a package imports only from its own layer and those before it. An entry is a
// folder, without "internal/", and covers all below it that has no entry of its own. A * stands for any one folder.
var layers = []struct {
	name    string
	folders []string
}{
	{
		"trees and utilities",
		[]string{
			"ast",
			"lang/tree",
			"lang/syntax",
			"lang/jinjanames",
			"lang/pyliteral",
			"ansible/facts",
			"ansible/keywords",
			"ansible/release",
			"lazy",
			"nearest",
			"parallel",
			"progress",
			"seeded",
			"golden/goldentest",
		},
	},
	{"parsers", []string{"parse", "ansible/keyvalue"}},
	{"languages and files", []string{"lang", "source", "exprlib", "rewrite/toexpr", "ansible/scoped"}},
	{"what lies where, and each host's syntax", []string{
		"config", "varfile", "workspace", "lang/gosource",
		"ansible", "ansible/ansiblecfg", "ansible/inventory", "ansible/plan", "argo", "helm", "hiera", "salt",
	}},
	{"the model", []string{"ansible/*", "lang/equivalence", "secret"}},
	{"rewriting", []string{
		"rewrite", "pass", "*/passes", "embedded", "lang/translate",
		"ansible/migrate", "ansible/compile", "ansible/roundtrip", "ansible/explain",
	}},
	{"linting", []string{"lint", "check", "*/rules"}},
	{"the users of both", []string{"golden", "refactor"}},
	{"output", []string{"report", "lsp"}},
	{"programs", []string{"cmd", "tools"}},
}

var hosts = []string{"ansible", "argo", "helm", "hiera", "salt"}

// runners gives, for each public runner, the one package of a host that it may import.
var runners = map[string]string{"lint": "rules", "rewrite": "passes"}

// layerOf returns the layer of the innermost entry that covers a package, or -1. Of the entries for one folder, its
// own name counts first, then */name, and then parent/*.
func layerOf(pkg string) int {
	for dir := pkg; dir != "."; dir = path.Dir(dir) {
		for _, entry := range []string{dir, "*/" + path.Base(dir), path.Dir(dir) + "/*"} {
			for i, layer := range layers {
				if slices.Contains(layer.folders, entry) {
					return i
				}
			}
		}
	}
	return -1
}

// importsByPackage lists what each of the module's packages imports from the module, named as in layers.
func importsByPackage(t *testing.T) map[string][]string {
	t.Helper()
	const format = `{{.ImportPath}} {{join .Imports " "}}`
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", format, modulePath+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	imports := map[string][]string{}
	for line := range strings.Lines(string(listing)) {
		var own []string
		for _, pkg := range strings.Fields(line) {
			if name, ok := strings.CutPrefix(pkg, modulePath); ok {
				own = append(own, strings.TrimPrefix(name, "internal/"))
			}
		}
		imports[own[0]] = own[1:]
	}
	return imports
}

func TestImportsFollowTheFlow(t *testing.T) {
	for pkg, imports := range importsByPackage(t) {
		own := layerOf(pkg)
		if own < 0 {
			t.Errorf("%s is in no layer", pkg)
			continue
		}
		for _, imported := range imports {
			if other := layerOf(imported); other > own {
				t.Errorf("%s (%s) imports %s (%s)", pkg, layers[own].name, imported, layers[other].name)
			}
		}
	}
}

func TestRunnersHoldNoHostLogic(t *testing.T) {
	imports := importsByPackage(t)
	for runner, allowed := range runners {
		if len(imports[runner]) == 0 {
			t.Errorf("there is no package %s", runner)
		}
		for _, imported := range imports[runner] {
			host, below, _ := strings.Cut(imported, "/")
			if slices.Contains(hosts, host) && below != allowed {
				t.Errorf("%s imports %s; move that code to %s/%s", runner, imported, host, allowed)
			}
		}
	}
}
