package scoped

import "github.com/varmigrate/varmigrate/ast"

// The lookups that replace vars_files, include_vars and vars_prompt.
const (
	VarsFileLookup = "vars_file"
	PromptLookup   = "prompt"
)

// PromptOptions are the options of the prompt lookup, which are those of vars_prompt.
var PromptOptions = []string{"default", "private", "confirm", "encrypt", "salt_size", "salt", "unsafe"}

// WholeTag returns the expression of a text that is one tag and nothing else.
func WholeTag(template *ast.Template) (*ast.Output, bool) {
	if template == nil || len(template.Parts) != 1 {
		return nil, false
	}
	output, ok := template.Parts[0].(*ast.Output)
	return output, ok
}

// LookupArguments returns the further arguments of n if it is a call of the named lookup.
func LookupArguments(n ast.Node, lookup string) ([]ast.Node, bool) {
	if call, ok := n.(*ast.Call); ok && len(call.Args) > 0 {
		callee, isName := call.Func.(*ast.Name)
		first, isText := call.Args[0].(*ast.String)
		return call.Args[1:], isName && isText && callee.Name == "lookup" && first.Value == lookup
	}
	return nil, false
}

// WholeLookup is [LookupArguments] for a text that is one expr tag and nothing else.
func WholeLookup(template *ast.Template, lookup string) ([]ast.Node, bool) {
	if output, ok := WholeTag(template); ok && output.Expr {
		return LookupArguments(output.X, lookup)
	}
	return nil, false
}

// Option returns the value of a key of the map literal that ends a lookup's arguments, or nil.
func Option(args []ast.Node, key string) ast.Node {
	if len(args) == 0 {
		return nil
	}
	if options, ok := args[len(args)-1].(*ast.Map); ok {
		for _, pair := range options.Pairs {
			if name, ok := pair.Key.(*ast.String); ok && name.Value == key {
				return pair.Value
			}
		}
	}
	return nil
}

// Names returns the arguments of a vars_file lookup without its options.
func Names(args []ast.Node) []ast.Node {
	if len(args) > 0 {
		if _, ok := args[len(args)-1].(*ast.Map); ok {
			return args[:len(args)-1]
		}
	}
	return args
}
