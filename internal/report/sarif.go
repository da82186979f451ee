package report

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/lint"
)

// These are the few parts of SARIF 2.1.0 that a finding needs.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID          string    `json:"id"`
		Summary     sarifText `json:"shortDescription"`
		Description sarifText `json:"fullDescription"`
		Help        sarifText `json:"help"`
	}
	sarifText struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown,omitempty"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		RuleIndex    int               `json:"ruleIndex"`
		Level        lint.Severity     `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations"`
		Related      []sarifLocation   `json:"relatedLocations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints"`
	}
	sarifLocation struct {
		ID       int        `json:"id,omitempty"`
		Message  *sarifText `json:"message,omitempty"`
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn,omitempty"`
		EndLine     int `json:"endLine,omitempty"`
		EndColumn   int `json:"endColumn,omitempty"`
	}
)

// In a message, SARIF takes brackets for links and braces for placeholders.
var escapeSARIF = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func newSARIFLocation(path string, region sarifRegion) (at sarifLocation) {
	at.Physical.Artifact.URI = (&url.URL{Path: path}).String()
	at.Physical.Region = region
	return at
}

// maxDescription is the most characters that any version of GitHub's documentation allows in a rule's description.
const maxDescription = 1000

// newSARIFRule describes a rule by its summary and the first paragraph of its text, if that fits. The help has all of
// it.
func newSARIFRule(rule lint.Rule) sarifRule {
	first, _, _ := strings.Cut(strings.TrimSpace(rule.Doc), "\n\n")
	description := rule.Summary + ". " + strings.Join(strings.Fields(first), " ")
	if len(description) > maxDescription || strings.HasPrefix(first, "|") {
		description = rule.Summary + "."
	}
	return sarifRule{
		ID:          rule.Name,
		Summary:     sarifText{Text: rule.Summary},
		Description: sarifText{Text: description},
		Help:        sarifText{Text: rule.Doc, Markdown: rule.Doc},
	}
}

// lineHash is what GitHub follows an alert by when lines move. It is made from the excerpt, in which secrets are
// masked, and never from the file: a digest of the real line would let a reader test guesses.
func lineHash(f lint.Finding) string {
	digest := sha256.Sum256([]byte(f.Rule + "\x00" + strings.Join(strings.Fields(f.Source), "")))
	return hex.EncodeToString(digest[:8])
}

// SARIF writes the findings as a log of SARIF 2.1.0.
func SARIF(w io.Writer, findings []lint.Finding, version string) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "varmigrate", Version: version}
	rules := lint.Rules()
	for _, rule := range rules {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, newSARIFRule(rule))
	}
	// Like findings in one file are told apart by their order.
	counts := map[[3]string]int{}
	numbered := func(kind, file, hash string) string {
		key := [3]string{kind, file, hash}
		counts[key]++
		return hash + ":" + strconv.Itoa(counts[key])
	}
	fromTop := repositoryPaths()
	for _, f := range findings {
		result := sarifResult{
			RuleID:    f.Rule,
			RuleIndex: slices.IndexFunc(rules, func(rule lint.Rule) bool { return rule.Name == f.Rule }),
			Level:     f.Severity,
			Message:   sarifText{Text: escapeSARIF.Replace(fullMessage(f))},
			Locations: []sarifLocation{
				newSARIFLocation(fromTop(f.File), sarifRegion{f.Line, f.Column, f.EndLine, f.EndColumn}),
			},
			Fingerprints: map[string]string{
				"varmigrate/v1":           numbered("finding", f.File, f.Fingerprint),
				"primaryLocationLineHash": numbered("line", f.File, lineHash(f)),
			},
		}
		for i, other := range f.Related {
			at := newSARIFLocation(fromTop(other.File), sarifRegion{StartLine: other.Line})
			at.ID = i + 1
			at.Message = &sarifText{Text: escapeSARIF.Replace(other.Message)}
			result.Related = append(result.Related, at)
		}
		run.Results = append(run.Results, result)
	}
	return JSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}
