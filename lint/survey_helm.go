package lint

import "github.com/varmigrate/varmigrate/internal/workspace"

var helmRules []Rule

type helmSurvey struct{}

func (s *survey) addHelm(*workspace.Workspace) error { return nil }
