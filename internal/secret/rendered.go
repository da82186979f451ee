package secret

import "github.com/varmigrate/varmigrate/ast"

// Spans lists, in order, what [Names.MaskText] masks in a text that is no template.
func (n *Names) Spans(text string) []ast.Span { return n.spansIn(text) }

// Shaped is the function [Shaped], for the packages that this one imports.
func (n *Names) Shaped(text string) bool { return Shaped(text) }
