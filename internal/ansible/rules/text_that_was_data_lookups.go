package rules

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// lookupOf returns the plugin that a call of lookup names, and its further arguments.
func lookupOf(n ast.Node) (plugin string, args []ast.Node) {
	name, args := tree.Called(n)
	if name != "lookup" || len(args) < 2 {
		return "", nil
	}
	plugin, _ = tree.Text(args[0])
	return jinjanames.Short(plugin), args[1:]
}

// checkLookupOfData finds a lookup of a template that prints JSON.
func checkLookupOfData(p *check.Pass, site *ansibleSite, call *ast.Call) {
	plugin, args := lookupOf(call)
	if plugin != "template" {
		return
	}
	for _, arg := range args[1:] {
		option, isNamed := arg.(*ast.Keyword)
		if !isNamed || option.Name == "wantlist" {
			return
		}
		if option.Name == "convert_data" && !isOn(option) {
			return
		}
	}
	uses := site.usesOf(call)
	filter, isFiltered := asJinja(site.parentOf(call)).(*ast.Filter)
	isParsedAsJSON := isFiltered && filterName(filter) == "from_json"
	if !isParsedAsJSON && !uses.has(takesData) {
		return
	}
	files := site.filesNamedBy(args[0], "templates")
	var outputs []templateOutput
	for _, f := range files {
		output := site.project.outputOf(f)
		if output.wasData || output.isJSONText && site.isResult(call) {
			outputs = append(outputs, output)
		}
	}
	if len(outputs) == 0 {
		return
	}
	d := check.Diagnostic{
		Place:   site.At(call.Span),
		Message: "what this template prints became a list or mapping" + staysTextTail,
		Advice:  "parse it with from_yaml, which works on both sides",
	}
	if isParsedAsJSON {
		d.Message = "before ansible-core 2.19 this lookup gives data, on which from_json fails"
		d.Minor = site.project.Release.Has(release.NativeValues)
		if !site.wasNative() {
			p.Report(d)
		}
		return
	}
	switch {
	case len(outputs) < len(files):
	case !slices.ContainsFunc(outputs, func(o templateOutput) bool { return !o.isJSONText }):
		d.Advice = "parse it with from_json"
		d.Fix = site.Edit(site.piped(call, "from_json")...)
	case !slices.ContainsFunc(outputs, func(o templateOutput) bool { return !o.likeYAML }):
		d.Fix = site.Edit(site.piped(call, "from_yaml")...)
	}
	reportLostData(p, site, uses, d)
}

func isOn(option *ast.Keyword) bool {
	flag, isConstant := option.Value.(*ast.Bool)
	return isConstant && flag.Value
}

// A templateOutput says what a lookup made of a template before 2.19.
type templateOutput struct {
	// wasData is set if the lookup itself made data, and likeYAML if from_yaml makes the same.
	wasData, likeYAML bool
	// isJSONText is set if it gave text, which became data only as all of a value.
	isJSONText bool
}

func (p *ansibleProject) outputOf(f *varfile.File) templateOutput {
	if !ansible.Templated(f.Text) {
		return templateOutput{isJSONText: isJSONCollection(f.Text)}
	}
	sites := p.Project.Sites(f)
	if len(sites) != 1 || p.siteOf[sites[0]] == nil || !p.siteOf[sites[0]].isStockTemplate() {
		return templateOutput{}
	}
	site := p.siteOf[sites[0]]
	pieces := site.piecesOf(site.Template.Parts)
	if len(pieces) == 1 && pieces[0].tag != nil {
		// The result of to_json was marked to stay text, and lost that mark when the last newline was put back.
		return templateOutput{isJSONText: isJSONDump(pieces[0].tag.X) && strings.HasSuffix(f.Text, "\n")}
	}
	output := templateOutput{wasData: true, likeYAML: true}
	for _, outcome := range outcomesOf(pieces) {
		if len(outcome) == 2 && outcome[0].tag != nil && isJSONDump(outcome[0].tag.X) && outcome[1].isBlank() {
			continue
		}
		written, isData := site.writtenData(outcome)
		if !isData {
			return templateOutput{}
		}
		output.likeYAML = output.likeYAML && written.likeYAML
	}
	return output
}

func isJSONCollection(text string) bool {
	return hasAnyPrefix(text, "[", "{") && json.Valid([]byte(text))
}

// namesJSON reports whether a term of the file lookup names a list or mapping in JSON.
func (site *ansibleSite) namesJSON(term ast.Node) bool {
	files := site.filesNamedBy(term, "files")
	return len(files) == 1 && isJSONCollection(files[0].Text)
}

// filesNamedBy lists the files that a lookup's term may stand for.
func (site *ansibleSite) filesNamedBy(term ast.Node, folder string) (files []*varfile.File) {
	project := site.project
	search := site.search()
	patterns := []string{search.PatternOf(term)}
	if read := project.ReadAt(site.Site, term); read != nil && patterns[0] == ansible.Wildcard {
		patterns = nil
		for _, v := range project.Definitions[read.Name] {
			patterns = append(patterns, project.Pattern(search, source.Text(v.Value)))
		}
	}
	for _, pattern := range patterns {
		switch {
		case pattern == "" || pattern == ansible.Wildcard:
			return nil
		case strings.Contains(pattern, ansible.Wildcard):
			files = append(files, project.Matching(search, folder, pattern)...)
		default:
			if f := project.Find(search, folder, pattern); f != nil {
				files = append(files, f)
			}
		}
	}
	return files
}

// search says where a site looks for files: as its task does, or in its role, or as a task that needs its variable.
func (site *ansibleSite) search() ansible.Search {
	project := site.project
	if steps := project.Steps[site.Task]; len(steps) > 0 {
		return steps[0].Search()
	}
	if role := project.RoleOf(site.Site.File); role != nil {
		return ansible.Search{Dirs: []string{role.Dir}, RoleDir: role.Dir}
	}
	for use := range project.UsesOf(site.Variable) {
		return use.Step.Search()
	}
	return ansible.Search{Dirs: []string{site.Site.File.Dir(), project.Root}}
}
