package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const stringTag = "!!str"

// Change edits one scalar. The offsets of its edits are in the decoded value.
type Change struct {
	Scalar *yaml.Node
	Edits  []Edit
	// Unquote drops the scalar's quotes if the new value can do without them.
	Unquote bool
}

// An outcome is what a changed scalar must read back as.
type outcome struct{ value, tag string }

// Rewrite returns the text of the file with the changes made. It requotes a
// scalar where the new value needs it, and touches no byte outside the changed
// scalars. A string stays a string; a number or boolean becomes one unless the
// new text has the same type. Several changes may name one scalar.
//
// The result is parsed again, and anything but the intended tree is an [*Error].
func (y *YAML) Rewrite(changes []Change) (string, error) {
	after, err := y.Rewritten(changes)
	if err != nil {
		return "", err
	}
	return after.File.Text, nil
}

// Rewritten is [YAML.Rewrite] for a caller that goes on to read the result.
func (y *YAML) Rewritten(changes []Change) (*YAML, error) {
	var scalars []*yaml.Node
	byScalar := make(map[*yaml.Node][]Edit, len(changes))
	unquote := map[*yaml.Node]bool{}
	for _, c := range changes {
		n := Resolve(c.Scalar)
		if n == nil {
			return nil, &Error{Path: y.File.Path, Message: "a change names no scalar"}
		}
		if _, seen := byScalar[n]; !seen {
			scalars = append(scalars, n)
		}
		byScalar[n] = append(byScalar[n], c.Edits...)
		if c.Unquote {
			unquote[n] = true
		}
	}

	edits := make([]Edit, 0, len(scalars))
	intended := make(map[*yaml.Node]outcome, len(scalars))
	for _, n := range scalars {
		value, err := editValue(n.Value, byScalar[n])
		if err == nil && value != n.Value {
			var edit Edit
			edit, intended[n], err = y.respell(n, sortEdits(byScalar[n]), value, unquote[n])
			edits = append(edits, edit)
		}
		if err != nil {
			return nil, y.ErrorAt(n, "cannot edit this value: "+err.Error())
		}
	}
	if len(edits) == 0 {
		return y, nil
	}
	text, err := Apply(y.File.Text, edits)
	if err != nil {
		return nil, &Error{Path: y.File.Path, Message: err.Error()}
	}
	return y.verify(text, intended)
}

func editValue(value string, edits []Edit) (string, error) {
	edited, err := Apply(value, edits)
	if err != nil {
		return "", err
	}
	inside := func(i int) bool { return i < len(value) && !utf8.RuneStart(value[i]) }
	if slices.ContainsFunc(
		edits,
		func(e Edit) bool { return inside(e.Start) || inside(e.End) || !utf8.ValidString(e.Text) },
	) {
		return "", errors.New("an edit splits a character or is not UTF-8")
	}
	return edited, nil
}

// respell returns the edit of the file that gives a scalar its new value.
func (y *YAML) respell(n *yaml.Node, edits []Edit, value string, unquote bool) (Edit, outcome, error) {
	y.mu.Lock()
	defer y.mu.Unlock()
	l, err := y.layout(n)
	if err != nil {
		return Edit{}, outcome{}, err
	}
	segments := l.segments(y.File.Text, n.Value, edits)
	if l.style&blockStyles != 0 {
		return Edit{l.start, l.end, l.spellBlock(y.File.Text, segments, value)}, outcome{value, n.Tag}, nil
	}

	tagged := n.Style&yaml.TaggedStyle != 0
	json := y.JSON || y.namedJSON()
	tag := plainTag(value)
	mayBePlain := !y.JSON && (tag == n.Tag || tag == stringTag) &&
		(l.style == 0 || unquote && !json && y.canDropQuotes(n, l, segments))
	spelling := l.spellFlow(segments, value, mayBePlain, json)
	if tagged {
		tag = n.Tag
	} else if spelling[0] == '"' || spelling[0] == '\'' {
		tag = stringTag
	}
	return Edit{l.start, l.end, spelling}, outcome{value, tag}, nil
}

// canDropQuotes reports whether a plain scalar could stand where a quoted one does. That may touch its neighbours, and
// its later lines need no indentation.
func (y *YAML) canDropQuotes(n *yaml.Node, l *layout, segments []segment) bool {
	text := y.File.Text
	if l.start == 0 || !strings.Contains(" \t\n[,", text[l.start-1:l.start]) || strings.HasPrefix(text[l.end:], "#") {
		return false
	}
	return !slices.ContainsFunc(segments, func(s segment) bool {
		if s.kind != lineBreak {
			return false
		}
		indentation := s.spelling[strings.LastIndexAny(s.spelling, "\r\n")+1:]
		return l.inFlow || strings.Contains(indentation, "\t") || len(indentation) <= y.indentOf(y.places[n].parent)
	})
}

// parseEdited parses a new text of the file. Edits that undo all earlier ones, as those of a round trip mostly do, give
// a text that has been parsed already.
func (y *YAML) parseEdited(text string) (*YAML, error) {
	unedited := cmp.Or(y.unedited, y)
	if text == unedited.File.Text && y.File.Path == unedited.File.Path {
		return unedited, nil
	}
	after, err := ParseYAML(New(y.File.Path, text))
	if err != nil {
		return nil, err
	}
	after.unedited = unedited
	return after, nil
}

func (y *YAML) verify(text string, intended map[*yaml.Node]outcome) (*YAML, error) {
	after, err := y.parseEdited(text)
	if err != nil {
		return nil, &Error{Path: y.File.Path, Message: fmt.Sprintf("the edited file would not parse (%v)", err)}
	}
	if len(after.Documents) != len(y.Documents) || y.JSON && !after.JSON {
		return nil, &Error{Path: y.File.Path, Message: "the edits would change the structure of the file"}
	}
	if n := firstDifference(y.Documents, after.Documents, intended); n != nil {
		return nil, y.ErrorAt(n, "the edited file would not read back as intended here")
	}
	return after, nil
}

// firstDifference returns the first old node whose twin is not as intended.
// Aliases are compared by name, since all anchors are compared too.
func firstDifference(before, after []*yaml.Node, intended map[*yaml.Node]outcome) *yaml.Node {
	for i, a := range before {
		b := after[i]
		want, changed := intended[a]
		if !changed {
			want = outcome{a.Value, a.Tag}
		}
		if want != (outcome{b.Value, b.Tag}) || a.Kind != b.Kind || a.Anchor != b.Anchor ||
			len(a.Content) != len(b.Content) || !changed && a.Style != b.Style {
			return a
		}
		if n := firstDifference(a.Content, b.Content, intended); n != nil {
			return n
		}
		if n := collidingKey(a, b, intended); n != nil {
			return n
		}
	}
	return nil
}

// collidingKey returns an edited key that now equals another, which would lose a value.
func collidingKey(before, after *yaml.Node, intended map[*yaml.Node]outcome) *yaml.Node {
	var count map[outcome]int
	for i := 0; before.Kind == yaml.MappingNode && i < len(before.Content); i += 2 {
		want, changed := intended[Resolve(before.Content[i])]
		if !changed {
			continue
		}
		if count == nil {
			count = map[outcome]int{}
			for pair := range slices.Chunk(after.Content, 2) {
				key := Resolve(pair[0])
				count[outcome{key.Value, key.Tag}]++
			}
		}
		if count[want] > 1 {
			return before.Content[i]
		}
	}
	return nil
}
