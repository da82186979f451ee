package hiera

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/varmigrate/varmigrate/internal/varfile"
)

var fuzzedFiles = map[string]string{
	ConfigName: "version: 5\ndefaults: {datadir: data, data_hash: yaml_data}\nhierarchy:\n  - {name: a, paths: ['%{facts.os.family}.yaml']}\n" +
		"  - {name: b, glob: '{x,y}/**/*.yaml'}\n  - {name: c, mapped_paths: [roles, r, '%{r}.yaml']}\n  - {name: d, path: common.yaml}\n",
	"data/Debian.yaml": "k: {a: [--x, 0x1F, 1_000, 1.5e3, !!str 1], <<: {b: \"%{alias('j')}\"}}\nj: ENC[PKCS7,a]\n",
	"data/common.yaml": "lookup_options: {'^k': {merge: {strategy: deep, knockout_prefix: '--'}, convert_to: [Array, true]}}\nk: {a: [x, '%{::clientcert}']}\n",
	"facts.json":       `{"os": {"family": "Debian"}, "roles": ["web"], "clientcert": "a.b"}`,
	"environment.conf": "modulepath = site:$basemodulepath\n",
	"Puppetfile":       "mod 'owner-m', '1.0'\n",
}

// FuzzEnvironment replaces one file of an environment. No text may cause a panic.
func FuzzEnvironment(f *testing.F) {
	names := slices.Sorted(maps.Keys(fuzzedFiles))
	for i, name := range names {
		f.Add(uint8(i), fuzzedFiles[name])
	}
	dir := varfile.NewLoader(nil).Real(f.TempDir())
	if err := os.Mkdir(filepath.Join(dir, "data"), 0o777); err != nil {
		f.Fatal(err)
	}
	for name, text := range fuzzedFiles {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			f.Fatal(err)
		}
	}
	f.Fuzz(func(t *testing.T, pick uint8, text string) {
		name := names[int(pick)%len(names)]
		loader := varfile.NewLoader(map[string]string{filepath.Join(dir, name): text})
		OpenProject(loader, filepath.Join(dir, ConfigName))
		node, err := Open(loader, filepath.Join(dir, ConfigName), Options{Facts: filepath.Join(dir, "facts.json")})
		if err == nil {
			node.Lookup("m::k", nil)
			node.Lookup(text, nil)
		}
		if (err != nil || node.Lookup("k", nil).Value == nil) && text == fuzzedFiles[name] {
			t.Fatalf("the seeds give no value: %v", err)
		}
	})
}
