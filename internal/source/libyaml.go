package source

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// Ansible, Salt, Puppet and Argo all read YAML with libyaml or a port of it. The YAML library follows the
// specification more closely than that, and this file undoes the differences.

// version12 matches a %YAML 1.2 directive with the start of its document.
var version12 = lazy.Regexp(`(?m)^(\x{feff}?%YAML[ \t]+1\.)2((?:[ \t].*)?\r?\n(?:[ \t]*(?:[%#].*)?\r?\n)*---)`)

// decode reads the documents. What the library refuses is respelled in a copy of the text, with every position kept.
func (y *YAML) decode() error {
	documents, err := decodeAll(y.File.Text)
	if problem, ok := errors.AsType[*yaml.LoadError](err); ok && problem.Message == "found incompatible YAML document" {
		// libyaml accepts the directive, and reads the document as it would without.
		documents, err = decodeAll(version12().ReplaceAllString(y.File.Text, "${1}1${2}"))
	}
	if err != nil {
		return y.syntaxError(err)
	}
	y.Documents = documents
	y.rereadLastBlock()
	return nil
}

func decodeAll(text string) (documents []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document.Content...)
	}
}

// rereadLastBlock corrects a block scalar that ends the file in a line of blanks with no line break,
// to which the library adds one.
func (y *YAML) rereadLastBlock() {
	text := y.File.Text
	if len(y.Documents) == 0 || !isBlank(text[len(text)-1]) {
		return
	}
	var parent *yaml.Node
	last := y.Documents[len(y.Documents)-1]
	for len(last.Content) > 0 {
		parent = last
		last = last.Content[len(last.Content)-1]
	}
	if last.Style&blockStyles != 0 {
		s := scanner{text: text, at: y.afterProperties(last)}
		s.block(last.Style&yaml.FoldedStyle != 0, y.indentOf(parent))
		last.Value = string(s.value)
	}
}

const (
	anchorCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	longestKey       = 1024
)

// checkAsLibyaml refuses a node that the library accepts, and libyaml refuses or reads as something else.
func (y *YAML) checkAsLibyaml(n *yaml.Node) error {
	if strings.Trim(n.Anchor, anchorCharacters) != "" {
		return y.ErrorAt(n, "invalid YAML: an anchor's name takes only letters, digits, - and _")
	}
	if at, found := y.leadingTab(n); found {
		return y.File.ErrorAt(at, "invalid YAML: a tab cannot indent a line; use spaces")
	}
	if n.Kind != yaml.MappingNode || y.JSON {
		return nil
	}
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		if utf8.RuneCountInString(key.Value) <= longestKey {
			continue
		}
		if before := strings.TrimSpace(y.File.Text[:y.start(key)]); !strings.HasSuffix(before, "?") {
			return y.ErrorAt(key, "invalid YAML: a key longer than 1024 characters needs a ? before it")
		}
	}
	return nil
}

// leadingTab finds a tab on the line that sets the indentation of a block scalar.
func (y *YAML) leadingTab(n *yaml.Node) (at int, found bool) {
	if value := strings.TrimLeft(n.Value, " \n\u2028\u2029"); n.Style&blockStyles == 0 || value != "" && value[0] != '\t' {
		return 0, false
	}
	text := y.File.Text
	header := y.afterProperties(n)
	if indicators := text[header:skip(text, header, "|>+-123456789")]; strings.ContainsAny(indicators, "123456789") {
		return 0, false
	}
	rest := strings.TrimLeft(text[lineEnd(text, header):], " \r\n\u0085\u2028\u2029")
	return len(text) - len(rest), strings.HasPrefix(rest, "\t")
}
