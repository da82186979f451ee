package hiera

import (
	"path/filepath"
	"testing"
)

const codeDir = `-- environments/production/facts.json --
{"rooted": "/site"}
-- environments/production/environment.conf --
modulepath = site:$basemodulepath:$codedir/vendor
-- environments/production/hiera.yaml --
version: 5
hierarchy:
  - {name: above, datadir: ../../hieradata, path: common.yaml}
  - {name: globbed, datadir: "../../hieradata/%{environment}", glob: "*.yaml"}
  - {name: fact, datadir: "%{facts.rooted}", path: common.yaml}
  - {name: empty, datadir: "%{facts.missing}/data", glob: "*.yaml"}
-- hieradata/common.yaml --
above: 1
-- hieradata/production/a.yaml --
globbed: 2
-- environments/production/site/common.yaml --
fact: 3
-- environments/production/data/common.yaml --
empty: 4
-- modules/base/hiera.yaml --
version: 5
-- modules/base/data/common.yaml --
base::port: 5
-- vendor/extra/hiera.yaml --
version: 5
-- vendor/extra/data/common.yaml --
extra::port: 6
`

func TestRelativeDatadirsAndTheBaseModulePath(t *testing.T) {
	dir := filepath.Join(unpack(t, codeDir), "environments", "production")
	var questions []question
	for _, key := range []string{"above", "globbed", "fact", "empty", "base::port", "extra::port"} {
		questions = append(questions, question{Dir: dir, Key: key})
	}
	for i, want := range askPuppet(t, questions) {
		got := explain(t, questions[i])
		if want.Value == nil || got.outcome() != want.outcome() {
			t.Errorf("%s: explain gives %s, and Puppet %s %s", questions[i].Key, got.outcome(), want.outcome(), want.Error)
		}
	}
}
