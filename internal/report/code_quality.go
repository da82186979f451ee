package report

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/varmigrate/varmigrate/lint"
)

// A codeQualityIssue has the fields of Code Climate's format that GitLab reads.
type codeQualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

var codeQualitySeverities = map[lint.Severity]string{lint.Note: "info", lint.Warning: "minor", lint.Error: "major"}

// CodeQuality writes the findings as a Code Quality report of GitLab's.
func CodeQuality(w io.Writer, findings []lint.Finding) error {
	issues := []codeQualityIssue{}
	fromTop := repositoryPaths()
	counts := map[string]int{}
	for _, f := range findings {
		issue := codeQualityIssue{
			Description: describeIssue(f, fromTop),
			CheckName:   f.Rule,
			Severity:    codeQualitySeverities[f.Severity],
		}
		issue.Location.Path = path.Clean(fromTop(f.File))
		issue.Location.Lines.Begin = max(f.Line, 1)

		// GitLab shows issues with one fingerprint as one, so like findings in a file are numbered. Notes are
		// numbered apart, so that leaving them out changes no other fingerprint.
		kind := fmt.Sprintf("%q %s %s %t", issue.Location.Path, f.Rule, f.Fingerprint, f.Severity == lint.Note)
		counts[kind]++
		digest := sha256.Sum256(fmt.Appendf(nil, "%s %d", kind, counts[kind]))
		issue.Fingerprint = hex.EncodeToString(digest[:16])
		issues = append(issues, issue)
	}
	return JSON(w, issues)
}

// describeIssue puts all of a finding on one line, since the format has no other place for advice or related places.
func describeIssue(f lint.Finding, fromTop func(string) string) string {
	sentences := []string{f.Message}
	for _, other := range f.Related {
		sentences = append(sentences, fmt.Sprintf("%s:%d: %s", fromTop(other.File), other.Line, other.Message))
	}
	if f.Advice != "" {
		sentences = append(sentences, "Fix: "+f.Advice)
	}
	return oneLine(strings.Join(sentences, ". "))
}
