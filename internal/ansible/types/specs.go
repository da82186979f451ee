package types

import (
	"cmp"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// optionOf gives a role's argument spec for a name, or nil.
func (in *Inferrer) optionOf(role *ansible.Role, name string) *varfile.Var {
	if role == nil {
		return nil
	}
	options, ok := in.options[role]
	if !ok {
		options = role.Options()
		in.options[role] = options
	}
	return options.Get(name)
}

// ofSpecification gives the type of an option or a returned value as its documentation has it. Ansible lets pass all
// that it could convert to that type, so the value may also be of another.
func ofSpecification(spec *yaml.Node) Type {
	return union(ofDeclared(source.Text(source.Get(spec, "type")), spec), unknown).with(Presumed)
}

func ofDeclared(declared string, spec *yaml.Node) Type {
	switch declared {
	case "bool", "boolean":
		return boolean
	case "int", "float":
		return number
	case "str", "string", "path":
		return text
	case "list":
		return listBy(func() Type {
			elements := source.Text(source.Get(spec, "elements"))
			if elements == "list" {
				return just(List)
			}
			return union(ofDeclared(elements, spec), unknown)
		})
	case "dict":
		return ofSpecifications(
			cmp.Or(source.Get(spec, "options"), source.Get(spec, "suboptions"), source.Get(spec, "contains")),
		)
	}
	return unknown
}

func ofSpecifications(byName *yaml.Node) Type {
	return mappingBy(func(key string) Type { return ofSpecification(source.Get(byName, key)) })
}

// ofOwnModule gives the result of a module whose source is in the project, and the zero Type for any other.
func (in *Inferrer) ofOwnModule(name string) Type {
	if in.modulePaths == nil {
		in.modulePaths = map[string]string{}
		for _, path := range in.index.Paths {
			if !strings.HasSuffix(path, ".py") {
				continue
			}
			if folder := filepath.Base(filepath.Dir(path)); folder == "library" || folder == "modules" {
				in.modulePaths[strings.TrimSuffix(filepath.Base(path), ".py")] = path
			}
		}
	}
	path, ok := in.modulePaths[name]
	if !ok {
		return Type{}
	}
	return once(in.modules, name, func() Type { return ofModuleSource(in.index.Loader.Load(path).Text) })
}

// ofModuleSource reads a module's RETURN. A module that returns one of its options is taken to keep that option's
// fields, which RETURN seldom repeats.
func ofModuleSource(code string) Type {
	returned := docstring(code, "RETURN")
	options := source.Get(docstring(code, "DOCUMENTATION"), "options")
	return mappingBy(func(key string) Type {
		spec := source.Get(returned, key)
		option := source.Get(options, key)
		if spec != nil && source.Get(spec, "contains") == nil && source.Get(option, "suboptions") != nil &&
			source.Text(source.Get(spec, "type")) == source.Text(source.Get(option, "type")) {
			return ofSpecification(option)
		}
		return ofSpecification(spec)
	})
}

var docstringStart = lazy.Regexp(`(?m)^(RETURN|DOCUMENTATION) *= *r?('''|""")`)

// docstring parses the YAML that a Python file assigns to a name. It gives nil if there is none.
func docstring(code, name string) *yaml.Node {
	for _, at := range docstringStart().FindAllStringSubmatchIndex(code, -1) {
		if code[at[2]:at[3]] != name {
			continue
		}
		body, _, _ := strings.Cut(code[at[1]:], code[at[4]:at[5]])
		if documents, err := source.DecodeDocuments(body); err == nil && len(documents) > 0 {
			if root := documents[0]; root.Kind == yaml.DocumentNode && len(root.Content) > 0 {
				return root.Content[0]
			}
			return documents[0]
		}
	}
	return nil
}
