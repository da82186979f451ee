package rules

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var deprecatedOption = &check.Rule{
	Name:     "deprecated-option",
	Severity: check.Warning,
	Summary:  "An option, value, result or YAML tag that a coming release of ansible-core drops",
	Doc: check.Doc(`
| Deprecated | Fix |
|---|---|
| ´follow_redirects´ of ´uri´ or the ´url´ lookup as ´yes´ or ´no´ | ´all´ or ´none´ |
| A string as ´ignore_files´ of ´include_vars´ | A list of its words |
| The tag ´!vault-encrypted´ | ´!vault´ |
| The tags ´!!omap´ and ´!!pairs´ | None |
| ´gpg_whitelist´ of ´git´, and the options of ´yum_repository´ that dnf ignores | None |
| ´convert_data´ and ´jinja2_native´ of the ´template´ lookup | ´convert_data=true´ is removed. The others matter before 2.19 |
| Several names in one string for ´first_found´ | None |
| The ´paramiko´ connection, and the interpreter ´auto_legacy´ | None |
| An inventory's variable whose name is no identifier | None |
| A result's ´timedout.frame´, and its ´exception´ where ´failed_when´ hides the failure | None |`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - uri:
        url: https://example.org/health
        follow_redirects: "no"
`,
	Harm: check.Doc(`Today the task warns. From 2.22 ´no´ is no longer one of the option's choices, and the task fails.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachPlay(func(f *varfile.File, play *ansible.Play) {
			checkChoice(p, f, "connection", source.Get(play.Node, "connection"))
		})
		hidesFailure := map[string]bool{}
		project.eachTask(func(task *ansible.Task) {
			checkOptions(p, task, deprecatedOptions)
			checkChoice(p, task.File, "connection", task.Keyword("connection"))
			if kind, over := task.Loop(); kind == "first_found" {
				checkFirstFound(p, task.File, over)
			}
			if task.Registered != nil && task.Keyword("failed_when") != nil {
				hidesFailure[task.Registered.Name] = true
			}
		})
		checkDefinitions(p, project)
		for _, f := range project.wantedFiles {
			if project.Kind(f) != ansible.TemplateFile {
				findOldTags(p, f)
			}
		}
		project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
			checkLookupOptions(p, site, e, n)
			checkResultKey(p, site, n, hidesFailure)
		}, "convert_data", "jinja2_native", "follow_redirects", "first_found", "exception", "timedout")
	}),
}

var deprecatedOptions = map[string][]oldOption{
	"uri": {{
		name:     "follow_redirects",
		state:    "takes no yes or no from ansible-core 2.22",
		advice:   "write all or none",
		applies:  func(value *yaml.Node) bool { return redirectsForNode(value) != "" },
		newValue: redirectsForNode,
	}},
	"include_vars": {{
		name:     "ignore_files",
		state:    "fails as a string from ansible-core 2.24",
		advice:   "make it a list",
		applies:  isWrittenText,
		newValue: listOfWords,
	}},
	"git": {
		{name: "gpg_whitelist", state: "ends in ansible-core 2.21", advice: "write gpg_allowlist, which needs 2.17"},
	},
	"yum_repository": ignoredByDNF(`async deltarpm_metadata_percentage gpgcakey http_caching keepalive
		metadata_expire_filter mirrorlist_expire protect ssl_check_cert_permissions ui_repoid_vars`),
}

func ignoredByDNF(names string) (options []oldOption) {
	for name := range strings.FieldsSeq(names) {
		options = append(
			options,
			oldOption{name: name, state: "ends in ansible-core 2.22", advice: "remove it, as dnf ignores it"},
		)
	}
	return options
}

var redirectsFor = map[string]string{"yes": "all", "no": "none"}

// redirectsForNode also takes a boolean, which the module reads as yes or no.
func redirectsForNode(value *yaml.Node) string {
	if word := strings.ToLower(value.Value); value.Kind == yaml.ScalarNode && value.Style == 0 {
		return map[string]string{"yes": "all", "true": "all", "no": "none", "false": "none"}[word]
	}
	return redirectsFor[value.Value]
}

func listOfWords(value *yaml.Node) string {
	var words []string
	for word := range strings.FieldsSeq(value.Value) {
		words = append(words, source.QuoteLine(word, true))
	}
	return "[" + strings.Join(words, ", ") + "]"
}

func checkChoice(p *check.Pass, f *varfile.File, key string, value *yaml.Node) {
	if value == nil {
		return
	}
	if d, isOld := oldChoice(key, value.Value); isOld {
		d.Place = check.AtNode(f, value)
		p.Report(d)
	}
}

func checkDefinitions(p *check.Pass, project *ansibleProject) {
	for _, name := range project.defined {
		key := ""
		switch {
		case name == "ansible_connection":
			key = "connection"
		case name == "ansible_python_interpreter":
			key = "interpreter_python"
		case !strings.ContainsAny(name, "-. ") && (name == "" || name[0] < '0' || name[0] > '9'):
			continue
		}
		for _, v := range project.Definitions[name] {
			if !project.Owns(v.File) {
				continue
			}
			d, isOld := oldChoice(key, source.Text(v.Value))
			if key == "" && project.Kind(v.File) == ansible.InventoryFile {
				isOld = true
				d.Message = name + " is no valid name, and an inventory may not define it from ansible-core 2.23"
				d.Advice = "use only letters, digits and underscores, and no digit first"
			}
			if isOld {
				d.Place = check.AtVar(v)
				p.Report(d)
			}
		}
	}
}

func splitNames(at check.Place) check.Diagnostic {
	return check.Diagnostic{
		Place:   at,
		Message: "from ansible-core 2.23 first_found no longer splits this into several names",
		Advice:  "make it a list",
	}
}

func checkFirstFound(p *check.Pass, f *varfile.File, terms *yaml.Node) {
	find := func(names *yaml.Node, separators string) {
		for _, name := range ansible.Listed(names) {
			if isWrittenText(name) && strings.ContainsAny(name.Value, separators) {
				p.Report(splitNames(check.AtNode(f, name)))
			}
		}
	}
	for _, term := range ansible.Listed(terms) {
		find(term, ",;")
		if term.Kind == yaml.MappingNode {
			find(source.Get(term, "files"), ",;")
			find(source.Get(term, "paths"), ",;:")
		}
	}
}

func checkLookupOptions(p *check.Pass, site *ansibleSite, e check.Expression, n ast.Node) {
	name, args, _ := types.Applied(n)
	if !jinjanames.IsLookup(name) || len(args) < 2 {
		return
	}
	for i, arg := range args[1:] {
		if text, _ := tree.Text(arg); isText(args[0], "first_found") && strings.ContainsAny(text, ",;") &&
			!ansible.Templated(text) {
			p.Report(splitNames(site.At(arg.Range())))
		}
		option, ok := arg.(*ast.Keyword)
		if !ok {
			continue
		}
		d := check.Diagnostic{Place: site.At(option.Span)}
		switch text, _ := tree.Text(option.Value); {
		case isText(args[0], "template") && (option.Name == "convert_data" || option.Name == "jinja2_native"):
			d.Message = "the option " + option.Name + " does nothing from ansible-core 2.19, and ends in 2.23"
			d.Advice = "remove it once you run 2.19"
			if option.Name == "convert_data" && isOn(option) && e.Dialect == check.Jinja {
				d.Advice = "remove it, since that is the default"
				d.Fix = e.Edit(source.Edit{Start: args[i].Range().End, End: option.End})
			}
		case isText(args[0], "url") && option.Name == "follow_redirects" && redirectsFor[text] != "":
			d.Message = "the option follow_redirects takes no yes or no from ansible-core 2.22"
			d.Advice = "write " + redirectsFor[text]
			d.Fix = e.Edit(check.Replace(option.Value, e.Quoted(redirectsFor[text])))
		default:
			continue
		}
		p.Report(d)
	}
}

func checkResultKey(p *check.Pass, site *ansibleSite, n ast.Node, hidesFailure map[string]bool) {
	const renamed = "failed_when_suppressed_exception"
	owner, key, ok := tree.Keyed(n)
	if !ok {
		return
	}
	_, outerKey, _ := tree.Keyed(owner)
	result, isName := owner.(*ast.Name)
	switch {
	case key == "frame" && outerKey == "timedout":
		p.Report(check.Diagnostic{
			Place:   site.At(n.Range()),
			Message: "a result has no timedout.frame from ansible-core 2.23",
			Advice:  "set display_traceback to see where a task timed out",
		})
	case key == "exception" && isName && hidesFailure[result.Name] && !site.Mentions(renamed) &&
		site.Keyword != "failed_when":
		p.Report(check.Diagnostic{
			Place:   site.At(n.Range()),
			Message: "from ansible-core 2.20 a result has no exception if failed_when hides the failure",
			Advice:  "read " + renamed + " too",
		})
	}
}
