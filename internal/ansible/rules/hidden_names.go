package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// hiddenNames holds the ways, other than a definition, in which a project gives a value to a name that Ansible also
// sets.
type hiddenNames struct {
	// templateVars holds the names that template_vars or an including template gives to a template, and
	// computedTemplateVars the template_vars whose keys are known only at run time.
	templateVars         map[string][]check.Related
	computedTemplateVars []check.Related
	// passed holds the names that a script or a file of variables may pass with -e.
	passed map[string][]check.Related
	// encrypted holds the encrypted files that outrank facts, by the plays that load them.
	encrypted map[*ansible.Play][]*varfile.File
	// encryptedByName remembers those of the plays that need a name in a value or a template.
	encryptedByName map[string][]check.Related
}

// hiding lists the places that may give a name another value at a site, although they are no definitions of it.
func (site *ansibleSite) hiding(name string) []check.Related {
	hidden := site.project.hidden()
	places := hidden.passed[name]
	// A template also evaluates the variables that it reads.
	if site.Form == ansible.WholeFile || site.Variable != "" {
		places = slices.Concat(places, hidden.templateVars[name], hidden.computedTemplateVars)
	}
	return places
}

// encryptedOver lists the encrypted files that would hide a fact at a site, if they defined its name.
func (site *ansibleSite) encryptedOver(name string) []check.Related {
	hidden := site.project.hidden()
	if len(hidden.encrypted) == 0 {
		return nil
	}
	if steps := site.project.Steps[site.Task]; site.Variable == "" && len(steps) > 0 {
		return hidden.encryptedAt(site.project, steps, name)
	}
	places, known := hidden.encryptedByName[name]
	if !known {
		var steps []*plan.Step
		for use := range site.project.UsesOf(name) {
			steps = append(steps, use.Step)
		}
		places = hidden.encryptedAt(site.project, steps, name)
		hidden.encryptedByName[name] = places
	}
	return places
}

func (h *hiddenNames) encryptedAt(p *ansibleProject, steps []*plan.Step, name string) []check.Related {
	for _, step := range steps {
		for _, f := range h.encrypted[step.Play.Play] {
			if p.MayHide(f, name) {
				const label = "this file cannot be read, and a name in it would hide the fact"
				return []check.Related{check.OnLine(f, 1, "").Labeled(label)}
			}
		}
	}
	return nil
}

// defines reports whether the project has a variable of some name, which then also hides Jinja's function of that name.
func (site *ansibleSite) defines(name string) bool {
	return len(site.project.Definitions[name]) > 0 ||
		site.HasStatement() && slices.Contains(xref.BoundIn(site.Site), name)
}

// findHiddenAhead does that work before the rules start, where one will need it: it reads many files.
func (p *ansibleProject) findHiddenAhead() {
	for name := range p.Reads {
		if _, isFact := facts.Key(name); isFact && p.isReadInWanted(name) {
			p.hidden()
			return
		}
	}
}

func (p *ansibleProject) findHidden() *hiddenNames {
	h := &hiddenNames{
		templateVars: map[string][]check.Related{}, passed: map[string][]check.Related{},
		encrypted: map[*ansible.Play][]*varfile.File{}, encryptedByName: map[string][]check.Related{},
	}
	for _, site := range p.Sites {
		h.addTemplateVars(p, site)
	}
	unprefixed := unprefixedFactsRead(p)
	for _, names := range parallel.Map(p.Paths, func(path string) []passedName { return p.passedFrom(path, unprefixed) }) {
		for _, passed := range names {
			h.passed[passed.name] = append(h.passed[passed.name], passed.at)
		}
	}
	h.addEncrypted(p)
	return h
}

func (h *hiddenNames) addTemplateVars(p *ansibleProject, site *ansible.Site) {
	if !site.Mentions("template") && (!site.HasStatement() || !site.Mentions("include") && !site.Mentions("import")) {
		return
	}
	whole := check.Snippet{File: site.File, Scalar: site.Scalar, Value: site.Text, Shift: site.Shift}
	names := xref.BoundIn(site)
	for _, tag := range site.Tags() {
		for _, root := range tag.Exprs {
			for _, given := range templateVarsIn(root) {
				keys, known := p.keysOf(site, given)
				names = append(names, keys...)
				if !known {
					at := whole.At(given.Range())
					h.computedTemplateVars = append(h.computedTemplateVars, at.Labeled("this template_vars may have any name"))
				}
			}
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		start := max(0, strings.Index(site.Text, name))
		at := whole.At(ast.Span{Start: start, End: min(start+len(name), len(site.Text))})
		h.templateVars[name] = append(h.templateVars[name], at.Labeled("a template is given "+name+" here"))
	}
}

// templateVarsIn lists the values of template_vars in an expression, as a keyword of Jinja or an option of expr.
func templateVarsIn(root ast.Node) (values []ast.Node) {
	const option = "template_vars"
	ast.Walk(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Keyword:
			if n.Name == option {
				values = append(values, n.Value)
			}
		case *ast.Map:
			for _, pair := range n.Pairs {
				if key, _ := tree.Text(pair.Key); key == option {
					values = append(values, pair.Value)
				}
			}
		}
		return true
	})
	return values
}

// keysOf lists the keys that a mapping is seen to have, and reports whether it can have no others.
func (p *ansibleProject) keysOf(site *ansible.Site, n ast.Node) (keys []string, known bool) {
	n = ast.Unparen(n)
	known = true
	if read := p.ReadAt(site, n); read != nil {
		for _, v := range p.Definitions[read.Name] {
			if v.Value == nil || source.Resolve(v.Value).Kind != yaml.MappingNode {
				return keys, false
			}
			for key := range source.Pairs(source.Resolve(v.Value)) {
				keys = append(keys, key.Value)
				known = known && !ansible.Templated(key.Value)
			}
		}
		return keys, known && !read.MaybeLocal && len(p.Definitions[read.Name]) > 0
	}
	if literal, ok := n.(*ast.Map); ok {
		for _, pair := range literal.Pairs {
			key, written := tree.Text(pair.Key)
			keys = append(keys, key)
			known = known && written
		}
		return keys, known
	}
	name, args, _ := types.Applied(n)
	if name != "dict" && name != "combine" {
		return nil, false
	}
	for _, arg := range args {
		if keyword, ok := arg.(*ast.Keyword); ok {
			keys = append(keys, keyword.Name)
			continue
		}
		more, all := p.keysOf(site, arg)
		keys = append(keys, more...)
		known = known && all
	}
	return keys, known
}

var (
	extraVarsOptions = []string{" -e", "\t-e", "\n-e", "\r-e", "\f-e", "extravars", "extra-vars", "extra_vars"}
	assignedFact     = lazy.Regexp(`(ansible_\w+)\\?["']?\s*[=:]`)
	endsInWord       = lazy.Regexp(`\w$`)
	scriptTypes      = []string{"", ".sh", ".bash", ".mk", ".py", ".tf", ".hcl", ".groovy", ".ini", ".toml", ".ps1"}
)

var hasExtraVarsOption = varfile.Derive(func(f *varfile.File) bool {
	lower := strings.ToLower(f.Text)
	return slices.ContainsFunc(extraVarsOptions, func(option string) bool { return strings.Contains(lower, option) })
})

var assignedFacts = varfile.Derive(func(f *varfile.File) (names []ast.Span) {
	for _, match := range assignedFact().FindAllStringSubmatchIndex(f.Text, -1) {
		// A \b in the pattern would have it tried at every byte of the file.
		if !endsInWord().MatchString(f.Text[max(0, match[0]-1):match[0]]) {
			names = append(names, ast.Span{Start: match[2], End: match[3]})
		}
	}
	return names
})

type passedName struct {
	name string
	at   check.Related
}

// passedFrom looks in one file for the names with Ansible's prefix, and for some others.
func (p *ansibleProject) passedFrom(path string, others []string) (passed []passedName) {
	isData := workspace.IsData(path)
	if !isData && !slices.Contains(scriptTypes, filepath.Ext(path)) || p.Knows(path) {
		return nil
	}
	f := p.Loader.Load(path)
	mentions := func(word string) bool { return strings.Contains(f.Text, word) }
	if f.Large() || !mentions("ansible_") && !slices.ContainsFunc(others, mentions) {
		return nil
	}
	add := func(name string, line int) {
		at := check.OnLine(f, line, name)
		passed = append(passed, passedName{name, at.Labeled(name + " may be passed with -e from here")})
	}
	if hasExtraVarsOption(f) {
		for _, span := range assignedFacts(f) {
			line, _ := f.Position(span.Start)
			add(span.In(f.Text), line)
		}
		for _, name := range others {
			if at := max(strings.Index(f.Text, name+"="), strings.Index(f.Text, name+`":`)); at >= 0 {
				line, _ := f.Position(at)
				add(name, line)
			}
		}
	} else if isData && f.Root() != nil && f.Root().Kind == yaml.MappingNode && !isFactDump(f) {
		for _, v := range f.Vars().All() {
			add(v.Name, v.Line)
		}
	}
	return passed
}

// isFactDump reports whether a file is the setup module's output, as a fact cache holds it.
func isFactDump(f *varfile.File) bool {
	return f.Vars().Get("module_setup") != nil || f.Vars().Get("ansible_facts") != nil
}

func (h *hiddenNames) addEncrypted(p *ansibleProject) {
	encryptedIn := func(sets ...*varfile.Set) (encrypted []*varfile.File) {
		for _, set := range sets {
			if set != nil && set.Sealed != nil {
				encrypted = append(encrypted, set.Sealed)
			}
		}
		return encrypted
	}
	inFiles := func(files []*varfile.File) (encrypted []*varfile.File) {
		for _, f := range files {
			encrypted = append(encrypted, encryptedIn(f.Vars())...)
		}
		return encrypted
	}
	for _, run := range p.Runs {
		// What include_vars loads lasts into the later plays.
		lasting := encryptedIn(p.Extra...)
		for _, play := range run.Plays {
			var own []*varfile.File
			for _, load := range play.Loads {
				own = append(own, inFiles(load.Files)...)
			}
			for _, step := range run.Steps[play.Start.Index:play.End.Index] {
				if step.Load != nil && step.Load.Into == "" {
					lasting = append(lasting, inFiles(step.Load.Files)...)
				}
				if step.Calls != nil {
					own = append(own, encryptedIn(step.Calls.Vars...)...)
				}
			}
			if all := slices.Concat(own, lasting); len(all) > 0 {
				h.encrypted[play.Play] = all
			}
		}
	}
}
