package main

import (
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/ansible/ansiblecfg"
	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/keyvalue"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/hiera/puppet"
	"github.com/varmigrate/varmigrate/internal/lang/gosource"
	"github.com/varmigrate/varmigrate/internal/salt/whitespace"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/keypath"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/lint"
	"github.com/varmigrate/varmigrate/parse/legacy"
	"github.com/varmigrate/varmigrate/rewrite"
)

// FuzzHostFormats gives a text to each of the hosts' own readers, none of which may panic.
func FuzzHostFormats(f *testing.F) {
	for _, seed := range []string{
		"[web]\nw[01:3].a:22 x='a b' y=[1]\n[web:vars]\nz=1\n[all:children]\nweb\n", "all: {hosts: {'w[a:c]': {x: 1}}, children: {db: }}",
		"[defaults]\nroles_path = a:~/b ; c\n", `a="b c" d={{ e }} f`, "rules[*].when", "%{lookup('a.b')} %{::c}",
		"class a($b = lookup('c', Hash, 'deep')) { $d = @(\"E\")\n${f}\n| E\n/* g */ $h =~ /i/ }",
		"apiVersion: argoproj.io/v1alpha1\nkind: Workflow\n{{- if .a }}\nspec: {{ \"{{\" }}b{{ `}}` }}\n{{- end }}",
		"apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nspec: {templates: [{container: {args: [\"@(workflow.name + ')')\"]}}]}",
		"#!jinja|yaml\n#jinja2: {\"trim_blocks\": true}\n", "#jinja2: trim_blocks: False, lstrip_blocks: True\n", "a.b['c'] in ('d') && 1 | 2",
		"package p\nimport g \"github.com/casbin/govaluate\"\nvar _, _ = g.NewEvaluableExpression(`a` + \"> 1\")",
	} {
		f.Add(seed)
	}
	dir := varfile.NewLoader(nil).Real(f.TempDir())
	delims, err := helm.ParseDelims("@( )")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		file := source.New("file", text)
		_, _ = ansiblecfg.Read(varfile.NewFile(file, dir+"/ansible.cfg"))
		_, _ = helm.Parse(file)
		_, _ = helm.ParseDelims(text)
		helm.Compile(file, delims)
		_, _ = gosource.Literals(file)
		_, _ = legacy.ParseCasbin(text)
		whitespace.SaltHeader(text)
		whitespace.AnsibleHeader(text)
		_, _ = puppet.Read(file)
		_, _ = keypath.Parse(text)
		_, _ = legacy.ParseTemplate(text)
		keyvalue.Split(text, len(text)%2 == 0)
		hiera.Tags(text)
		for _, path := range []string{dir + "/hosts.ini", dir + "/hosts.yml"} {
			hosts, _ := inventory.Load(varfile.NewLoader(map[string]string{path: text}), []string{path}, inventory.Ignored{})
			hosts.Match(text)
		}
	})
}

// FuzzProjectFiles replaces one file of a small project, which reaches the readers that need others around them:
// settings, .gitignore, comments that silence rules, playbooks, manifests and Salt's states. No text may cause a panic.
func FuzzProjectFiles(f *testing.F) {
	projects := sampleProjects(f)
	type place struct{ project, file int }
	var places []place
	for i, project := range projects {
		for j, file := range project.Files {
			f.Add(uint8(len(places)), string(file.Data))
			places = append(places, place{i, j})
		}
	}
	f.Fuzz(func(t *testing.T, pick uint8, text string) {
		at := places[int(pick)%len(places)]
		files := slices.Clone(projects[at.project].Files)
		files[at.file].Data = []byte(text)
		paths := []string{unpack(t, &txtar.Archive{Files: files})}
		_, _ = lint.Paths(t.Context(), paths, lint.Options{Fix: true})
		_, _ = rewrite.Paths(t.Context(), paths, rewrite.Options{Scoped: true})
	})
}
