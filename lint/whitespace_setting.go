package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/salt"
	"github.com/varmigrate/varmigrate/internal/salt/whitespace"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var whitespaceSetting = Rule{
	Name:     "whitespace-setting",
	Severity: Warning,
	Summary:  "A Salt template that `trim_blocks` or `lstrip_blocks` can break",
	Doc: doc(`
A formula cannot choose its master's Jinja settings. The rule walks every path through a file under all four, and gives one finding for
the file: a warning if lines may be glued or shifted, or a value may change, and otherwise a note. The fix makes all four give the same
text; [Salt](salt.md) shows its three forms.

It also reports a ´#jinja2:´ header, of Salt's or Ansible's, that is malformed, misplaced or in the other's form.`),
	Example: `-- nginx/init.sls --
nginx:
  pkg.installed:
    - name: nginx
    {%- if pillar.get('refresh') %}
    - refresh: true
    {%- endif %}
`,
	run: func(p *pass) {
		masterOption := sync.OnceValue(func() []related { return p.findMasterOption(p.saltPaths(p.survey.found)) })
		for _, t := range p.salt {
			checkHeader(
				p,
				t.File,
				t.Header,
				t.HasHeader,
				!t.TopLevel && len(t.Importers) > 0,
				whitespace.SaltHeaderFor(whitespace.Default),
			)
			if t.Tree != nil {
				checkWhitespace(p, t, masterOption)
			}
		}
		for _, project := range p.projects {
			for _, f := range project.files {
				if project.Kind(f) == ansible.TemplateFile &&
					strings.Contains(f.Text[:min(len(f.Text), headerReach)], "inja2") {
					header, found := whitespace.AnsibleHeader(f.Text)
					checkHeader(p, f, header, found, project.OnlyIncluded(f), "#jinja2: trim_blocks: True, lstrip_blocks: False")
				}
			}
		}
	},
}

// headerReach is how many bytes at the start of a file are searched for a header.
const headerReach = 1000

func checkHeader(p *pass, f *varfile.File, header whitespace.Header, found, onlyIncluded bool, example string) {
	d := diagnostic{place: between(f, header.Start, header.End, header.In(f.Text))}
	switch {
	case !found:
		return
	case header.Err != nil:
		d.message = "this header sets nothing: " + header.Err.Error()
		d.advice = "write it as `" + example + "`"
	case onlyIncluded:
		d.message = "this header is plain text: a file that is included or imported follows the header of the one that is rendered"
		d.advice = "move it there"
	default:
		return
	}
	p.report(d)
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

func checkWhitespace(p *pass, t *salt.Template, masterOption func() []related) {
	settings := p.settingsOf(t.File)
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
	whole := text{file: t.File, value: t.Text}
	d := diagnostic{
		place:   whole.at(first),
		minor:   true,
		message: "the master's Jinja settings change only blank lines and blanks that mean nothing here",
	}
	for i, harm := range whitespace.Harms(t.Text, t.Tree, intended, others, t.IsYAML, t.Prints) {
		if i == 0 {
			d.place = whole.at(harm.Tag)
			d.message = describeHarm(harm)
			d.minor = false
		} else {
			d.related = append(d.related, related{whole.at(harm.Tag), describeHarm(harm)})
		}
	}
	// The finding is the file's, so a baseline must know it wherever its first place is.
	d.subject = fmt.Sprint(d.minor)
	form := cmp.Or(p.WhitespaceFix, settings.WhitespaceFix)
	var edits []source.Edit
	switch {
	case cmp.Or(p.Whitespace, settings.Whitespace) == "" && masterOption() != nil:
		d.advice = "say with --whitespace which setting the files are written for, since the fix keeps the text of that one"
		d.related = append(d.related, masterOption()...)
	case len(intentions) > 1:
		d.advice = "give the files that import it the same header"
	case form == "header" && t.TopLevel && !t.HasHeader && len(t.Importers) == 0:
		d.advice = "pin the settings with a header"
		edits = []source.Edit{whitespace.AddSaltHeader(t.Text, intended)}
	case form == "old-jinja":
		d.advice = "put {{ '' }} between each such tag and the whitespace beside it"
		edits = whitespace.Fix(t.Text, t.Tree, intended, true)
	default:
		d.advice = "mark the tags with +, which needs Jinja 3.0; --whitespace-fix offers old-jinja and header"
		edits = whitespace.Fix(t.Text, t.Tree, intended, false)
	}
	d.fix = whole.edit(edits...)
	if d.fix != nil {
		d.fix.alone = true
	}
	p.report(d)
}

func describeHarm(harm whitespace.Harm) string {
	line := "`" + strings.ReplaceAll(harm.Line, "\t", " ") + "`"
	what := map[whitespace.Kind]string{
		whitespace.Glued: "two lines may be glued into " + line, whitespace.Split: "a line may be broken before " + line,
		whitespace.InValue: "the whitespace in a value may change at " + line, whitespace.Captured: "the text that is captured may change at " + line,
		whitespace.Shifted: fmt.Sprintf("a line may shift to column %d: `%s`", indentOf(harm.Line)+1, strings.TrimSpace(harm.Line)),
	}[harm.Kind]
	return fmt.Sprintf("with %s, %s", harm.Setting, what)
}
