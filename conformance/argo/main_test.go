package argo

import (
	"os"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

const casesDir = program.Root + "/testdata/cases"

func TestMain(m *testing.M) {
	os.Exit(program.Main(m))
}

func percent(part, whole int) float64 {
	return 100 * float64(part) / float64(max(whole, 1))
}
