package jinja

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

func init() {
	methods["str"].add(table{
		"format": func(c *Call) any {
			return (&braceFormatter{args: c.Rest(0), named: c.RestNamed()}).format(mustString(c.Value))
		},
		"format_map": func(c *Call) any {
			return (&braceFormatter{named: mustMapping(c.required(0, ""))}).format(mustString(c.Value))
		},
	})
}

var (
	braceField = lazy.Regexp(
		`^\{([^{}!:.\[]*)((?:\.[^{}!:.\[]+|\[[^\]]+\])*)(?:!([sra]))?(?::((?:[^{}]|\{[^{}]*\})*))?\}`,
	)
	braceStep   = lazy.Regexp(`\.([^.\[]+)|\[([^\]]+)\]`)
	braceLayout = lazy.Regexp(`(?s)^(?:(.)?([<>=^]))?([-+ ]?)(#?)(0?)(\d*)([,_]?)(?:\.(\d+))?([bcdeEfFgGosxX%]?)$`)
)

// A braceFormatter is Python's str.format.
type braceFormatter struct {
	args     []any
	named    *Mapping
	counted  int // the fields without a number so far
	numbered bool
}

func (f *braceFormatter) format(text string) string {
	var out strings.Builder
	for {
		at := strings.IndexAny(text, "{}")
		if at < 0 {
			return out.String() + text
		}
		out.WriteString(text[:at])
		text = text[at:]
		if len(text) > 1 && text[1] == text[0] {
			out.WriteByte(text[0])
			text = text[2:]
			continue
		}
		field := braceField().FindStringSubmatch(text)
		if field == nil {
			fail("the format %s is incomplete or not supported", Repr(text))
		}
		value := f.argument(field[1])
		for _, step := range braceStep().FindAllStringSubmatch(field[2], -1) {
			if index, err := strconv.ParseUint(step[2], 10, 31); err == nil {
				value = itemOrMethod(value, int(index))
			} else if step[2] != "" {
				value = itemOrMethod(value, step[2])
			} else {
				value = attributeOf(value, step[1])
			}
		}
		if field[3] != "" {
			value = convertText(value, field[3])
		}
		out.WriteString(formatBySpec(value, f.format(field[4])))
		checkSize(float64(out.Len()))
		text = text[len(field[0]):]
	}
}

func (f *braceFormatter) argument(name string) any {
	if strings.Trim(name, "0123456789") != "" {
		return mustKey(f.named, name)
	}
	index := f.counted
	if name == "" {
		f.counted++
	} else {
		index = formatCount(name)
		f.numbered = true
	}
	if f.numbered && f.counted > 0 {
		fail("the format has fields both with and without numbers")
	}
	if index >= len(f.args) {
		fail("not enough arguments for the format")
	}
	return f.args[index]
}

// A formatSpec is what follows the colon in a field.
type formatSpec struct {
	fill, align, sign, grouping, kind string
	alternate                         bool
	width, precision                  int
}

// formatBySpec is Python's format(value, text).
func formatBySpec(value any, text string) string {
	if text == "" {
		return Str(value)
	}
	part := braceLayout().FindStringSubmatch(text)
	if part == nil {
		fail("the format %s is not valid or not supported", Repr(text))
	}
	spec := formatSpec{
		fill: cmp.Or(part[1], part[5], " "), align: part[2], sign: part[3], alternate: part[4] != "",
		width: formatCount(part[6]), grouping: part[7], precision: -1, kind: part[9],
	}
	if part[8] != "" {
		spec.precision = formatCount(part[8])
	}
	bare := spec.sign == "" && !spec.alternate && spec.grouping == ""
	if words, ok := mustBeDefined(value).(string); ok && bare && spec.align != "=" &&
		(spec.kind == "" || spec.kind == "s") {
		return padText(firstCharacters(words, spec.precision), spec.width, spec.fill, spec.align)
	}
	if part[5] != "" {
		spec.align = cmp.Or(spec.align, "=")
	}
	whole, isWhole := asInt(value)
	fraction, isNumber := asFloat(value)
	switch {
	case isWhole && spec.kind == "c" && bare && spec.precision < 0:
		return spec.pad(numeral{digits: characterOf(whole)})
	case isWhole && strings.Contains("bdoxX", spec.kind):
		if spec.precision < 0 && (spec.grouping != "," || numeralBases[spec.kind] == 0) {
			return spec.pad(integerNumeral(big.NewInt(int64(whole)), spec.kind, spec.alternate))
		}
	case isNumber && spec.kind == "%":
		percentage := fractionNumeral(fraction*100, "f", spec.precision, spec.alternate)
		percentage.digits += "%"
		return spec.pad(percentage)
	case isNumber && strings.Contains("eEfFgG", spec.kind):
		return spec.pad(fractionNumeral(fraction, spec.kind, spec.precision, spec.alternate))
	}
	fail("the format %s does not suit '%s'", Repr(text), TypeName(value))
	return ""
}

func (s formatSpec) pad(n numeral) string {
	lead := n.lead(s.sign)
	if s.grouping != "" {
		n.digits = s.group(n.digits, s.width-len(lead))
	}
	if s.align == "=" {
		return lead + padText(n.digits, s.width-len(lead), s.fill, ">")
	}
	return padText(lead+n.digits, s.width, s.fill, cmp.Or(s.align, ">"))
}

// group separates the thousands. Zeros that fill the width are grouped too.
func (s formatSpec) group(digits string, width int) string {
	size := 3
	rest := strings.TrimLeft(digits, "0123456789")
	if numeralBases[s.kind] > 0 {
		size = 4
		rest = ""
	}
	whole := strings.TrimSuffix(digits, rest)
	if room := width - len(rest); s.fill == "0" && s.align == "=" && whole != "" {
		whole = padText(whole, room-(room-1)/(size+1), "0", ">")
	}
	var out strings.Builder
	for i, digit := range whole {
		if i > 0 && (len(whole)-i)%size == 0 {
			out.WriteString(s.grouping)
		}
		out.WriteRune(digit)
	}
	return out.String() + rest
}
