package source

import (
	"errors"
	"strings"
	"testing"
)

func TestPlaceOfByteThatIsNotUTF8(t *testing.T) {
	for _, c := range []struct {
		text         string
		line, column int
	}{
		{"\x89PNG\r\n\n", 1, 1},
		{"\ufeffé\xe9\nb\n", 1, 2},
		{"a\r\nb\r\xe9\n\xe9", 3, 1},
	} {
		f, err := ReadFrom("file", strings.NewReader(c.text))
		placed, ok := errors.AsType[*Error](err)
		if !ok || placed.Line != c.line || placed.Column != c.column || f.Text != c.text {
			t.Errorf("%q: got %v, want all of the text and an error at %d:%d", c.text, err, c.line, c.column)
		}
	}
}
