package helm

import (
	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// Check makes sure that the stand-in, with the replacements that lie on its route, is YAML that has the same
// scalars but for those that are meant to change. Values gives the new ones.
func (s *StandIn) Check(replacements []Replacement, values map[*yaml.Node]string) error {
	starts := map[*piece]int{}
	for i, p := range s.pieces {
		starts[p] = s.starts[i]
	}
	var edits []source.Edit
	for _, r := range replacements {
		e := r.edit()
		p := s.Template.pieces[s.Template.pieceAt(e.Start)]
		if start, taken := starts[p]; taken {
			edits = append(edits, source.Edit{Start: e.Start - p.at + start, End: e.End - p.at + start, Text: e.Text})
		}
	}
	wrong := &source.Error{
		Path:    s.Template.File.Path,
		Message: "the edited template would not render the intended YAML",
	}
	text, err := source.Apply(s.yaml.File.Text, edits)
	if err != nil {
		return wrong
	}
	after, err := source.ParseYAML(source.New(wrong.Path, text))
	if err != nil || !alike(s.yaml.Documents, after.Documents, values) {
		return wrong
	}
	return nil
}

func alike(before, after []*yaml.Node, values map[*yaml.Node]string) bool {
	if len(before) != len(after) {
		return false
	}
	for i, old := range before {
		want, changed := values[old]
		if !changed {
			want = old.Value
		}
		if after[i].Value != want || after[i].Kind != old.Kind || !alike(old.Content, after[i].Content, values) {
			return false
		}
	}
	return true
}
