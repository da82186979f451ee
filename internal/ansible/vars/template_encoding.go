package vars

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/varmigrate/varmigrate/internal/lang/render"
)

// encodings are by Python's names, without dashes and underscores. Its utf-16 is little-endian on common machines.
var encodings = map[string]encoding.Encoding{
	"":          encoding.Nop,
	"utf8":      encoding.Nop,
	"utf8sig":   unicode.UTF8BOM,
	"utf16":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"utf16le":   unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"utf16be":   unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	"latin1":    charmap.ISO8859_1,
	"iso88591":  charmap.ISO8859_1,
	"iso88592":  charmap.ISO8859_2,
	"iso885915": charmap.ISO8859_15,
	"cp437":     charmap.CodePage437,
	"cp850":     charmap.CodePage850,
	"cp1250":    charmap.Windows1250,
	"cp1251":    charmap.Windows1251,
	"cp1252":    charmap.Windows1252,
}

var encodingSpellings = strings.NewReplacer("windows", "cp", "-", "", "_", "")

func encode(text, name string) ([]byte, error) {
	known := encodings[encodingSpellings.Replace(strings.ToLower(name))]
	if known == nil {
		return nil, render.Unknown("the encoding " + name + " is not worked out here")
	}
	encoded, err := known.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("the text cannot be written as %s", name)
	}
	return encoded, nil
}
