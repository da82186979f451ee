package argo

import (
	"regexp"
	"strings"
)

var (
	// A tag ends at the first closing pair, whatever it holds.
	tagPattern = regexp.MustCompile(`(?s)\{\{(.*?)\}\}`)
	argoName   = regexp.MustCompile(
		`^((inputs|outputs|steps|tasks|workflow|cronworkflow|pod|node|lastRetry|resourcesDuration|item)\.\S|(item|retries|status|duration|exitCode)$)`,
	)
)

// simpleTags returns the names in the tags that are not expressions, Argo's apart from other tools'.
func simpleTags(text string) (argo, foreign []string) {
	for _, match := range tagPattern.FindAllStringSubmatch(text, -1) {
		switch name := strings.TrimSpace(match[1]); {
		case isExprTag(match[0]):
		case argoName.MatchString(name):
			argo = append(argo, name)
		default:
			foreign = append(foreign, name)
		}
	}
	return argo, foreign
}

func isExprTag(tag string) bool {
	return strings.HasPrefix(tag, "{{=")
}

func isOneExprTag(text string) bool {
	text = strings.TrimSpace(text)
	return isExprTag(text) && tagPattern.FindString(text) == text
}
