package xref

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// NamesIn lists, in order, the names that some sites read by any route. A computed name stands for the defined ones
// that fit it. If all do, it stands for those that its expression has as a string or a key.
func (x *Index) NamesIn(sites ...*ansible.Site) []string {
	var names []string
	for _, site := range sites {
		reads := x.ReadsIn(site)
		for i := range reads {
			if read := &reads[i]; read.IsComputed() {
				names = append(names, x.likelyNames(read)...)
			} else {
				names = append(names, read.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Clip(slices.Compact(names))
}

func (x *Index) likelyNames(computed *Read) []string {
	var names []string
	if strings.Trim(computed.Name, ansible.Wildcard+"_") != "" {
		for name := range x.Definitions {
			if computed.MayRead(name) {
				names = append(names, name)
			}
		}
		return names
	}
	for _, literal := range ast.All[*ast.String](computed.Root) {
		names = append(names, strings.FieldsFunc(literal.Value, func(r rune) bool { return !isWordLetter(r) })...)
	}
	for _, member := range ast.All[*ast.Member](computed.Root) {
		names = append(names, member.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return x.Definitions[name] == nil })
}

// unplaced stands for the file of a value where no place is asked for.
var unplaced = varfile.NewFile(source.New("", ""), "")

// NamesInValue is [Index.NamesIn] for the sites at and below a node.
func (x *Index) NamesInValue(n *yaml.Node) []string { return x.NamesIn(x.sitesInValue(n)...) }

func (x *Index) sitesInValue(n *yaml.Node) []*ansible.Site {
	switch n = source.Resolve(n); {
	case n == nil || n.Tag == "!unsafe" || source.IsVaulted(n):
	case n.Kind != yaml.ScalarNode:
		var sites []*ansible.Site
		for _, child := range n.Content {
			sites = append(sites, x.sitesInValue(child)...)
		}
		return sites
	case x.byScalar()[n] != nil:
		return []*ansible.Site{x.byScalar()[n]}
	case ansible.Templated(n.Value):
		return []*ansible.Site{x.SiteOf(unplaced, n, ansible.Value)}
	}
	return nil
}

// SiteAt returns the site that a scalar is when it is read in some form, which an alias may do anywhere.
func (x *Index) SiteAt(f *varfile.File, scalar *yaml.Node, form ansible.Form) *ansible.Site {
	if site := x.byScalar()[scalar]; site != nil && site.Form == form && site.Text == scalar.Value {
		return site
	}
	return x.SiteOf(f, scalar, form)
}
