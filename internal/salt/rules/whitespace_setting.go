package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/salt"
	"github.com/varmigrate/varmigrate/internal/salt/whitespace"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var whitespaceSetting = &check.Rule{
	Name:     "whitespace-setting",
	Severity: check.Warning,
	Summary:  "A Salt template that `trim_blocks` or `lstrip_blocks` can break",
	Doc: check.Doc(`
A formula cannot choose its master's Jinja settings. The rule walks every path through a file under all four, and gives one finding for
the file: a warning if lines may be glued or shifted, or a value may change, and otherwise a note. The fix makes all four give the same
text; [Salt](salt.md) shows its three forms.

It also reports a ´#jinja2:´ header, of Salt's or Ansible's, that is malformed, misplaced or in the other's form. A quoted
´"true"´ in Ansible's, which fails from ansible-core 2.19, is fixed. A quoted ´"false"´ is not, since it used to count as true.`),
	Example: `-- nginx/init.sls --
nginx:
  pkg.installed:
    - name: nginx
    {%- if pillar.get('refresh') %}
    - refresh: true
    {%- endif %}
`,
	Harm: check.Doc(`
On a master with ´trim_blocks´, a minion whose pillar sets ´refresh´ gets the line ´- name: nginx    - refresh: true´. That is no YAML, so
the state fails to render there, while it works on a master with the default settings.`),
	Run: check.All(check.On(checkState), check.On(checkAnsibleHeaders)),
}

func checkState(p *check.Pass, t stateTemplate) {
	onlyIncluded := !t.TopLevel && len(t.Importers) > 0
	checkHeader(p, t.File, t.Header, t.HasHeader, onlyIncluded, whitespace.SaltHeaderFor(whitespace.Default))
	if t.Tree != nil {
		checkWhitespace(p, t.Template, t.masterOption)
	}
}

// ansibleTemplates is what the rule needs of an Ansible project, whose headers are easily confused with Salt's.
type ansibleTemplates interface {
	TemplateFiles() []*varfile.File
	OnlyIncluded(f *varfile.File) bool
	ValuesWithHeaders() []check.Snippet
}

func checkAnsibleHeaders(p *check.Pass, project ansibleTemplates) {
	const example = "#jinja2: trim_blocks: True, lstrip_blocks: False"
	for _, f := range project.TemplateFiles() {
		if strings.Contains(f.Text[:min(len(f.Text), headerReach)], "inja2") {
			header, found := whitespace.AnsibleHeader(f.Text)
			checkHeader(p, f, header, found, project.OnlyIncluded(f), example)
		}
	}
	for _, value := range project.ValuesWithHeaders() {
		if header, found := whitespace.AnsibleHeader(value.Value); found && header.Err != nil {
			p.Report(check.Diagnostic{
				Place:   value.At(ast.Span{Start: header.Start, End: header.End}),
				Message: "this header sets nothing: " + header.Err.Error(),
				Advice:  "write it as `" + example + "`",
				Fix:     unquoteTrue(value, header),
			})
		}
	}
}

// headerReach is how many bytes at the start of a file are searched for a header.
const headerReach = 1000

func checkHeader(p *check.Pass, f *varfile.File, header whitespace.Header, found, onlyIncluded bool, example string) {
	d := check.Diagnostic{Place: check.Between(f, header.Start, header.End, header.In(f.Text))}
	switch {
	case !found:
		return
	case header.Err != nil:
		d.Message = "this header sets nothing: " + header.Err.Error()
		d.Advice = "write it as `" + example + "`"
		if !onlyIncluded && !strings.Contains(example, "{") {
			d.Fix = unquoteTrue(check.Snippet{File: f, Value: f.Text}, header)
		}
	case onlyIncluded:
		d.Message = "this header is plain text: a file that is included or imported follows " +
			"the header of the one that is rendered"
		d.Advice = "move it there"
	default:
		return
	}
	p.Report(d)
}

// headersOf lists those that a template may be rendered under. The zero header stands for none.
func headersOf(t *salt.Template, seen map[*salt.Template]bool) (headers []whitespace.Header) {
	if seen[t] {
		return nil
	}
	seen[t] = true
	if t.TopLevel || len(t.Importers) == 0 {
		headers = append(headers, t.Header)
	}
	for _, importer := range t.Importers {
		headers = append(headers, headersOf(importer, seen)...)
	}
	return headers
}

func checkWhitespace(p *check.Pass, t *salt.Template, masterOption func() []check.Related) {
	settings := p.SettingsOf(t.File)
	written := whitespace.Setting(max(0, slices.Index(whitespace.Names, cmp.Or(p.Whitespace, settings.Whitespace))))
	var others, intentions []whitespace.Setting
	for _, header := range headersOf(t, map[*salt.Template]bool{}) {
		others = append(others, header.Allows()...)
		intentions = append(intentions, written&^header.Pinned|header.On)
	}
	others = slices.Compact(slices.Sorted(slices.Values(others)))
	intentions = slices.Compact(slices.Sorted(slices.Values(intentions)))
	if len(intentions) == 0 { // files that only import each other
		return
	}
	intended := intentions[0]
	first, depends := whitespace.FirstSite(t.Text, t.Tree, intended, others)
	if !depends {
		return
	}
	whole := check.Snippet{File: t.File, Value: t.Text}
	d := check.Diagnostic{
		Place:   whole.At(first),
		Minor:   true,
		Message: "the master's Jinja settings change only blank lines and blanks that mean nothing here",
	}
	for i, harm := range whitespace.Harms(t.Text, t.Tree, intended, others, t.IsYAML, t.Prints) {
		if i == 0 {
			d.Place = whole.At(harm.Tag)
			d.Message = describeHarm(harm)
			d.Minor = false
		} else {
			d.Related = append(d.Related, whole.At(harm.Tag).Labeled(describeHarm(harm)))
		}
	}
	// The finding is the file's, so a baseline must know it wherever its first place is.
	d.Subject = fmt.Sprint(d.Minor)
	form := cmp.Or(p.WhitespaceFix, settings.WhitespaceFix)
	var edits []source.Edit
	switch {
	case cmp.Or(p.Whitespace, settings.Whitespace) == "" && masterOption() != nil:
		d.Advice = "say with --whitespace which setting the files are written for, " +
			"since the fix keeps the text of that one"
		d.Related = append(d.Related, masterOption()...)
	case len(intentions) > 1:
		d.Advice = "give the files that import it the same header"
	case form == "header" && t.TopLevel && !t.HasHeader && len(t.Importers) == 0:
		d.Advice = "pin the settings with a header"
		edits = []source.Edit{whitespace.AddSaltHeader(t.Text, intended)}
	case form == "old-jinja":
		d.Advice = "put {{ '' }} between each such tag and the whitespace beside it"
		edits = whitespace.Fix(t.Text, t.Tree, intended, true)
	default:
		d.Advice = "mark the tags with +, which needs Jinja 3.0; --whitespace-fix offers old-jinja and header"
		edits = whitespace.Fix(t.Text, t.Tree, intended, false)
	}
	d.Fix = whole.Edit(edits...)
	if d.Fix != nil {
		d.Fix.Alone = true
	}
	p.Report(d)
}

func describeHarm(harm whitespace.Harm) string {
	line := "`" + strings.ReplaceAll(harm.Line, "\t", " ") + "`"
	var what string
	switch harm.Kind {
	case whitespace.Glued:
		what = "two lines may be glued into " + line
	case whitespace.Split:
		what = "a line may be broken before " + line
	case whitespace.InValue:
		what = "the whitespace in a value may change at " + line
	case whitespace.Captured:
		what = "the text that is captured may change at " + line
	case whitespace.Shifted:
		indent := len(harm.Line) - len(strings.TrimLeft(harm.Line, " \t"))
		what = fmt.Sprintf("a line may shift to column %d: `%s`", indent+1, strings.TrimSpace(harm.Line))
	}
	return fmt.Sprintf("with %s, %s", harm.Setting, what)
}
