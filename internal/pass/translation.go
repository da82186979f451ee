package pass

// A Dialect is a language that can be translated to expr.
type Dialect string

// The dialects. AnsibleConstruct is that of a site that is no expression, such as a set_fact task.
const (
	ArgoWhen         Dialect = "argo-when"
	Fasttemplate     Dialect = "fasttemplate"
	Govaluate        Dialect = "govaluate"
	GovaluateCasbin  Dialect = "govaluate-casbin"
	Jinja            Dialect = "jinja"
	Pongo2           Dialect = "pongo2"
	AnsibleConstruct Dialect = "ansible"
)

// A Translator translates one expression. Its error is a syntax error if the old engine would reject the text,
// and a [*SkipError] if there is no exact translation.
type Translator func(text string, options Options) (Translation, error)

// A Translation is an expression in expr.
type Translation struct {
	Text               string
	Library            string
	Plain              bool
	Needs              []string
	Check              Check
	Reason, Suggestion string
}

// NoLibrary is the library of a translation that runs on stock expr.
const NoLibrary = "none"

// A SkipError says that an expression is valid but has no translation that is sure to keep its behaviour.
type SkipError struct{ Reason, Suggestion string }

func (e *SkipError) Error() string { return e.Reason }
