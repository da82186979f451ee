package jinja

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

func init() {
	filters.add(table{"human_readable": humanReadable, "human_to_bytes": humanToBytes, "filesizeformat": fileSize})
}

// sizeLetters and sizePrefixes are by power of 1024. Ansible spells zetta with one t.
const sizeLetters = "BKMGTPEZY"

var (
	sizePrefixes = []string{"", "kilo", "mega", "giga", "tera", "peta", "exa", "zeta", "yotta"}
	writtenSize  = lazy.Regexp(`^(\d*\.?\d+)[\s\v\x1c-\x1f\x85\pZ]*([A-Za-z]*)[\s\v\x1c-\x1f\x85\pZ]*$`)
)

func humanReadable(c *Call) any {
	size := mustFloat(c.Value)
	word := "Bytes"
	unit := c.Arg(1, "unit", nil)
	if Truth(c.Arg(0, "isbits", false)) {
		word = "bits"
	}
	for power := len(sizeLetters) - 1; power > 0; power-- {
		scaled := math.Ldexp(size, -10*power)
		letter := sizeLetters[power : power+1]
		if unit == nil && scaled >= 1 || unit != nil && strings.ToUpper(mustString(unit)) == letter {
			return percentFormat("%.2f %s", Tuple{scaled, letter + word[:1]})
		}
	}
	return percentFormat("%.2f %s", Tuple{size, word})
}

func humanToBytes(c *Call) any {
	unit := c.Arg(0, "default_unit", nil)
	word := "byte"
	symbol := "B"
	if Truth(c.Arg(1, "isbits", false)) {
		word = "bit"
		symbol = "b"
	}
	parts := writtenSize().FindStringSubmatch(Str(c.Value))
	if parts == nil {
		fail("%s is not a size", Repr(c.Value))
	}
	if parts[2] != "" {
		unit = parts[2]
	} else if unit == nil {
		unit = "B"
	}
	size, _ := strconv.ParseFloat(parts[1], 64) // the form was matched
	name := mustString(unit)
	for power, prefix := range sizePrefixes {
		letter := sizeLetters[power : power+1]
		if strings.ToUpper(name) == letter || power > 0 && name == letter+symbol || strings.ToLower(name) == prefix+word {
			return smallInt(truncatedFloat(math.RoundToEven(math.Ldexp(size, 10*power))))
		}
	}
	fail("%s is not a unit of %ss", Repr(name), word)
	return nil
}

func fileSize(c *Call) any {
	size, ok := convertToFloat(c.Value)
	if !ok {
		fail("%s is not a number", Repr(c.Value))
	}
	base := 1000.0
	letters := "kMGTPEZY"
	suffix := "B"
	if Truth(c.Arg(0, "binary", false)) {
		base = 1024
		letters = sizeLetters[1:]
		suffix = "iB"
	}
	switch {
	case size == 1:
		return "1 Byte"
	case size < base:
		return fmt.Sprintf("%v Bytes", truncatedFloat(size))
	}
	limit := base * base
	for ; size >= limit && len(letters) > 1; limit *= base {
		letters = letters[1:]
	}
	return percentFormat("%.1f %s", Tuple{base * size / limit, letters[:1] + suffix})
}
