// Readyaml prints how varmigrate reads the files that standard input lists, for comparison with Ansible's reading.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A reading has one entry for each document. Values is empty if a value cannot be built.
type reading struct {
	Error  string
	Trees  []string
	Values []string
}

func main() {
	out := json.NewEncoder(os.Stdout)
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		if err := out.Encode(read(paths.Text())); err != nil {
			log.Fatal(err)
		}
	}
}

func read(path string) (r reading) {
	file, err := source.Read(path)
	if err != nil {
		return reading{Error: err.Error()}
	}
	parsed, err := source.ParseYAML(file)
	if err != nil {
		return reading{Error: err.Error()}
	}
	for _, document := range parsed.Documents {
		r.Trees = append(r.Trees, tree(document))
	}
	for _, document := range parsed.Documents {
		value, err := jinja.FromYAMLNode(document, nil)
		if err != nil {
			return reading{Trees: r.Trees}
		}
		r.Values = append(r.Values, jinja.Repr(value))
	}
	return r
}

// tree spells a node's structure, with the length of each scalar before its text.
func tree(n *yaml.Node) string {
	n = source.Resolve(n)
	var children []string
	for _, child := range n.Content {
		children = append(children, tree(child))
	}
	switch n.Kind {
	case yaml.SequenceNode:
		return "[" + strings.Join(children, " ") + "]"
	case yaml.MappingNode:
		return "{" + strings.Join(children, " ") + "}"
	}
	return fmt.Sprintf("%d:%s", len(n.Value), n.Value)
}
