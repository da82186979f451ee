package passes

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/pass"
)

func TestTheExecutedCheckCancelsAWrongTranslation(t *testing.T) {
	for _, test := range []struct {
		field        argo.Field
		text         string
		right, wrong string
	}{
		{argo.StepCondition, "{{workflow.name}} == heads", "trim(workflow.name)", "workflow.name"},
		{argo.StepCondition, "{{workflow.name}} > 10", ">", ">="},
		{argo.StepCondition, "{{workflow.name}} == 1", "sprig.float64", "asFloat"},
		{argo.StepCondition, "{{workflow.name}} == true", "'true'", "true"},
		{argo.StepCondition, "{{workflow.name}} == a && {{workflow.uid}} == b && '{{node.name}}' != 'c'", "'c'", "'C'"},
		{argo.Text, "{{steps.flip-coin.outputs.result}}", "['flip-coin']", ".flip-coin"},
		{argo.Text, "{{workflow.creationTimestamp}}", ".RFC3339", ""},
	} {
		site := argo.Site{Scalar: &yaml.Node{Value: test.text}, Field: test.field, Scope: argo.Anywhere()}
		releases, _ := argo.ParseReleases("")
		honest := newRewriter(pass.Options{}, releases).Propose([]argo.Site{site})[0].Site(test.text, false)
		if honest.Check != pass.Executed {
			t.Errorf("%s is not rewritten: %s", test.text, honest.Reason)
		}
		r := newRewriter(pass.Options{}, releases)
		r.tamper = func(text string) string { return strings.ReplaceAll(text, test.right, test.wrong) }
		spoilt := r.Propose([]argo.Site{site})[0].Site(test.text, false)
		if spoilt.Status != pass.Skipped || !strings.Contains(spoilt.Reason, "the original gives") {
			t.Errorf("%s with %s for %s: %+v", test.text, test.wrong, test.right, spoilt)
		}
	}
}
