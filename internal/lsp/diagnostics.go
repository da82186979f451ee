package lsp

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lsp/analysis"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
	"github.com/varmigrate/varmigrate/lint"
	"github.com/varmigrate/varmigrate/rewrite"
)

const diagnosticSource = "varmigrate"

var severities = map[lint.Severity]int{
	lint.Error:   severityError,
	lint.Warning: severityWarning,
	lint.Note:    severityInformation,
}

// diagnostics gives each document its findings, and the errors that kept it from being checked.
func (s *server) diagnostics(v *view, report *analysis.Report) map[*document][]diagnostic {
	l := v.locator()
	all := map[*document][]diagnostic{}
	for _, d := range v.documents {
		if !v.analysed(d) {
			all[d] = []diagnostic{notChecked(d, "it is also open, with another text, as "+v.documentAt(d.real).path)}
			continue
		}
		for _, finding := range report.Findings[d.path] {
			all[d] = append(all[d], s.diagnosticOf(l, d, finding))
		}
	}
	for _, fault := range report.Errors {
		path := vfs.Disk().Real(fault.File)
		for _, d := range v.documents {
			switch {
			case path == d.real:
				all[d] = appendFault(all[d], faultDiagnostic(d, fault))
			case governs(path, d):
				all[d] = append(all[d], notChecked(d, fault.Error()))
			}
		}
	}
	return all
}

// governs reports whether a real path is that of settings which apply to a document.
func governs(path string, d *document) bool {
	return filepath.Base(path) == ".varmigrate.yaml" && ansible.Inside(d.real, filepath.Dir(path))
}

// appendFault leaves out an error that the rule syntax has reported too.
func appendFault(diagnostics []diagnostic, fault diagnostic) []diagnostic {
	reported := func(other diagnostic) bool {
		return other.Code == "syntax" && other.Range.Start.Line == fault.Range.Start.Line
	}
	if slices.ContainsFunc(diagnostics, reported) {
		return diagnostics
	}
	return append(diagnostics, fault)
}

func findingRange(d *document, finding analysis.Finding) textRange {
	lines := d.lines()
	start := lines.offsetOfColumn(finding.Line, finding.Column)
	return lines.rangeOf(start, lines.offsetOfColumn(finding.EndLine, finding.EndColumn))
}

func (s *server) diagnosticOf(l *locator, d *document, finding analysis.Finding) diagnostic {
	result := diagnostic{
		Range:    findingRange(d, finding),
		Severity: severities[finding.Severity],
		Code:     finding.Rule,
		Source:   diagnosticSource,
		Message:  finding.Message,
	}
	for _, related := range finding.Related {
		if !s.client.TextDocument.PublishDiagnostics.RelatedInformation {
			result.Message += fmt.Sprintf("\n%s:%d: %s", related.File, related.Line, related.Message)
			continue
		}
		line := position{Line: max(related.Line-1, 0)}
		result.RelatedInformation = append(result.RelatedInformation, relatedInformation{
			Location: location{URI: l.uri(vfs.Disk().Real(related.File)), Range: textRange{Start: line, End: line}},
			Message:  related.Message,
		})
	}
	if finding.Advice != "" {
		result.Message += "\nfix: " + finding.Advice
	}
	return result
}

func faultDiagnostic(d *document, fault rewrite.FileError) diagnostic {
	return diagnostic{
		Range:    d.lines().restOfLine(fault.Line, fault.Column),
		Severity: severityError,
		Source:   diagnosticSource,
		Message:  fault.Message,
	}
}

// notChecked stands on a document's first line, so that having no findings is not taken for being clean.
func notChecked(d *document, why string) diagnostic {
	return faultDiagnostic(d, rewrite.FileError{Message: "this file is not checked: " + why})
}

// failureDiagnostic is for an error that stopped all the rules.
func failureDiagnostic(d *document, err error) diagnostic {
	if placed, ok := errors.AsType[*source.Error](err); ok && vfs.Disk().Real(placed.Path) == d.real {
		return faultDiagnostic(d, rewrite.FileError{Line: placed.Line, Column: placed.Column, Message: placed.Message})
	}
	return notChecked(d, responseError(err).Message)
}
