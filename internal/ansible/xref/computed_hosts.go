package xref

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// passHostsOn holds the filters and methods whose result still has the hosts' variables, whole.
var passHostsOn = strings.Fields("dict2items values list sort selectattr rejectattr reverse first last")

var queryFilter = lazy.Regexp(`\[\?[^\]]*\]`)

// pickedFromHosts follows the filters that a read of whole hosts goes through, as in
// hostvars | dict2items | selectattr('value.rack', 'defined') | length. If they end in a count or in chosen parts, it
// returns the paths and queries that they name.
func (t *textFinder) pickedFromHosts(read *Read, parents map[ast.Node]ast.Node) (paths []string, picks bool) {
	for subject := read.Node; ; subject = parents[subject] {
		if _, isBracket := parents[subject].(*ast.Paren); isBracket {
			continue
		}
		name, args := applied(parents[subject])
		if len(args) == 0 || args[0] != subject {
			return nil, false
		}
		var named []string
		if name == "selectattr" || name == "rejectattr" || name == "json_query" {
			named = t.inAll(read.Site, args[1:min(2, len(args))], nil)
		}
		for _, arg := range args[1:] {
			if keyword, ok := arg.(*ast.Keyword); ok && keyword.Name == "attribute" {
				named = t.inExpression(read.Site, keyword.Value, nil)
			}
		}
		if slices.ContainsFunc(named, hasUnknownName) {
			return nil, false
		}
		paths = append(paths, named...)
		switch {
		case name == "length" || name == "count" || name == "len":
			return paths, true
		case name == "map":
			return paths, len(named) > 0 && !slices.Contains(named, "value")
		case name == "json_query":
			return paths, !slices.ContainsFunc(named, queriesWholeHosts)
		case !slices.Contains(passHostsOn, name):
			return nil, false
		}
	}
}

// hasUnknownName allows for a query that compares with an unknown text, as in [?rack=='{{ rack }}'].
func hasUnknownName(path string) bool {
	return strings.Contains(strings.ReplaceAll(path, "'"+anyText+"'", ""), anyText)
}

// queriesWholeHosts reports whether a JMESPath query may give more than the members that it names.
func queriesWholeHosts(query string) bool {
	query = queryFilter().ReplaceAllString(query, "")
	return !strings.Contains(query, ".") || strings.Contains(query, ".*") || strings.Contains(query, "@") ||
		strings.HasSuffix(query, ".value")
}
