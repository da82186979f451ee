package secret

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/ast"
)

var switchWords = []string{"yes", "no", "true", "false", "on", "off"}

func isSwitch(text string) bool {
	return slices.Contains(switchWords, strings.ToLower(strings.Trim(text, " \t\"',;")))
}

// Spans lists, in order, what [Names.MaskText] masks in a text that is no template, apart from booleans.
func (n *Names) Spans(text string) []ast.Span {
	return slices.DeleteFunc(n.spansIn(text), func(span ast.Span) bool { return isSwitch(span.In(text)) })
}

// Shaped is the function [Shaped], for the packages that this one imports.
func (n *Names) Shaped(text string) bool { return Shaped(text) }

// keyStores are the endings of files that are there to hold keys or passwords.
var keyStores = []string{".pgpass", ".p12", ".pfx", ".jks", ".keytab"}

// CoversFile reports whether a whole file is a secret, as db_password or tls.key is. A script or a configuration with
// such a name has blanks between its words, and is masked only in parts.
func (n *Names) CoversFile(name, text string) bool {
	name = path.Base(name)
	if slices.Contains(keyStores, path.Ext(name)) {
		return true
	}
	named := n.verdictOn(name) == covered || n.verdictOn(strings.TrimSuffix(name, path.Ext(name))) == covered
	text = strings.TrimSpace(text)
	return named && text != "" && (!utf8.ValidString(text) || !strings.ContainsAny(text, " \t"))
}
