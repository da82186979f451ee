package lint

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

// sarifSchema reads OASIS's schema from go-sarif's source. Its own Validate checks its structs, and not a given text.
func sarifSchema(t *testing.T) gojsonschema.JSONLoader {
	t.Helper()
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	return gojsonschema.NewStringLoader(strings.Split(string(source), "`")[1])
}

func TestSARIFPassesItsSchema(t *testing.T) {
	t.Parallel()
	p := projects.FromArchive(t, "testdata/deprecated.txtar")
	schema := sarifSchema(t)
	p.Files["a b%é.yml"] = p.Files[projects.Playbook]
	log := program.Run(t, p.Write(t), "", "lint", "--format=sarif").Stdout
	for text, valid := range map[string]bool{
		log: true, program.Run(t, t.TempDir(), "", "lint", "--format=sarif").Stdout: true,
		strings.Replace(log, `"level": "warning"`, `"level": "notice"`, 1): false,
	} {
		result, err := gojsonschema.Validate(schema, gojsonschema.NewStringLoader(text))
		if err != nil || result.Valid() != valid {
			t.Fatalf("%v: %v", err, result)
		}
	}
}
