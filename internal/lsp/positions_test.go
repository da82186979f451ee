package lsp

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/internal/seeded"
	"github.com/varmigrate/varmigrate/internal/source"
)

var encodings = []encoding{encodingUTF8, encodingUTF16, encodingUTF32}

func TestPositionsAndOffsetsAgree(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "é", "😀", "\t", "\u2028", "\ufeff", "\n", "\r\n", "\ra"}))
	seeded.Check(t, 500, func(t *rapid.T) {
		before := strings.Join(pieces.Draw(t, "before"), "")
		text := before + strings.Join(pieces.Draw(t, "after"), "")
		e := rapid.SampledFrom(encodings).Draw(t, "encoding")
		m := newMapper(text, e)
		want := positionAfter(before, e)
		if m.position(len(before)) != want || m.offset(want) != len(before) {
			t.Errorf("got %v and %d, want %v and %d", m.position(len(before)), m.offset(want), want, len(before))
		}
		if got := m.offsetOfColumn(source.New("", text).Position(len(before))); before != "" && got != len(before) {
			t.Errorf("the commands' line and column lead to %d, want %d", got, len(before))
		}
	})
}

func TestPositionsOutOfRange(t *testing.T) {
	m := newMapper("a😀\r\nb", encodingUTF16)
	same(t, m.offset(position{Line: 0, Character: 2}), 1)
	same(t, m.offset(position{Line: 0, Character: 99}), 5)
	same(t, m.offset(position{Line: 9}), 8)
	same(t, m.offset(position{Line: -1, Character: -1}), 0)
	same(t, m.position(6), position{Character: 3})
	same(t, newDiskMapper("\ufeffab", encodingUTF8).position(4), position{Character: 1})
}

func TestEachChangeCountsInTheLastResult(t *testing.T) {
	span := func(line, start, end int) *textRange { return &textRange{position{line, start}, position{line, end}} }
	changes := []contentChange{{Text: "😀b"}, {Range: span(0, 2, 2), Text: "\r\nxy"}, {Range: span(1, 1, 3), Text: "z"}}
	same(t, applyChanges("old", changes, encodingUTF16), "😀\r\nxz")
}

func TestTheClientChoosesTheEncoding(t *testing.T) {
	same(t, chooseEncoding([]encoding{"latin-1", "utf-32", "utf-8"}), "utf-32")
	same(t, chooseEncoding([]encoding{"latin-1"}), "utf-16")
}

func TestURIs(t *testing.T) {
	for _, test := range []struct {
		windows bool
		path    string
		uris    []documentURI // the first is the server's own spelling
	}{
		{false, "/a b/é#?%+.yml", []documentURI{"file:///a%20b/%C3%A9%23%3F%25+.yml", "file:///a b/%c3%a9#?%25%2B.yml"}},
		{false, "/a/b", []documentURI{"file:///a/b", "file:/a/b", "FILE://localhost/a/b"}},
		{true, `C:\a b\c`, []documentURI{"file:///C:/a%20b/c", "file:///c%3A/a%20b/c", "file://c:/a%20b/c"}},
		{true, `\\server\share\a`, []documentURI{"file://server/share/a"}},
	} {
		same(t, uriOfPath(test.path, test.windows), test.uris[0])
		for _, uri := range test.uris {
			same(t, pathOfURI(uri, test.windows), test.path)
		}
	}
	for _, uri := range []documentURI{"", "untitled:Untitled-1", "git:/a/b", "file://server/a", "file:///%zz", "file://"} {
		same(t, pathOfURI(uri, false), "")
	}
}
