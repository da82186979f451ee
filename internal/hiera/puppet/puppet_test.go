package puppet

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/internal/seeded"
	"github.com/varmigrate/varmigrate/internal/source"
)

// Each piece is a statement with a decoy, or with one call where KEY stands.
var pieces = []string{
	"hiera('KEY')",
	`$a = "x ${hiera("KEY")} y"`,
	"$a = 'KEY'.hiera",
	"$a = $b / 2 + hiera('KEY') / 3",
	"lookup(['KEY'], Hash[String, Any], hash,)",
	"$a = @(\"END\"/L)\n  it's ${hiera('KEY')}\n  |- END",
	"f(@(A), @(B:json), hiera('KEY'))\n'\nA\n\"\n| B",
	"case $a { 1: {} /'/: { hiera('KEY') } }",
	"node /#\\/'/ { hiera('KEY') }",
	`$a = "${ {a => '}'}['a'] }${hiera('KEY')}"`,
	"# hiera('no') '",
	"/* hiera('no')\n\" */",
	`$a = 'hiera(\'no\') \\'`,
	`$a = "\${hiera('no')} \" $b \\"`,
	"$a = @(END)\n${hiera('no')}\nEND",
	"$hiera = $lookup",
	"mod::hiera('no')",
	"hiera { 'no': }",
	"$a = 'é'",
	"lookup('no')",
	"hiera($key)",
}

func TestCallsAreFoundInCodeAlone(t *testing.T) {
	seeded.Check(t, 300, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(t, "mark")
		var want, got []string
		for i, piece := range rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces") {
			key := fmt.Sprint("key", i)
			text += strings.ReplaceAll(piece, "KEY", key) + "\n"
			if strings.Contains(piece, "KEY") {
				want = append(want, key)
			}
		}
		text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
		manifest, err := Read(source.New("a.pp", text))
		if err != nil {
			t.Fatal(err)
		}
		for _, call := range manifest.Calls {
			got = append(got, call.Key)
			if text[call.Start:call.End] != call.Function {
				t.Errorf("%s is placed at %q", call.Function, text[call.Start:call.End])
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q in\n%s", got, want, text)
		}
	})
}

func TestAnyTextIsReadOrRefusedWithItsPlace(t *testing.T) {
	fragments := strings.Split("lookup hiera class a ( ) { } [ ] , => . ' \" ${ $ \\ / /* */ # @(E) @(\"E\") E | \n", " ")
	seeded.Check(t, 3000, func(t *rapid.T) {
		text := strings.Join(
			rapid.SliceOf(rapid.SampledFrom(fragments)).Draw(t, "fragments"),
			rapid.SampledFrom([]string{"", " "}).Draw(t, "gap"),
		)
		if _, err := Read(source.New("a.pp", text)); err != nil && source.Placed(err).Line == 0 {
			t.Errorf("the error has no place: %v", err)
		}
	})
}

func TestBinds(t *testing.T) {
	manifest, err := Read(
		source.New(
			"a.pp",
			`class a (String $p = $read, $q) { $r = $s == 1  $list.each |$t, $u| { f($v) } [$w, $x] = [1, 2] }`,
		),
	)
	got := slices.Sorted(maps.Keys(manifest.Binds))
	if err != nil || !slices.Equal(got, []string{"p", "q", "r", "t", "u", "w", "x"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
