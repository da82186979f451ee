package types

import (
	"strconv"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A scope is one text with expressions in it, and tells what their names stand for.
type scope struct {
	place
	// site is set if the index has the text's reads. Otherwise references holds them.
	site       *ansible.Site
	references []scoped.Reference
	template   *ast.Template
	text       string
}

func (s *scope) referenceAt(n ast.Node) *scoped.Reference {
	if s.site != nil {
		if read := s.index.ReadAt(s.site, n); read != nil {
			return read.Reference
		}
		return nil
	}
	for i := range s.references {
		if s.references[i].Node == n {
			return &s.references[i]
		}
	}
	return nil
}

type localName struct {
	template *ast.Template
	file     *varfile.File
	task     *ansible.Task
	name     string
}

// A binder is a statement that sets a name. It has a block if it opens one.
type binder struct {
	statement *ast.Statement
	block     *ast.Block
	// target is the index in the statement's Binds, or -1 for the name of a macro.
	target int
}

// ofLocal joins all that a template sets a name to, wherever it does so.
func (s *scope) ofLocal(name string) Type {
	if s.template == nil {
		return unknown
	}
	binders := s.bindersOf(name)
	switch {
	case len(binders) == 0 && name == "loop":
		return loopState()
	case len(binders) == 0:
		return unknown
	}
	return once(s.locals, localName{s.template, s.file, s.task, name}, func() Type {
		return unionOf(binders, func(b binder) Type { return s.ofBinder(b, name) }).mutable()
	})
}

func (s *scope) bindersOf(name string) []binder {
	byName, ok := s.binders[s.template]
	if !ok {
		byName = map[string][]binder{}
		addBinders(byName, s.template.Parts)
		s.binders[s.template] = byName
	}
	return byName[name]
}

func addBinders(byName map[string][]binder, parts []ast.Node) {
	add := func(statement *ast.Statement, block *ast.Block) {
		if statement.Keyword == "macro" {
			byName[statement.Name] = append(byName[statement.Name], binder{statement, block, -1})
		}
		for i, target := range statement.Binds {
			if alias, ok := target.(*ast.Keyword); ok {
				byName[alias.Name] = append(byName[alias.Name], binder{statement, block, i})
			}
			for _, name := range ast.All[*ast.Name](target) {
				byName[name.Name] = append(byName[name.Name], binder{statement, block, i})
			}
		}
	}
	for _, part := range parts {
		switch part := part.(type) {
		case *ast.Statement:
			add(part, nil)
		case *ast.Block:
			add(part.Clauses[0].Tag, part)
			for _, clause := range part.Clauses {
				addBinders(byName, clause.Body)
			}
		}
	}
}

func (s *scope) ofBinder(b binder, name string) Type {
	statement := b.statement
	switch keyword := statement.Keyword; {
	case keyword == "for":
		return unpacked(statement.Binds[b.target], name, s.of(statement.Exprs[0]).Element())
	case keyword == "set" && b.block != nil:
		return union(text, unknown)
	case (keyword == "set" || keyword == "with") && b.target < len(statement.Exprs):
		return unpacked(statement.Binds[b.target], name, s.of(statement.Exprs[b.target]))
	}
	return unknown
}

// unpacked gives the part of a value that goes to one name of a target such as key, value.
func unpacked(target ast.Node, name string, value Type) Type {
	switch target := ast.Unparen(target).(type) {
	case *ast.Name:
		return value
	case *ast.Tuple:
		for i, item := range target.Items {
			if part, ok := item.(*ast.Name); ok && part.Name == name {
				return value.Field(strconv.Itoa(i))
			}
		}
	}
	return unknown
}

// ofMacro gives the result of calling a name, if the template has a macro of that name. Before 2.19 that is text. From
// then on a macro that prints one value returns it as it is.
func (s *scope) ofMacro(name string) (Type, bool) {
	if s.template == nil {
		return Type{}, false
	}
	binders := s.bindersOf(name)
	if len(binders) != 1 || binders[0].target >= 0 || binders[0].block == nil {
		return unknown, len(binders) > 0
	}
	return once(s.locals, localName{s.template, s.file, s.task, name + "()"}, func() Type {
		return union(s.ofBody(binders[0].block.Clauses[0].Body), text.unlikely())
	}), true
}
