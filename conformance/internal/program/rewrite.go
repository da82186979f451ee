package program

import (
	"encoding/json"
	"testing"
)

// Report is the output of `rewrite --format json`.
type Report struct {
	Sites  []Site      `json:"sites"`
	Errors []FileError `json:"errors"`
}

// Site is one expression that the program found.
type Site struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Status string `json:"status"`
	Before string `json:"before"`
	Reason string `json:"reason"`
}

// FileError names a file that the program could not read.
type FileError struct {
	File    string `json:"file"`
	Message string `json:"message"`
}

// Status is the exit status that goes with the report: 2 if a file could not be read, else 0.
func (r Report) Status() int {
	if len(r.Errors) > 0 {
		return 2
	}
	return 0
}

// Rewrite runs `rewrite` with the flags on all of dir. The exit status must match the report.
func Rewrite(t testing.TB, dir string, flags ...string) Report {
	t.Helper()
	result := Run(t, dir, "", append([]string{"rewrite", "--format", "json", "."}, flags...)...)
	var report Report
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("rewrite %v exited %d without a report: %v\n%s", flags, result.Status, err, result.Stderr)
	}
	if result.Status != report.Status() {
		t.Errorf("rewrite %v exited %d, want %d:\n%s", flags, result.Status, report.Status(), result.Stderr)
	}
	return report
}
