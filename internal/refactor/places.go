// Package refactor finds where an Ansible variable is spelt, and renames it.
//
// A rename goes by the name, in the whole project: every definition and every read changes together, so the same
// definition wins everywhere. It is refused where something depends on the name in a way that cannot be edited.
package refactor

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/keyvalue"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Place is a range of bytes in a file. It is empty where the exact spelling is not known.
type Place struct {
	File       *varfile.File
	Start, End int
}

// A Remark says something of a place. Its File is nil if it has none. It never quotes a value.
type Remark struct {
	Place
	Why string
}

func (r Remark) String() string {
	if r.File == nil {
		return r.Why
	}
	return r.File.File.ErrorAt(r.Start, r.Why).Error()
}

func (p Place) path() string {
	if p.File == nil {
		return ""
	}
	return p.File.Path
}

func (p Place) spells(name string) bool { return p.File != nil && p.File.Text[p.Start:p.End] == name }

func comparePlaces(a, b Place) int { return cmp.Or(cmp.Compare(a.path(), b.path()), a.Start-b.Start) }

func inOrder(remarks []Remark) []Remark {
	compare := func(a, b Remark) int { return cmp.Or(comparePlaces(a.Place, b.Place), cmp.Compare(a.Why, b.Why)) }
	slices.SortFunc(remarks, compare)
	return slices.CompactFunc(remarks, func(a, b Remark) bool { return compare(a, b) == 0 })
}

func atOffset(f *varfile.File, offset int) Place { return Place{f, offset, offset} }

// atLine gives the start of a line's content.
func atLine(f *varfile.File, line int) Place {
	if f == nil || f.Path == "" {
		return Place{}
	}
	offset := sort.Search(len(f.Text), func(at int) bool {
		found, _ := f.Position(at)
		return found >= line
	})
	return atOffset(f, len(f.Text)-len(strings.TrimLeft(f.Text[offset:], " \t\ufeff")))
}

// spelling gives the place of a name at an offset of a file. It is empty if an escape or a line break is in the way.
func spelling(f *varfile.File, offset int, name string) Place {
	if strings.HasPrefix(f.Text[offset:], name) {
		return Place{f, offset, offset + len(name)}
	}
	return atOffset(f, offset)
}

// inScalar gives the place of a name at an offset of a scalar's value. With no name, it gives that of the offset.
func inScalar(f *varfile.File, scalar *yaml.Node, offset int, name string) Place {
	parsed, err := f.YAML()
	if err != nil || scalar.Line == 0 {
		return atLine(f, scalar.Line)
	}
	return spelling(f, parsed.Offset(scalar, offset), name)
}

func atNode(f *varfile.File, n *yaml.Node) Place {
	if n.Kind == yaml.ScalarNode {
		return inScalar(f, n, 0, "")
	}
	return atLine(f, n.Line)
}

// inSite is inScalar for an offset of a site's text.
func inSite(site *ansible.Site, offset int, name string) Place {
	if site.Scalar == nil {
		return spelling(site.File, offset, name)
	}
	if task := site.Task; task != nil && task.BareOption() != "" && site.Scalar == task.Arg(task.BareOption()) {
		for _, arg := range argumentsOnLine(task) {
			if arg.Key != task.BareOption() {
				continue
			}
			if arg.ValueSpan.In(task.ModuleValue.Value) != site.Text {
				return atNode(site.File, task.ModuleValue)
			}
			return inScalar(site.File, task.ModuleValue, arg.ValueSpan.Start+offset, name)
		}
	}
	return inScalar(site.File, site.Scalar, site.Shift+offset, name)
}

func atExpression(site *ansible.Site, n ast.Node) Place { return inSite(site, n.Range().Start, "") }

func argumentsOnLine(task *ansible.Task) []keyvalue.Argument {
	args, _ := keyvalue.Split(source.Text(task.ModuleValue), false)
	return args
}

func isWordByte(text string, at int) bool {
	return 0 <= at && at < len(text) && layout.IsWordPart(text[at])
}

// wordsIn lists the offsets at which a text has a word that is no part of a longer one.
func wordsIn(text, word string) (offsets []int) {
	for from := 0; word != ""; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		at += from
		if !isWordByte(text, at-1) && !isWordByte(text, at+len(word)) {
			offsets = append(offsets, at)
		}
		from = at + len(word)
	}
	return offsets
}

func hasWord(text, word string) bool { return len(wordsIn(text, word)) > 0 }

// lineAround gives the line that holds an offset, without its line break.
func lineAround(text string, offset int) ast.Span {
	line := ast.Span{Start: strings.LastIndexAny(text[:offset], "\r\n") + 1, End: len(text)}
	if length := strings.IndexAny(text[offset:], "\r\n"); length >= 0 {
		line.End = offset + length
	}
	return line
}
