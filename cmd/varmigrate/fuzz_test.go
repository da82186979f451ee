package main

import (
	"testing"

	"github.com/varmigrate/varmigrate/internal/ansiblecfg"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/inventory"
	"github.com/varmigrate/varmigrate/internal/keypath"
	"github.com/varmigrate/varmigrate/internal/keyvalue"
	"github.com/varmigrate/varmigrate/internal/puppet"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

// FuzzHostFormats gives a text to each of the hosts' own readers, none of which may panic.
func FuzzHostFormats(f *testing.F) {
	for _, seed := range []string{
		"[web]\nw[01:3].a:22 x='a b' y=[1]\n[web:vars]\nz=1\n[all:children]\nweb\n", "all: {hosts: {'w[a:c]': {x: 1}}, children: {db: }}",
		"[defaults]\nroles_path = a:~/b ; c\n", `a="b c" d={{ e }} f`, "rules[*].when", "%{lookup('a.b')} %{::c}",
		"class a($b = lookup('c', Hash, 'deep')) { $d = @(\"E\")\n${f}\n| E\n/* g */ $h =~ /i/ }",
		"apiVersion: argoproj.io/v1alpha1\nkind: Workflow\n{{- if .a }}\nspec: {{ \"{{\" }}b{{ `}}` }}\n{{- end }}",
	} {
		f.Add(seed)
	}
	dir := varfile.NewLoader(nil).Real(f.TempDir())
	f.Fuzz(func(_ *testing.T, text string) {
		file := source.New("file", text)
		_, _ = ansiblecfg.Read(varfile.NewFile(file, dir+"/ansible.cfg"))
		_, _ = helm.Parse(file)
		_, _ = puppet.Read(file)
		_, _ = keypath.Parse(text)
		_, _ = legacy.ParseTemplate(text)
		keyvalue.Split(text, len(text)%2 == 0)
		hiera.Tags(text)
		for _, path := range []string{dir + "/hosts.ini", dir + "/hosts.yml"} {
			hosts, _ := inventory.Load(varfile.NewLoader(map[string]string{path: text}), []string{path})
			hosts.Match(text)
		}
	})
}
