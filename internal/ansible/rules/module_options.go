package rules

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/keyvalue"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/source"
)

// An oldOption is an option of one of ansible-core's modules that is gone or going, or that has such values.
type oldOption struct {
	name string
	// state completes a sentence about the option.
	state, advice string
	// applies, if it is set, picks the values that are meant.
	applies func(value *yaml.Node) bool
	// At most one of these gives the fix. newValue returns YAML, or "" if there is no fix.
	drop     bool
	newName  string
	newValue func(value *yaml.Node) string
}

const optionIsGone = "is gone, so the task fails"

var (
	warnOption      = oldOption{name: "warn", state: optionIsGone, advice: "remove it", drop: true}
	thirstyOption   = oldOption{name: "thirsty", state: optionIsGone, advice: "write force", newName: "force"}
	repoqueryOption = oldOption{
		name: "install_repoquery", state: "fails from ansible-core 2.20", advice: "remove it", drop: true,
	}
)

var removedOptions = map[string][]oldOption{
	"command": {warnOption},
	"shell":   {warnOption},
	"dnf":     {repoqueryOption},
	"dnf5":    {repoqueryOption},
	"copy":    {thirstyOption},
	"get_url": {thirstyOption, {name: "sha256sum", state: optionIsGone, advice: "write checksum: sha256:..."}},
	"yum_repository": {
		{name: "keepcache", state: "fails from ansible-core 2.20", advice: "set it in the main section of dnf.conf"},
	},
	"include_vars": {
		{
			name:    "extensions",
			state:   "fails as a string from ansible-core 2.20",
			advice:  "make it a list",
			applies: isWrittenText,
		},
	},
}

func isWrittenText(value *yaml.Node) bool {
	return value.Kind == yaml.ScalarNode && value.Tag == "!!str" && value.Value != "" && !ansible.Templated(value.Value)
}

func checkOptions(p *check.Pass, task *ansible.Task, byModule map[string][]oldOption) {
	for _, option := range byModule[task.Module] {
		arg := task.Args.Get(option.name)
		if arg == nil || option.applies != nil && !option.applies(arg.Value) {
			continue
		}
		d := check.Diagnostic{
			Place:   check.AtVar(arg),
			Message: "the option " + option.name + " of " + task.Module + " " + option.state,
			Advice:  option.advice,
		}
		if isEditable(task.Node) && (option.newName == "" || task.Arg(option.newName) == nil) {
			d.Fix = option.fix(task)
		}
		p.Report(d)
	}
}

func (o oldOption) fix(task *ansible.Task) *check.Fix {
	for _, holder := range []string{task.ModuleKey.Value, "args"} {
		holderKey, mapping := source.Key(task.Node, holder)
		if mapping == nil || mapping.Kind != yaml.MappingNode {
			continue
		}
		key, value := source.Key(mapping, o.name)
		switch {
		case key == nil:
			continue
		case !isEditable(mapping) || !isPlainScalar(value):
		case o.drop && len(mapping.Content) > 2:
			return &check.Fix{Restructure: func(e *source.Editor) { e.Remove(key) }}
		case o.drop && holder == "args":
			return &check.Fix{Restructure: func(e *source.Editor) { e.Remove(holderKey) }}
		case o.newName != "":
			return &check.Fix{Restructure: func(e *source.Editor) { e.Replace(key, o.newName) }}
		case o.newValue != nil && o.newValue(value) != "" && value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0:
			return &check.Fix{Restructure: func(e *source.Editor) { e.Replace(value, o.newValue(value)) }}
		}
		return nil
	}
	return o.fixOnLine(task)
}

// fixOnLine fixes an option that is written as key=value.
func (o oldOption) fixOnLine(task *ansible.Task) *check.Fix {
	line := task.ModuleValue
	if !isPlainScalar(line) {
		return nil
	}
	snippet := check.Snippet{File: task.File, Scalar: line, Value: line.Value}
	args, _ := keyvalue.Split(line.Value, takesCommandLine(task))
	i := slices.IndexFunc(args, func(arg keyvalue.Argument) bool { return arg.Key == o.name })
	if i < 0 {
		return nil
	}
	arg := args[i]
	isBareWord := arg.ValueSpan.Start == arg.KeySpan.End+1 && variableName().MatchString(arg.Value)
	switch {
	case o.newName != "":
		return snippet.Edit(source.Edit{Start: arg.KeySpan.Start, End: arg.KeySpan.End, Text: o.newName})
	case o.drop && isBareWord && strings.HasSuffix(line.Value[:arg.KeySpan.Start], " "):
		return snippet.Edit(source.Edit{Start: arg.KeySpan.Start - 1, End: arg.ValueSpan.End})
	case o.newValue != nil && variableName().MatchString(o.newValue(task.Arg(o.name))):
		return snippet.Edit(
			source.Edit{Start: arg.ValueSpan.Start, End: arg.ValueSpan.End, Text: o.newValue(task.Arg(o.name))},
		)
	}
	return nil
}

func findVaultIDs(p *check.Pass, project *ansibleProject) {
	const old = "vaultid"
	project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
		filter, ok := n.(*ast.Filter)
		if !ok || jinjanames.Short(filter.Name) != "vault" && jinjanames.Short(filter.Name) != "unvault" {
			return
		}
		for _, arg := range filter.Args {
			if keyword, ok := arg.(*ast.Keyword); ok && keyword.Name == old {
				name := ast.Span{Start: keyword.Start, End: keyword.Start + len(old)}
				d := check.Diagnostic{
					Place:   site.At(name),
					Message: "the argument vaultid fails from ansible-core 2.20",
					Advice:  "write vault_id",
				}
				if !strings.Contains(filter.In(e.Value), "vault_id=") && len(filter.Args) <= 2 {
					d.Fix = e.Edit(check.Replace(name, "vault_id"))
				}
				p.Report(d)
			}
		}
	}, old)
}
