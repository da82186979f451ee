package digest

import (
	"cmp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

var (
	argoTag = lazy.Regexp(`\{\{(=|\s*(inputs|outputs|steps|tasks|workflow|cronworkflow|item|pod|node|retries|` +
		`lastRetry|status|exitCode|duration|resourcesDuration)\b)`)
	helmName = lazy.Regexp(`\$?\.[A-Z][\w.]*`)
	helmNote = lazy.Regexp(`(?s)(\{\{-? ?)/\*.*?\*/( ?-?\}\})`)
)

// WithoutArgoTags is a [YAML.Blank] for Argo's tags and conditions. Braces that are not Argo's stay.
func WithoutArgoTags(key, text string) string {
	wholeWithTag := key == "when" || key == "parameter"
	if key == "expression" || key == "fromExpression" || wholeWithTag && argoTag().MatchString(text) {
		return "{{}}"
	}
	var out strings.Builder
	for {
		at := argoTag().FindStringIndex(text)
		if at == nil {
			return out.String() + text
		}
		end := tagEnd(text, at[0])
		if end < 0 {
			return out.String() + text
		}
		out.WriteString(text[:at[0]] + "{{}}")
		text = text[end:]
	}
}

func asMigrated(parent, key string) string {
	if parent == "valueFrom" && (key == "parameter" || key == "expression") {
		return "expression"
	}
	return ""
}

// tagEnd returns the offset after the brace that closes the one at start, or -1.
func tagEnd(text string, start int) int {
	depth := 0
	for i := start; i < len(text); i++ {
		switch text[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// Manifest splits a file of Argo's into its documents and their templates. The values in compared are left out.
func Manifest(parsed *source.YAML, compared map[*yaml.Node]bool) (pieces []store.Piece) {
	values := YAML{
		Blank:  WithoutArgoTags,
		Rename: asMigrated,
		Omit:   func(_ string, value *yaml.Node) bool { return compared[source.Resolve(value)] },
	}
	add := func(digests store.Digests, mapping *yaml.Node, except string) {
		for key, value := range source.Pairs(mapping) {
			if key.Value != except {
				digests[key.Value] = values.Of(key.Value, value)
			}
		}
	}
	for _, root := range parsed.Documents {
		name := cmp.Or(source.Get(root, "metadata", "name"), source.Get(root, "metadata", "generateName"))
		document := store.Piece{Label: label(source.Text(source.Get(root, "kind")), name), Digests: store.Digests{}}
		templates := source.Items(source.Get(root, "spec", "templates"))
		if len(templates) == 0 {
			document.Digests[store.ContentKey] = values.Of("", root)
		} else {
			add(document.Digests, root, "spec")
			add(document.Digests, source.Get(root, "spec"), "templates")
		}
		pieces = append(pieces, document)
		for _, template := range templates {
			piece := store.Piece{Label: label("template", source.Get(template, "name")) + " of " + document.Label}
			piece.Digests = store.Digests{}
			add(piece.Digests, template, "")
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// ChartTemplate returns the digest of a template of Helm's. On the lines that hold an expression of Argo's, which a
// migration escapes anew, only the text around the tags and the names that Helm reads count.
func ChartTemplate(text string, holdsExpression map[int]bool) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		first := strings.Index(line, "{{")
		last := strings.LastIndex(line, "}}")
		if !holdsExpression[i+1] || first < 0 || last < first {
			continue
		}
		around := line[:first] + line[last:]
		if key, _, ok := strings.Cut(line[:first], "when:"); ok {
			around = key + "when:"
		}
		around = strings.NewReplacer(`"`, "", "'", "").Replace(around)
		lines[i] = around + strings.Join(helmName().FindAllString(line, -1), " ")
	}
	// The escapes do not count, but Helm fails on a tag that has none.
	if clashes := len(helm.Clashes(text)); clashes > 0 {
		lines = append(lines, strconv.Itoa(clashes))
	}
	return Text(helmNote().ReplaceAllString(strings.Join(lines, "\n"), "$1$2"))
}
