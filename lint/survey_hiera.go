package lint

import "github.com/varmigrate/varmigrate/internal/workspace"

var hieraRules []Rule

type hieraSurvey struct{}

func (s *survey) addHiera(*workspace.Workspace) error { return nil }
