package plan

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// Each pattern starts with a fixed text, so that a long template is not matched at every byte.
var (
	// argoVariable is an expr tag that reads one of the variables of Argo Workflows.
	argoVariable = lazy.Regexp(`\{\{=([^}]*[^\w.}])?(sprig\.\w|(inputs|outputs|workflow)\.(parameters|artifacts)\b|` +
		`workflow\.(name|namespace|uid|status)\b|(steps|tasks)[.\[][^\s}]*\.outputs\b)`)
	// inArgoManifest is one in a manifest of Argo's that lacks the space which rewrite puts after the sign.
	inArgoManifest = lazy.Regexp(`apiVersion: *["']?argoproj\.io/(?s:.*)\{\{=\S`)
)

// argoWords holds a word of each form of [argoVariable]. They are far cheaper to look for than the pattern.
var argoWords = []string{"sprig.", "inputs.", "outputs", "workflow."}

func hasArgoTag(text string) bool {
	has := func(word string) bool { return strings.Contains(text, word) }
	return slices.ContainsFunc(argoWords, has) && argoVariable().MatchString(text) ||
		has("argoproj.io/") && inArgoManifest().MatchString(text)
}

// exprSignIn returns the offset of the first {{= that compile would act on in a template, or -1.
func exprSignIn(project *ansible.Project, f *varfile.File) int {
	if project.Kind(f) != ansible.TemplateFile {
		return -1
	}
	for _, site := range project.Sites(f) {
		if site.Err != nil {
			return scoped.ExprSignAt(f.Text)
		}
		if !site.HasExpr() {
			continue
		}
		for _, tag := range site.Tags() {
			if tag.Marks.Expr {
				return tag.Start
			}
		}
	}
	return -1
}

func readsScope(project *ansible.Project, f *varfile.File) bool {
	reader := scoped.Reader{IsNamespace: func(string) bool { return false }}
	return slices.ContainsFunc(project.Sites(f), func(site *ansible.Site) bool {
		return site.HasExpr() && slices.ContainsFunc(site.References(reader), scoped.Reference.Qualified)
	})
}

// argoManifests lists the templates whose expr tags are Argo's, unless Ansible turns out to render them.
func argoManifests(project *ansible.Project) []*varfile.File {
	return slices.DeleteFunc(slices.Clone(project.Files()), func(f *varfile.File) bool {
		return exprSignIn(project, f) < 0 || !hasArgoTag(f.Text) || readsScope(project, f)
	})
}

// ForeignTags lists the templates of a stock project that hold a {{= which compile would take for expr.
// Stock Jinja fails on that sign, so it is another tool's, and something that cannot be seen uses the file as it is.
func ForeignTags(project *ansible.Project) []*source.Error {
	holdsSign := func(f *varfile.File) bool { return exprSignIn(project, f) >= 0 }
	if !slices.ContainsFunc(project.Files(), holdsSign) || HoldsScopedSource(project) {
		return nil
	}
	u := newUseFinder(project, Distinct(project))
	u.findUses(raw)
	u.findUses(rendered)
	var errs []*source.Error
	for _, f := range project.Files() {
		switch at := exprSignIn(project, f); {
		case at < 0:
		case u.asJinja[f] == certain && u.asText[f] == 0 || readsScope(project, f):
			return nil // only the templates have been migrated, as in a role with no other expressions
		default:
			const advice = "compile would take this for an expr tag, so the project was not migrated; " +
				"if it is another tool's, list the file under verbatim in .varmigrate.yaml"
			errs = append(errs, f.File.ErrorAt(at, advice))
		}
	}
	return errs
}

// MayBeMeantAsExpr reports whether a template that is only text reads as scoped source, and nothing says that it is
// not.
func (v Verbatim) MayBeMeantAsExpr(project *ansible.Project, f *varfile.File) bool {
	if v[f] != OnlyText || project.Kind(f) != ansible.TemplateFile || scoped.ExprSignAt(f.Text) < 0 {
		return false
	}
	listed := slices.ContainsFunc(project.Settings.Verbatim, func(path string) bool {
		return ansible.Inside(f.Abs, project.Loader.Real(path))
	})
	template, err := project.WholeTemplate(f.Text)
	return !listed && err == nil && !hasArgoTag(f.Text) &&
		slices.ContainsFunc(jinja.Tags(template), func(tag jinja.Tag) bool { return tag.Marks.Expr })
}
