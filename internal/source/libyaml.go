package source

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// Ansible, Salt, Puppet and Argo all read YAML with libyaml or a port of it. The YAML library follows the
// specification more closely than that, and this file undoes the differences.

// maxReparsed bounds the bytes that are parsed again after mending. Past it, the library's error stands.
const maxReparsed = 16 << 20

func (y *YAML) decode() error {
	mended := patchedCopy{text: y.File.Text, padded: map[int]int{}}
	for reparsed := 0; ; reparsed += len(mended.text) {
		documents, err := decodeAll(mended.text)
		if err == nil {
			y.Documents = documents
			break
		}
		problem, ok := errors.AsType[*yaml.LoadError](err)
		if !ok {
			return &Error{Path: y.File.Path, Message: "invalid YAML: " + err.Error()}
		}
		if reparsed > maxReparsed || !mended.mend(problem) {
			for _, mark := range []*yaml.Mark{&problem.Mark, &problem.ContextMark} {
				mark.Column = mended.columnInFile(mark.Line, mark.Column)
			}
			return y.syntaxError(problem)
		}
	}
	if mended.text != y.File.Text {
		mended.restore(y, y.Documents)
	}
	y.rereadLastBlock()
	return nil
}

// DecodeDocuments reads YAML that no file holds. It applies none of the limits of [ParseYAML], and does not try JSON.
func DecodeDocuments(text string) ([]*yaml.Node, error) {
	y := &YAML{File: New("YAML", text)}
	err := y.decode()
	return y.Documents, err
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
	if n.Anchor != "" && strings.Trim(n.Anchor, anchorCharacters) != "" {
		return y.ErrorAt(n, "invalid YAML: an anchor's name takes only letters, digits, - and _")
	}
	if at, found := y.leadingTab(n); found {
		return y.File.ErrorAt(at, "invalid YAML: a tab cannot indent a line; use spaces")
	}
	if y.JSON {
		return nil
	}
	for _, child := range n.Content {
		// libyaml takes these for the signs of a key and a value.
		if n.Style&yaml.FlowStyle != 0 && child.Style == 0 && strings.IndexAny(child.Value, "?:") == 0 {
			return y.ErrorAt(
				child,
				fmt.Sprintf("invalid YAML: inside brackets, a value that starts with %.1q needs quotes", child.Value),
			)
		}
	}
	if n.Kind != yaml.MappingNode {
		return nil
	}
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		if len(key.Value) <= longestKey || utf8.RuneCountInString(key.Value) <= longestKey {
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
	if n.Style&blockStyles == 0 {
		return 0, false
	}
	if value := strings.TrimLeft(n.Value, " \n\u2028\u2029"); value != "" && value[0] != '\t' {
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
