package hiera

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/internal/seeded"
)

const withSecrets = `-- facts.json --
{"role": "web"}
-- hiera.yaml --
version: 5
hierarchy:
  - {name: secrets, lookup_key: eyaml_lookup_key, path: secrets.eyaml}
  - {name: role, path: "%{role}.yaml"}
-- data/secrets.eyaml --
password: ENC[PKCS7,c2VjcmV0]
-- data/db.yaml --
unread: 1
-- modules/app/hiera.yaml --
version: 5
-- modules/app/data/common.yaml --
app::port: 80
foreign: 1
-- data/web.yaml --
lookup_options: {}
example.com: dotted
url: "db://%{lookup('password')}"
`

func TestEveryListedKeyIsFound(t *testing.T) {
	node := openArchive(t, txtar.Parse([]byte(withSecrets)))
	keys, err := node.Keys()
	if want := []string{`"example.com"`, "app::port", "password", "url"}; err != nil || !slices.Equal(keys, want) {
		t.Fatalf("got %q and %v, want %q", keys, err, want)
	}
	for _, key := range keys {
		if a := node.Lookup(key, nil); a.Winner == nil {
			t.Errorf("%s is not found: %v", key, a.Err)
		}
	}
}

func TestCiphertextIsKeptAndNotPrinted(t *testing.T) {
	a := openArchive(t, txtar.Parse([]byte(withSecrets))).Lookup("url", nil)
	if a.Value.Text != "db://ENC[PKCS7,c2VjcmV0]" || a.Value.String() != `"db://(encrypted)"` || a.Certain() {
		t.Errorf("the text is %q, printed as %s, with the doubts %v", a.Value.Text, a.Value, a.Doubts)
	}
	if len(a.Inputs) != 1 || a.Inputs[0].Key != "password" {
		t.Errorf("the inputs are %v", a.Inputs)
	}
}

func TestInterpolationThatMultipliesIsCutShort(t *testing.T) {
	archive := withSecrets + "k0: " + strings.Repeat("x", 1<<16) + "\n"
	for i := range 40 {
		archive += fmt.Sprintf("k%d: [\"%%{alias('k%d')}\", \"%%{alias('k%[2]d')}\"]\n", i+1, i)
	}
	a := openArchive(t, txtar.Parse([]byte(archive))).Lookup("k40", nil)
	if a.Err == nil || !strings.Contains(a.Err.Error(), "past the limit") {
		t.Errorf("the error is %v", a.Err)
	}
}

func TestQuotedKeysSplitToThemselves(t *testing.T) {
	seeded.Check(t, 500, func(t *rapid.T) {
		key := rapid.StringMatching(`[a1:. ']{1,8}|[a1:. "]{1,8}`).Draw(t, "key")
		if root, steps, err := splitKey(QuoteKey(key)); root != key || len(steps) > 0 || err != nil {
			t.Errorf("%q gives %q, %v, %v", QuoteKey(key), root, steps, err)
		}
	})
}
