package hiera

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

var (
	tagPattern  = lazy.Regexp(`%\{[^}]*\}`)
	callPattern = lazy.Regexp(`^(\w+)\((?:"([^"]+)"|'([^']+)')\)$`)
	emptyTags   = []string{"", "::", `""`, "''", `"::"`, "'::'"}
	functions   = []string{"lookup", "hiera", "alias", "scope", "literal"}
)

// A Tag is one %{...} in a string.
type Tag struct {
	Start, End int
	// Function is "" for a variable. Name is that variable or the function's argument, and starts at NameStart.
	Function, Name string
	NameStart      int
}

// Tags finds the interpolations in a string.
func Tags(text string) (tags []Tag) {
	for _, at := range tagPattern().FindAllStringIndex(text, -1) {
		body := text[at[0]+len("%{") : at[1]-len("}")]
		tag := Tag{Start: at[0], End: at[1], Name: strings.TrimSpace(body)}
		tag.NameStart = at[0] + len("%{") + strings.Index(body, tag.Name)
		if call := callPattern().FindStringSubmatch(tag.Name); call != nil {
			tag.Function = call[1]
			tag.Name = call[2] + call[3]
			tag.NameStart = tag.NameStart + len(call[1]) + len("('")
		} else if slices.Contains(emptyTags, tag.Name) {
			tag.Name = ""
		}
		tags = append(tags, tag)
	}
	return tags
}

// Check gives the error that Puppet has for a tag of a text, whatever the facts are.
func (t Tag) Check(text string) error {
	switch {
	case t.Function == "alias" && t.End-t.Start != len(text):
		return errors.New("alias() must be the whole string; use lookup() within text")
	case t.Function != "" && !slices.Contains(functions, t.Function):
		return fmt.Errorf("there is no function %s() to interpolate; %s", t.Function, suggest(t.Function, functions))
	}
	return nil
}

// fill returns a copy of a value with its tags filled in. The place is for notes.
func (s *search) fill(v *Value, at string) (*Value, error) {
	if err := s.spend(valueCost + len(v.Text)); err != nil {
		return nil, err
	}
	if v.Kind == String && strings.Contains(v.Text, "%{") {
		return s.fillString(v, at)
	}
	filled := *v
	filled.Keys = nil
	filled.Items = nil
	var hash table
	if v.Kind == Hash {
		hash = tableOf(&filled)
	}
	for i, item := range v.Items {
		item, err := s.fill(item, at)
		if err != nil {
			return nil, err
		}
		if v.Kind == Array {
			filled.Items = append(filled.Items, item)
			continue
		}
		key, err := s.fill(v.Keys[i], at)
		if err != nil {
			return nil, err
		}
		hash.set(key, item)
	}
	return &filled, nil
}

func (s *search) fillString(v *Value, at string) (*Value, error) {
	var text strings.Builder
	filled := *v
	done := 0
	for _, tag := range Tags(v.Text) {
		if err := tag.Check(v.Text); err != nil {
			return nil, err
		}
		value, err := s.valueOf(tag, at)
		if err != nil {
			return nil, err
		}
		if tag.Function == "alias" && value != nil {
			value.eachPart(func(part *Value) { part.Node = v.Node })
			return value, nil
		}
		if value == nil {
			value = &Value{Kind: String, Text: v.Text[tag.Start:tag.End], unfilled: true}
		}
		value.eachPart(func(part *Value) {
			filled.Encrypted = filled.Encrypted || part.Encrypted
			filled.unfilled = filled.unfilled || part.unfilled
		})
		text.WriteString(v.Text[done:tag.Start] + value.rubyText())
		done = tag.End
	}
	filled.Text = text.String() + v.Text[done:]
	return &filled, s.spend(len(filled.Text))
}

// valueOf gives nil for what an imagined node does not tell.
func (s *search) valueOf(tag Tag, at string) (value *Value, err error) {
	name := tag.Name
	switch {
	case name == "":
	case tag.Function == "literal":
		value = NewString(name)
	case tag.Function == "" || tag.Function == "scope":
		value, err = s.variable(name, at)
		name = "%{" + name + "}"
	default:
		value, err = s.input(name, at)
	}
	switch {
	case err != nil || value == nil && s.imagined && name != "":
		return nil, err
	case value == nil:
		return NewString(""), nil
	case tag.Function == "alias" || value.unfilled:
		return value, nil
	}
	// What a tag gives is searched for tags again.
	if err := s.enter(name); err != nil {
		return nil, err
	}
	defer s.leave()
	return s.fill(value, at)
}

// eachPart visits a value and all below it, the keys too.
func (v *Value) eachPart(visit func(*Value)) {
	visit(v)
	for _, key := range v.Keys {
		key.eachPart(visit)
	}
	for _, item := range v.Items {
		item.eachPart(visit)
	}
}
