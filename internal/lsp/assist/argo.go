package assist

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/parse/expr"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

// An argoSite is a site with the way back to its file.
type argoSite struct {
	argo.Site
	locate func(ast.Span) ast.Span
	// show gives a part of the site's text as its author knows it.
	show func(string) string
}

// sitesOfManifest reads a file anew, since the manifests of a snapshot are shared and linking changes them.
func sitesOfManifest(f *varfile.File) []argoSite {
	parsed, err := f.YAML()
	if err != nil {
		return nil
	}
	found := argo.EventBindingSites(parsed)
	if manifest, _ := argo.Recognise(parsed); manifest != nil { // a fault has a finding
		argo.Link([]*argo.Manifest{manifest})
		found = append(found, manifest.Sites()...)
	}
	var sites []argoSite
	for _, site := range found {
		locate := func(span ast.Span) ast.Span { return spanInFile(f, site.Scalar, span) }
		sites = append(sites, argoSite{site, locate, func(text string) string { return text }})
	}
	return sites
}

func sitesOfChart(f *varfile.File) []argoSite {
	template, err := helm.Parse(f.File)
	if err != nil {
		return nil
	}
	workspace.Link([]*workspace.Input{{Template: template}})
	var sites []argoSite
	for _, uses := range template.Uses() {
		for _, use := range uses {
			if !use.PlaceUnknown() {
				locate := func(span ast.Span) ast.Span { return use.In.Source(use.Scalar, span) }
				sites = append(sites, argoSite{use.Site, locate, template.Show})
			}
		}
	}
	return sites
}

func argoSiteAt(sites []argoSite, offset int) *argoSite {
	for i, site := range sites {
		isRead := site.Field != argo.EmbeddedSpec && (site.Field != argo.Unfilled || site.Use != argo.InTag)
		if isRead && covers(site.locate(ast.Span{End: len(site.Scalar.Value)}), offset) {
			return &sites[i]
		}
	}
	return nil
}

func hoverInArgo(in *workspace.Input, offset int) *Hover {
	var site *argoSite
	switch {
	case in.Template != nil:
		site = argoSiteAt(sitesOfChart(in.File), offset)
	case in.Chart == "" && argo.Mentioned(in.File.Text):
		site = argoSiteAt(sitesOfManifest(in.File), offset)
	}
	if site == nil {
		return nil
	}
	text := site.Scalar.Value
	template, _ := legacy.ParseTemplate(text) // an unclosed tag is text
	tags := ast.All[*ast.Tag](template)
	at := slices.IndexFunc(tags, func(tag *ast.Tag) bool { return covers(site.locate(tag.Span), offset) })
	var remark string
	if len(tags) > 0 {
		remark = "\n\nArgo pastes each tag's value in as text first, so a value with operators in it can change this."
	}
	switch {
	case at >= 0 && argo.IsExpression(tags[at]):
		inside := ast.Span{Start: tags[at].Start + len("{{="), End: tags[at].End - len("}}")}
		if root, err := expr.ParseIn(text, inside); err == nil {
			return hoverOver(site.locate(tags[at].Span), site.grouping("expr", root))
		}
	case site.Field.IsCondition():
		if root, err := legacy.ParseCondition(text); err == nil {
			return hoverOver(site.locate(root.Range()), site.grouping("govaluate", root)+remark)
		}
	case site.Use != argo.InTag:
		if root, err := expr.Parse(withTagsAsNames(text, tags)); err == nil {
			return hoverOver(site.locate(root.Range()), site.grouping("expr", root)+remark)
		}
	case at >= 0 && argo.LooksOwn(tags[at]):
		name := code(site.show(strings.TrimSpace(tags[at].Body)))
		return hoverOver(site.locate(tags[at].Span), "A simple tag: Argo takes all of "+name+" for one name, and "+
			"pastes its value in as text. Only a tag that starts with `{{=` has operators.")
	}
	return nil
}

func (s *argoSite) grouping(language string, root ast.Node) string {
	text := s.Scalar.Value
	return wordGrouping(language, s.show(root.Range().In(text)), s.show(bracketed(text, root)))
}

// withTagsAsNames puts a name of the same length in the place of each tag.
func withTagsAsNames(text string, tags []*ast.Tag) string {
	named := []byte(text)
	for _, tag := range tags {
		copy(named[tag.Start:], strings.Repeat("_", tag.End-tag.Start))
	}
	return string(named)
}

// completeInArgo completes a dotted name in a tag, which need not be closed yet.
func completeInArgo(path, text string, offset int) *Completion {
	line := lineAt(text, offset)
	opener := strings.LastIndex(text[line.Start:offset], "{{")
	if opener < 0 || !argo.Mentioned(text) {
		return nil
	}
	opener += line.Start
	body, isExpr := strings.CutPrefix(text[opener+len("{{"):offset], "=")
	inName := func(r rune) bool { return isNameLetter(r) || r == '.' || r == '-' && !isExpr }
	before := strings.TrimRightFunc(body, inName)
	if strings.Contains(body, "}}") || isExpr && !expectsOperand(before) || !isExpr && strings.TrimSpace(before) != "" {
		return nil
	}
	site := siteOfOpenTag(path, text, opener, line.End)
	if site == nil {
		return nil
	}
	typed := body[len(before):]
	completion := &Completion{Start: offset - len(typed), End: wordAt(text, offset).End}
	for _, name := range site.Scope.Names() {
		// expr would read a hyphen as a minus.
		variable, _ := site.Scope.Lookup(name)
		isWritable := !isExpr || !strings.Contains(name, "-") && !variable.Inexpressible && variable.Path == name
		if isWritable && strings.HasPrefix(name, typed) {
			completion.Items = append(completion.Items, Item{Name: name, Detail: "Argo variable"})
		}
	}
	return completion
}

// siteOfOpenTag finds the site of a tag, after it has closed the tag and its quotes if they need that.
func siteOfOpenTag(path, text string, opener, lineEnd int) *argoSite {
	texts := []string{text}
	for _, quote := range []string{"", `"`, "'", `"]`, `"}`, `"}]`} {
		texts = append(texts, text[:opener]+"{{x}}"+quote+text[lineEnd:])
	}
	for _, closed := range texts {
		if site := argoSiteAt(sitesOfManifest(varfile.NewFile(source.New(path, closed), path)), opener); site != nil {
			return site
		}
	}
	return nil
}
