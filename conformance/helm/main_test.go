package helm

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

const delims = "@( )"

func TestMain(m *testing.M) { os.Exit(program.Main(m)) }

func helmTemplate(t *testing.T, chart string, flags ...string) (string, error) {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(
		t.Context(),
		cmp.Or(os.Getenv("VARMIGRATE_HELM"), "helm"),
		append([]string{"template", chart}, flags...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if _, refused := errors.AsType[*exec.ExitError](err); refused {
		return "", errors.New(stderr.String())
	} else if err != nil {
		t.Fatalf("Helm is missing; set VARMIGRATE_HELM or put it on PATH: %v", err)
	}
	return string(out), nil
}

func render(t *testing.T, chart string, flags ...string) string {
	t.Helper()
	rendered, err := helmTemplate(t, chart, flags...)
	if err != nil {
		t.Fatal(err)
	}
	return rendered
}

func copyOf(t *testing.T, chart string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "chart")
	if err := os.CopyFS(dir, os.DirFS(chart)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func mustRun(t *testing.T, dir, stdin string, args ...string) string {
	t.Helper()
	result := program.Run(t, dir, stdin, args...)
	if result.Status != 0 {
		t.Fatalf("varmigrate %v exited %d:\n%s%s", args, result.Status, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// migrated rewrites a copy of a chart, and checks that a second run has nothing to do.
func migrated(t *testing.T, chart string, flags ...string) string {
	t.Helper()
	dir := copyOf(t, chart)
	report := program.Rewrite(t, dir, append(flags, "-w")...)
	if len(report.Errors) > 0 || len(report.Sites) == 0 {
		t.Fatalf("rewrite %v: %+v", flags, report)
	}
	mustRun(t, dir, "", append([]string{"rewrite", "--check"}, flags...)...)
	return dir
}

func documents(t *testing.T, stream string) (all []any) {
	t.Helper()
	for decoder := yaml.NewDecoder(strings.NewReader(stream)); ; {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatalf("%v in:\n%s", err, stream)
		}
		all = append(all, document)
	}
}

// checkRoutes compares the chart, migrated in both ways, with the chart rendered first and rewritten after.
func checkRoutes(t *testing.T, chart string, valueSets ...[]string) {
	t.Helper()
	escaped := migrated(t, chart)
	delimited := migrated(t, chart, "--delims", delims)
	for _, values := range valueSets {
		original := render(t, chart, values...)
		want := mustRun(t, t.TempDir(), original, "rewrite", "-w", "-")
		if want == original {
			t.Fatalf("with %v the chart has nothing to migrate", values)
		}
		for route, got := range map[string]string{
			"escapes":    render(t, escaped, values...),
			"delimiters": mustRun(t, t.TempDir(), render(t, delimited, values...), "compile", "-", "--delims", delims),
		} {
			if !reflect.DeepEqual(documents(t, got), documents(t, want)) {
				t.Errorf("with %v, the route by %s gives:\n%s\nRendered first, it is:\n%s", values, route, got, want)
			}
		}
	}
}
