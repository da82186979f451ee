package nearest

import "testing"

func TestName(t *testing.T) {
	known := []string{"exclude", "argo-version", "argo-tags", "argo-when", "x"}
	for typed, want := range map[string]string{
		"exclude": "exclude", "excludes": "exclude", "exlcude": "exclude", "ARGO_VERSION": "argo-version",
		"argoVersion": "argo-version", "argo-tag": "argo-tags", "argo-wehn": "argo-when",
		"colour": "", "y": "", "": "",
	} {
		if got, ok := Name(typed, known); got != want || ok != (want != "") {
			t.Errorf("Name(%q) = %q, %v; want %q", typed, got, ok, want)
		}
	}
}
