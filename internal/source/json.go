package source

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

const jsonSpace = " \t\r\n"

// parseJSON reads a series of JSON values into YAML nodes; the YAML library
// refuses or misreads some valid JSON. Each value must start with a bracket.
func parseJSON(f *File) ([]*yaml.Node, error) {
	body := strings.TrimLeft(f.Text[contentStart(f.Text):], jsonSpace)
	if body == "" {
		return nil, nil
	}
	if body[0] != '{' && body[0] != '[' {
		return nil, errNoBracket(f, len(f.Text)-len(body))
	}
	r := jsonReader{file: f, at: len(f.Text) - len(body)}
	base := r.at
	var documents []*yaml.Node
	for validator := json.NewDecoder(strings.NewReader(withFiniteNumbers(body))); ; {
		var syntax *json.SyntaxError
		switch err := validator.Decode(new(json.RawMessage)); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case errors.As(err, &syntax) && strings.HasSuffix(err.Error(), "exceeded max depth"):
			return nil, f.ErrorAt(base+int(syntax.Offset)-1, tooDeep)
		case syntax != nil:
			return nil, f.ErrorAt(base+int(syntax.Offset)-1, "invalid JSON: "+err.Error())
		case err != nil:
			return nil, f.ErrorAt(len(strings.TrimRight(f.Text, jsonSpace)), "invalid JSON: the file ends inside a value")
		}
		if c := r.peek(); c != '{' && c != '[' {
			return nil, errNoBracket(f, r.at)
		}
		documents = append(documents, r.value())
	}
}

var notFinite = lazy.Regexp(`([\s:,\[])(NaN|-?Infinity)\b`)

// withFiniteNumbers makes valid JSON, of the same length, of the NaN and Infinity that Python writes and reads.
func withFiniteNumbers(text string) string {
	if !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") {
		return text
	}
	return notFinite().ReplaceAllStringFunc(text, func(match string) string {
		return match[:1] + strings.Repeat("1", len(match)-1)
	})
}

// errNoBracket counts lines itself, to spare every YAML file a line index.
func errNoBracket(f *File, offset int) error {
	return &Error{
		Path:    f.Path,
		Line:    strings.Count(f.Text[:offset], "\n") + 1,
		Message: "invalid JSON: expected { or [",
	}
}

// jsonReader builds nodes from text that is known to be valid.
type jsonReader struct {
	file *File
	at   int
}

// peek moves to the next token that is not a separator, and returns its first byte.
func (r *jsonReader) peek() byte {
	r.at = skip(r.file.Text, r.at, jsonSpace+",:")
	return r.file.Text[r.at]
}

func (r *jsonReader) value() *yaml.Node {
	text := r.file.Text
	first := r.peek()
	n := &yaml.Node{Kind: yaml.ScalarNode}
	start := r.at
	n.Line, n.Column = r.file.Position(start)
	switch first {
	case '{', '[':
		n.Kind = yaml.MappingNode
		n.Style = yaml.FlowStyle
		if first == '[' {
			n.Kind = yaml.SequenceNode
		}
		for r.at++; r.peek() != '}' && r.peek() != ']'; {
			n.Content = append(n.Content, r.value())
		}
		r.at++
	case '"':
		s := scanner{text: text, at: start}
		s.jsonString()
		n.Style = yaml.DoubleQuotedStyle
		n.Value = string(s.value)
		r.at = s.at
	default:
		r.at += strings.IndexAny(text[start:], jsonSpace+",]}")
		n.Value = text[start:r.at]
		n.Tag = jsonTag(n.Value)
		// YAML 1.1 takes 1e-05 for text. So does Ansible after a byte-order mark, which Python's JSON reader refuses.
		if n.Tag == "!!float" && strings.ContainsAny(n.Value, "eENI") && contentStart(text) == 0 {
			n.Style = yaml.TaggedStyle
		}
	}
	n.Tag = n.ShortTag()
	return n
}

// jsonTag returns the tag of a number, a boolean or null.
func jsonTag(text string) string {
	switch {
	case text == "null":
		return "!!null"
	case text == "true", text == "false":
		return "!!bool"
	case strings.ContainsAny(text, ".eENI"): // with NaN and Infinity
		return "!!float"
	}
	return "!!int"
}
