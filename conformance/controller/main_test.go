package controller

import (
	"os"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

func TestMain(m *testing.M) {
	os.Exit(program.Main(m))
}
