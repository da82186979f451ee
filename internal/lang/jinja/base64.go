package jinja

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func init() { filters.add(table{"b64encode": encodeBase64, "b64decode": decodeBase64}) }

var textEncodings = map[string]encoding.Encoding{
	"utf8": unicode.UTF8, "latin1": charmap.ISO8859_1, "iso88591": charmap.ISO8859_1,
	"utf16":   unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"utf16le": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"utf16be": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

func textEncodingOf(c *Call) encoding.Encoding {
	name := mustString(c.Arg(0, "encoding", "utf-8"))
	found, ok := textEncodings[strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))]
	if !ok {
		fail("the encoding %s is not supported", Repr(name))
	}
	return found
}

func encodeBase64(c *Call) any {
	codec := textEncodingOf(c)
	text := Str(c.Value)
	data, err := codec.NewEncoder().String(text)
	if err != nil {
		fail("the text does not fit the encoding")
	}
	if text == "" && codec == textEncodings["utf16"] {
		data = "\xff\xfe"
	}
	checkSize(float64(base64.StdEncoding.EncodedLen(len(data))))
	if Truth(c.Arg(1, "urlsafe", false)) {
		return base64.URLEncoding.EncodeToString([]byte(data))
	}
	return base64.StdEncoding.EncodeToString([]byte(data))
}

// decodeBase64 skips characters outside the alphabet, as Python does.
func decodeBase64(c *Call) any {
	text := Str(c.Value)
	if Truth(c.Arg(1, "urlsafe", false)) {
		text = strings.NewReplacer("-", "+", "_", "/").Replace(text)
	}
	padded := strings.Map(func(r rune) rune {
		if asciiAlphanumeric(r) || strings.ContainsRune("+/=", r) {
			return r
		}
		return -1
	}, text)
	// Versions of Python disagree about data after padding, so that is left to fail.
	digits := strings.TrimRight(padded, "=")
	data, err := base64.RawStdEncoding.DecodeString(digits)
	if err != nil || len(padded) < (len(digits)+3)/4*4 {
		fail("the padding of the base64 text is wrong")
	}
	decoded, err := textEncodingOf(c).NewDecoder().String(string(data))
	if err != nil || strings.ContainsRune(decoded, utf8.RuneError) && decoded != string(data) {
		fail("the data is not text in that encoding, and binary data is not supported")
	}
	return decoded
}
