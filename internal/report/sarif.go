package report

import (
	"io"
	"net/url"
	"path/filepath"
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
		ID      string    `json:"id"`
		Summary sarifText `json:"shortDescription"`
		Help    sarifText `json:"help"`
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
	at.Physical.Artifact.URI, at.Physical.Region = (&url.URL{Path: filepath.ToSlash(path)}).String(), region
	return at
}

// SARIF writes the findings as a log of SARIF 2.1.0.
func SARIF(w io.Writer, findings []lint.Finding, version string) error {
	run, rules := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}, lint.Rules()
	run.Tool.Driver = sarifDriver{Name: "varmigrate", Version: version}
	for _, rule := range rules {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{rule.Name, sarifText{Text: rule.Summary}, sarifText{rule.Doc, rule.Doc}})
	}
	like := map[[2]string]int{}
	for _, f := range findings {
		like[[2]string{f.File, f.Fingerprint}]++
		result := sarifResult{
			RuleID: f.Rule, RuleIndex: slices.IndexFunc(rules, func(rule lint.Rule) bool { return rule.Name == f.Rule }), Level: f.Severity,
			Message:      sarifText{Text: escapeSARIF.Replace(fullMessage(f))},
			Locations:    []sarifLocation{newSARIFLocation(f.File, sarifRegion{f.Line, f.Column, f.EndLine, f.EndColumn})},
			Fingerprints: map[string]string{"varmigrate/v1": f.Fingerprint + ":" + strconv.Itoa(like[[2]string{f.File, f.Fingerprint}])},
		}
		for i, other := range f.Related {
			at := newSARIFLocation(other.File, sarifRegion{StartLine: other.Line})
			at.ID, at.Message = i+1, &sarifText{Text: escapeSARIF.Replace(other.Message)}
			result.Related = append(result.Related, at)
		}
		run.Results = append(run.Results, result)
	}
	return JSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}
