// Command floor does the least that any tool must: it walks the working directory, reads the YAML and templates, and
// parses the YAML on all cores.
package main

import (
	"bytes"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"

	"go.yaml.in/yaml/v4"
	"golang.org/x/sync/errgroup"
)

func main() {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch extension := filepath.Ext(path); {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return filepath.SkipDir
		case entry.Type().IsRegular() && (extension == ".yml" || extension == ".yaml" || extension == ".j2"):
			group.Go(func() error { return read(path, extension != ".j2") })
		}
		return nil
	})
	if err == nil {
		err = group.Wait()
	}
	if err != nil {
		log.Fatal(err)
	}
}

func read(path string, parse bool) error {
	data, err := os.ReadFile(path)
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); parse; {
		parse = decoder.Decode(&yaml.Node{}) == nil
	}
	return err
}
