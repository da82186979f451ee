package argo

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// tree holds the contents of a folder's files, by slash-separated path.
type tree map[string]string

func readTree(t *testing.T, dir string) tree {
	t.Helper()
	files := tree{}
	root := os.DirFS(dir)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !entry.Type().IsRegular(): // a copied link could lead the rewrite back to the originals
			return nil
		}
		data, err := fs.ReadFile(root, name)
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func (files tree) writeToScratch(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		target := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(target, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
}

// node is one YAML node of a file, with what the checks need to know of its surroundings.
type node struct {
	*yaml.Node
	key        string // the mapping key that it is the value of
	inWorkflow bool
}

var workflowKinds = []string{"Workflow", "WorkflowTemplate", "ClusterWorkflowTemplate", "CronWorkflow"}

// readNodes lists the nodes of all documents in the order they are written.
func readNodes(text string) ([]node, error) {
	var nodes []node
	var visit func(n node)
	visit = func(n node) {
		nodes = append(nodes, n)
		isMapping := n.Kind == yaml.MappingNode
		inWorkflow := n.inWorkflow || isMapping &&
			strings.HasPrefix(
				field(n.Node, "apiVersion"),
				"argoproj.io/",
			) && slices.Contains(workflowKinds, field(n.Node, "kind"))
		for i, child := range n.Content {
			key := ""
			if isMapping && i%2 == 1 {
				key = n.Content[i-1].Value
			}
			visit(node{child, key, inWorkflow})
		}
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nodes, nil
		} else if err != nil {
			return nil, err
		}
		visit(node{Node: &document})
	}
}

func field(mapping *yaml.Node, key string) string {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[1].Value
		}
	}
	return ""
}
