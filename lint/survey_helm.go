package lint

import (
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

var helmRules = []Rule{delimiterClash}

type helmSurvey struct {
	templates []*varfile.File
}

func (s *survey) addHelm(found *workspace.Workspace) {
	for _, in := range found.Inputs {
		if in.Chart != "" && in.File.Err == nil {
			s.helm.templates = append(s.helm.templates, in.File)
		}
	}
}

// addChartTemplate adds each text of a template's workflows as it is in the first stand-in that has it, which is the
// fullest.
func (s *survey) addChartTemplate(in *workspace.Input) {
	if err := in.Template.Unreadable; err != nil {
		s.notes = append(
			s.notes,
			"Argo's rules did not run on a template whose YAML cannot be made out before it is rendered: "+err.Error(),
		)
	}
	for _, uses := range in.Template.Uses() {
		for _, use := range uses {
			if use.In == uses[0].In && !use.Adrift() {
				s.addWorkflowSite(use.Site, text{file: in.File, standIn: use.In, frozen: true})
			}
		}
	}
}

// awaitsRendering reports whether Helm or compile still has to write a part of the text.
func (w *workflowSite) awaitsRendering() bool {
	return w.standIn != nil && (argo.IsUnknown(w.value) || w.standIn.Varies(w.scalar) || helm.MayHoldDelimited(w.value))
}
