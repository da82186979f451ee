package report

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/varmigrate/varmigrate/lint"
)

func codeQualityFingerprints(t *testing.T, findings []lint.Finding) (fingerprints []string) {
	t.Helper()
	var out bytes.Buffer
	if err := CodeQuality(&out, findings); err != nil {
		t.Fatal(err)
	}
	var issues []codeQualityIssue
	if err := json.Unmarshal(out.Bytes(), &issues); err != nil {
		t.Fatal(err)
	}
	for _, issue := range issues {
		fingerprints = append(fingerprints, issue.Fingerprint)
	}
	return fingerprints
}

func TestCodeQualityFingerprintsAreUniqueAndStable(t *testing.T) {
	findings := []lint.Finding{
		{Rule: "syntax", Severity: lint.Note, File: "a.yml", Line: 1, Fingerprint: "same"},
		{Rule: "syntax", Severity: lint.Error, File: "a.yml", Line: 2, Fingerprint: "same"},
		{Rule: "syntax", Severity: lint.Error, File: "a.yml", Line: 3, Fingerprint: "same"},
		{Rule: "syntax", Severity: lint.Error, File: "b.yml", Line: 3, Fingerprint: "same"},
	}
	before := codeQualityFingerprints(t, findings)
	if distinct := slices.Compact(slices.Sorted(slices.Values(before))); len(distinct) != len(findings) {
		t.Errorf("the fingerprints repeat: %v", before)
	}
	for i := range findings {
		findings[i].Line += 10
	}
	if after := codeQualityFingerprints(t, findings[1:]); !slices.Equal(after, before[1:]) {
		t.Errorf("with lines moved and the note left out, %v became %v", before[1:], after)
	}
}
