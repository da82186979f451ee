package effects

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/render"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A value is that of an argument, or a part of one.
type value struct {
	// text is that of a string, or the stand-in for a value of unknown type. For others it has the marks and doubts.
	text text
	// scalar is a number, a boolean or a date.
	scalar  any
	members []member

	isString, isList, isMapping, isUnknown, omitted bool
}

// A member is one of a mapping, or an item of a list, which has no key.
type member struct {
	key   string
	value *value
}

func (v *value) isNull() bool {
	return v.scalar == nil && !v.isString && !v.isList && !v.isMapping && !v.isUnknown
}

// A reader works values out in one round of a task.
type reader struct {
	at      *vars.Context
	secrets *secret.Names
	// asWritten leaves templates as they are.
	asWritten bool
}

func (r reader) read(n *yaml.Node) *value {
	switch {
	case r.asWritten && n.Kind == yaml.ScalarNode:
		return r.ofData(n.Value, text{})
	case source.IsVaulted(n):
		return &value{text: textOf(unknown(vars.VaultedAs(n.Value), vars.VaultDoubt)), isUnknown: true}
	case isTemplate(n):
		return r.ofTemplate(n)
	case n.Kind == yaml.ScalarNode:
		data, err := jinja.FromYAMLNode(n, func(*yaml.Node) (any, bool) { return nil, false })
		return r.ofData(data, text{err: err})
	}
	// This refuses aliases that refer to themselves or multiply past the limit, which the walk below would follow.
	if _, err := jinja.FromYAMLNode(n, func(*yaml.Node) (any, bool) { return nil, true }); err != nil {
		return &value{text: text{err: err}, isUnknown: true}
	}
	v := &value{isList: n.Kind == yaml.SequenceNode, isMapping: n.Kind == yaml.MappingNode}
	for _, item := range source.Items(n) {
		v.add("", r.read(item))
	}
	for key, item := range source.Pairs(n) {
		if isTemplate(key) || key.Tag != "!!str" {
			v.text.doubt("the key " + key.Value + " is not plain text")
		}
		v.add(key.Value, r.read(item))
	}
	r.markByKey(v)
	return v
}

func (v *value) add(key string, item *value) {
	if !item.omitted {
		v.members = append(v.members, member{key, item})
	}
}

// markByKey makes secrets of the members of a mapping that are named as such.
func (r reader) markByKey(v *value) {
	sibling := func(key string) string {
		at := slices.IndexFunc(v.members, func(m member) bool { return m.key == key })
		if at < 0 {
			return ""
		}
		named, _ := render.Join(v.members[at].value.text.parts)
		return named
	}
	for i, m := range v.members {
		// A header of any scheme holds credentials. One in which they were found keeps its scheme readable.
		_, mark := render.Join(m.value.text.parts)
		authorizes := strings.EqualFold(m.key, "authorization") && m.value.isString &&
			!mark.Has(render.Secret|render.Private)
		if v.isMapping && (authorizes || r.secrets.CoversEntry(m.key, sibling)) && !m.value.harmless() {
			v.members[i].value = m.value.hidden(render.Secret)
		}
	}
}

// hidden gives a value of which no part, and no key, is shown.
func (v *value) hidden(mark render.Mark) *value {
	if v.isList || v.isMapping {
		return &value{text: v.json(true).marked(mark), isUnknown: true}
	}
	copied := *v
	copied.text = v.text.marked(mark)
	return &copied
}

func (r reader) ofTemplate(n *yaml.Node) *value {
	rendered := textOf(r.at.RenderText(n.Value, r.secrets))
	whole, mark := render.Join(rendered.parts)
	if whole == vars.Omitted && len(rendered.doubts) == 0 {
		return &value{omitted: true}
	}
	if rendered.err != nil || mark.Has(render.StandIn) {
		lone := len(rendered.parts) <= 1
		return &value{text: withoutOmit(rendered), isUnknown: lone, isString: !lone}
	}
	t := r.at.Value(n)
	if _, isString := t.Value.(string); isString || t.Err != nil {
		return &value{text: withoutOmit(rendered), isString: true}
	}
	like := text{doubts: rendered.doubts, provenance: rendered.provenance}
	for _, doubt := range t.Doubts {
		like.doubt(doubt)
	}
	v := r.ofData(t.Value, like)
	// What is masked in the text must be masked in the value too, which has no places that match the text's.
	if mark.Has(render.Private | render.Secret) {
		return v.hidden(mark)
	}
	return v
}

// withoutOmit marks an omit that is only a part of a text, or only likely. What the former gives depends on the
// release.
func withoutOmit(t text) text {
	if !slices.ContainsFunc(t.parts, func(part render.Part) bool { return strings.Contains(part.Text, vars.Omitted) }) {
		return t
	}
	t.parts = slices.Clone(t.parts)
	for i, part := range t.parts {
		t.parts[i].Text = strings.ReplaceAll(part.Text, vars.Omitted, render.UnknownText("omit"))
	}
	t.doubt("it may be omitted, or has omit within a text")
	return t
}

// ofData gives the value for one of Jinja's. It and all its members have the doubts of like.
func (r reader) ofData(data any, like text) *value {
	v := &value{text: like}
	switch data := data.(type) {
	case string:
		v.isString = true
		v.omitted = data == vars.Omitted
		v.text.parts = literalText(data, r.secrets).parts
		v.text = withoutOmit(v.text)
	case *jinja.List:
		v.isList = true
		for _, item := range data.Items {
			v.add("", r.ofData(item, like))
		}
	case *jinja.Mapping:
		v.isMapping = true
		for key, item := range data.All() {
			name, isString := key.(string)
			if !isString {
				name = scalarJSON(key)
			}
			v.add(name, r.ofData(item, like))
		}
		r.markByKey(v)
	default:
		v.scalar = data
		if strings.HasPrefix(jinja.TypeName(data), "date") {
			v.text.doubt("Ansible may fail on a date without quotes")
		}
		v.text.write(scalarJSON(data), 0)
	}
	return v
}

func scalarJSON(data any) string {
	spelt, err := jinja.ToJSON(data)
	if err != nil {
		return jinja.Str(data)
	}
	return spelt
}

// json spells a value as Python's json.dumps does, which with onlyASCII escapes all other characters.
func (v *value) json(onlyASCII bool) text {
	if !v.isString && !v.isList && !v.isMapping {
		return v.text
	}
	spelt := v.text
	spelt.parts = nil
	if v.isString {
		spelt.write(`"`, 0)
		for _, part := range v.text.parts {
			spelt.write(escaped(part.Text, onlyASCII && !part.Mark.Has(render.StandIn)), part.Mark)
		}
		spelt.write(`"`, 0)
		return spelt
	}
	brackets := "[]"
	if v.isMapping {
		brackets = "{}"
	}
	spelt.write(brackets[:1], 0)
	for i, m := range v.members {
		if i > 0 {
			spelt.write(", ", 0)
		}
		if v.isMapping {
			spelt.write(`"`+escaped(m.key, onlyASCII)+`": `, 0)
		}
		spelt.add(m.value.json(onlyASCII))
	}
	spelt.write(brackets[1:], 0)
	return spelt
}

// escaped gives a text as it stands between JSON's quotes.
func escaped(plain string, onlyASCII bool) string {
	if !strings.ContainsFunc(plain, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return plain
	}
	quoted := scalarJSON(plain)
	inner := quoted[1 : len(quoted)-1]
	if !onlyASCII {
		return inner
	}
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(inner)) {
		if unit > '~' {
			fmt.Fprintf(&out, `\u%04x`, unit)
		} else {
			out.WriteRune(rune(unit))
		}
	}
	return out.String()
}
