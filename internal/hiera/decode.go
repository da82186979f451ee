package hiera

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// The forms that Ruby's YAML library gives a type. They are not quite those of YAML 1.1: 1,000 is a number, and :a a
// symbol.
var (
	plainInteger = lazy.Regexp(`^[-+]?(0b[01_,]+|0[0-7_,]+|0|[1-9]([_,]?\d)*|0x[\da-fA-F_,]+)$`)
	plainFloat   = lazy.Regexp(`^[-+]?(\d[\d_,]*\.\d*|\.\d+)([eE][-+]\d+)?$`)
	plainBase60  = lazy.Regexp(`^[-+]?\d[\d_]*(:[0-5]?\d){1,2}(\.[\d_]*)?$`)
	plainDate    = lazy.Regexp(
		`^\d{4}-(1[012]|0?\d)-([12]\d|3[01]|0?\d)$` +
			`|^-?\d{4}-\d\d?-\d\d?([Tt]|\s+)\d\d?:\d\d:\d\d(\.\d*)?(\s*(Z|[-+]\d\d?:?(\d\d)?))?$`,
	)
	separators = strings.NewReplacer("_", "", ",", "")

	plainWords = map[string]Value{
		"":     {},
		"~":    {},
		"null": {},
		"yes":  {Kind: Boolean, Text: "true"},
		"true": {Kind: Boolean, Text: "true"},
		"on":   {Kind: Boolean, Text: "true"},
		"no": {
			Kind: Boolean,
			Text: "false",
		},
		"false": {Kind: Boolean, Text: "false"},
		"off":   {Kind: Boolean, Text: "false"},
		".inf":  floatValue(math.Inf(1)),
		"+.inf": floatValue(math.Inf(1)),
		"-.inf": floatValue(math.Inf(-1)),
		".nan":  floatValue(math.NaN()),
	}
)

func floatValue(f float64) Value { return Value{Kind: Float, Text: floatText(f)} }

func parseFloat(text string) float64 {
	f, _ := strconv.ParseFloat(
		separators.Replace(text),
		64,
	) // the callers know the form, and too large a number is infinite
	return f
}

// MarkFault says what is wrong with a file for which HasHarmfulMark is true.
const MarkFault = "a byte-order mark, after which Puppet 7 fails or reads only the first key; save the file without it"

var harmfulMark = lazy.Regexp(`^\x{FEFF}[^#\r\n]`)

// HasHarmfulMark reports whether a byte-order mark stands before data. Ruby counts it as an indent.
func HasHarmfulMark(f *varfile.File) bool { return harmfulMark().MatchString(f.Text) }

// A decoder turns a file's nodes into values.
type decoder struct {
	file *varfile.File
	json bool
	// jsonText is set if the file's text is JSON, whichever backend reads it.
	jsonText bool
	// facts reads dates, symbols and Ruby's tags as text, which is how Puppet passes facts on.
	facts bool
	err   error
}

// decode gives the file's first document, which is null if there is none.
func (d *decoder) decode() (*Value, error) {
	parsed, err := d.file.YAML()
	switch {
	case err != nil:
		return nil, err
	case d.json && !parsed.JSON:
		return nil, &source.Error{
			Path:    d.file.Path,
			Line:    1,
			Message: "json_data reads this file, and it is not a JSON object",
		}
	case len(parsed.Documents) == 0:
		return &Value{Node: &yaml.Node{Line: 1, Column: 1}}, nil
	}
	d.jsonText = parsed.JSON
	d.json = d.json || d.facts && parsed.JSON
	value := d.value(parsed.Documents[0])
	return value, d.err
}

func (d *decoder) refuse(n *yaml.Node, what string) {
	if !d.facts {
		d.err = cmp.Or[error](d.err, d.file.ErrorAt(n, "Puppet refuses a file that holds "+what))
	}
}

func (d *decoder) value(n *yaml.Node) *Value {
	n = source.Resolve(n)
	if strings.HasPrefix(n.Tag, "!ruby/") && !strings.HasPrefix(n.Tag, "!ruby/sym") {
		d.refuse(n, "the tag "+n.Tag)
	}
	switch n.Kind {
	case yaml.SequenceNode:
		array := &Value{Kind: Array, Node: n}
		for _, item := range n.Content {
			array.Items = append(array.Items, d.value(item))
		}
		return array
	case yaml.MappingNode:
		return d.hash(n)
	}
	scalar := d.scalar(n)
	scalar.Node = n
	return &scalar
}

func (d *decoder) hash(n *yaml.Node) *Value {
	hash := tableOf(&Value{Kind: Hash, Node: n})
	for pair := range slices.Chunk(n.Content, 2) {
		key := d.value(pair[0])
		value := d.value(pair[1])
		if key.Kind == Symbol {
			key.Kind = String
		}
		bases := []*Value{value}
		if value.Kind == Array {
			bases = value.Items
		}
		if d.json || key.Text != "<<" || slices.ContainsFunc(bases, func(base *Value) bool { return base.Kind != Hash }) {
			hash.set(key, value)
			continue
		}
		// In Ruby, << overrides the keys that stand above it.
		for _, base := range slices.Backward(bases) {
			hash.setAll(base)
		}
	}
	return hash.Value
}

func (d *decoder) scalar(n *yaml.Node) Value {
	text := n.Value
	style := n.Style
	if d.jsonText {
		style &^= yaml.TaggedStyle // JSON's numbers have their type only for json_data
	}
	tagged := style&yaml.TaggedStyle != 0
	switch {
	case tagged && (n.Tag == "!!binary" || n.Tag == "!binary"):
		decoded, _ := base64.StdEncoding.DecodeString(
			strings.Join(strings.Fields(text), ""),
		) // Ruby too keeps what it can read
		return Value{Kind: String, Text: string(decoded)}
	case tagged && n.Tag == "!!float":
		return floatValue(parseFloat(text))
	case tagged && n.Tag == "!!str", !tagged && style != 0:
		return Value{Kind: String, Text: text}
	case d.json && n.Tag == "!!float" && strings.ContainsAny(text, ".eE"):
		return floatValue(parseFloat(text))
	}
	if word, ok := plainWords[strings.ToLower(text)]; ok {
		return word
	}
	switch {
	case !strings.Contains("+-.:0123456789", text[:1]):
	case plainDate().MatchString(text):
		d.refuse(n, fmt.Sprintf("a date or time; put %s in quotes", text))
	case text[0] == ':' && len(text) > 1 && !d.facts:
		return Value{Kind: Symbol, Text: text[1:]}
	case plainBase60().MatchString(text) && !d.facts:
		return base60(text)
	case plainFloat().MatchString(text):
		return floatValue(parseFloat(text))
	case plainInteger().MatchString(text):
		if number, ok := new(big.Int).SetString(separators.Replace(text), 0); ok {
			return Value{Kind: Integer, Text: number.String()}
		}
	}
	return Value{Kind: String, Text: text}
}

// base60 takes the first part for hours, even where there are only two.
func base60(text string) Value {
	total := 0.0
	for i, part := range strings.Split(text, ":") {
		total += parseFloat(part) * math.Pow(60, float64(2-i))
	}
	if strings.Contains(text, ".") {
		return floatValue(total)
	}
	return Value{Kind: Integer, Text: strconv.FormatFloat(total, 'f', 0, 64)}
}
