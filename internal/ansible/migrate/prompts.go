package migrate

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

func (m *migration) convertPrompts() {
	for _, book := range m.Project.Playbooks {
		for _, play := range book.Plays {
			var earlier *Refusal
			for _, prompt := range source.Items(source.Get(play.Node, "vars_prompt")) {
				if !m.Loads || !m.editable(book.File) {
					continue
				}
				name := source.Text(source.Get(prompt, "name"))
				call, refusal := promptLookup(play, prompt)
				refusal = cmp.Or(refusal, m.heldConstruct(book.File, prompt))
				if refusal == nil && earlier != nil {
					refusal = refuse("a prompt before it stays, and lookups ask before vars_prompt does")
				}
				m.note(book.File, prompt, "vars_prompt", name, name, refusal)
				if refusal == nil {
					entry := source.Quote(name) + ": " + inTag(call, source.Get(prompt, "prompt"))
					m.move(play, move{"vars_prompt", prompt, func() string { return entry }})
				} else {
					earlier = refusal
				}
			}
		}
	}
}

func promptLookup(play *ansible.Play, prompt *yaml.Node) (ast.Node, *Refusal) {
	name := source.Text(source.Get(prompt, "name"))
	if refusal := refusePlayForm(play, "vars_prompt"); refusal != nil {
		return nil, refusal
	}
	if name == "" || play.Vars.Get(name) != nil {
		return nil, refuse("the play's vars have the same name; remove that definition, which never wins")
	}
	call := tree.Call("lookup", &ast.String{Value: scoped.PromptLookup}, &ast.String{Value: name})
	options := &ast.Map{}
	for key, value := range source.Pairs(prompt) {
		read, _ := jinja.FromYAMLNode(value, nil) // what cannot be read is no literal
		literal := tree.Literal(read)
		switch {
		case literal == nil || ansible.Templated(value.Value):
			return nil, refuse("the prompt is computed")
		case key.Value == "prompt":
			call.Args[1] = literal
		case slices.Contains(scoped.PromptOptions, key.Value):
			options.Pairs = append(options.Pairs, ast.Pair{Key: &ast.String{Value: key.Value}, Value: literal})
		case key.Value != "name":
			return nil, &Refusal{"the prompt has an unknown key", key.Value}
		}
	}
	if source.Get(prompt, "prompt") == nil {
		call.Args = call.Args[:1]
	}
	if len(options.Pairs) > 0 {
		call.Args = append(call.Args, options)
	}
	return call, nil
}
