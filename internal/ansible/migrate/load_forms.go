package migrate

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
)

// readForm finds the scalars that name a load's files, and refuses a load that does more than read one of them.
func (l *load) readForm() *Refusal {
	if l.play != nil {
		l.names = l.Names
		return refusePlayForm(l.play, "vars_files")
	}
	task := l.task
	if refusal := refuseForm(task); refusal != nil {
		return refusal
	}
	kind, over := task.Loop()
	name := task.ModuleValue
	if name.Kind == yaml.MappingNode {
		name = task.Arg("file")
	}
	switch {
	case l.Into != "":
		return refuse("it has a namespace already, in its name option")
	case name == nil || len(task.Args.All()) > len(task.ModuleValue.Content)/2 || len(task.ModuleValue.Content) > 2:
		return refuse("the lookup has no form for its options; load one file, named as its only argument")
	case task.Keyword("register") != nil:
		return refuse("it registers its result")
	case over != nil && kind != "first_found":
		return refuse("it loads several files, and a lookup only one")
	}
	l.names = []*yaml.Node{name}
	return nil
}

// refusePlayForm refuses a play in which entries cannot move from a keyword to vars.
func refusePlayForm(play *ansible.Play, keyword string) *Refusal {
	key, list := source.Key(play.Node, keyword)
	_, own := source.Key(play.Node, "vars")
	shared := func(n *yaml.Node) bool { return n.Kind == yaml.AliasNode || n.Anchor != "" }
	switch {
	case key == nil || shared(list) || slices.ContainsFunc(list.Content, shared) ||
		own == nil && source.Get(play.Node, "vars") != nil || own != nil && shared(own):
		return refuse("the play shares its variables through an anchor; write them out")
	case play.Node.Style&yaml.FlowStyle != 0 ||
		own != nil && (own.Kind != yaml.MappingNode || own.Style&yaml.FlowStyle != 0):
		return refuse("the play's vars are not a block mapping; write one variable a line")
	}
	return nil
}
