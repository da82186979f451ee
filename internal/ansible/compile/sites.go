package compile

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
	"github.com/varmigrate/varmigrate/internal/lang/tojinja"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/nearest"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

func mentionsExpr(text string) bool { return scoped.ExprSignAt(text) >= 0 }

func (c *compiler) compileSites() {
	c.erasable = parallel.Map(c.Reads, (*reach.Read).Erasable)
	var sites []*ansible.Site
	for _, f := range c.Project.Files() {
		sites = append(sites, c.Project.Sites(f)...)
	}
	early := parallel.Map(sites, c.compileAlone)
	for i, site := range sites {
		if syntax, ok := errors.AsType[*ast.SyntaxError](site.Err); ok && mentionsExpr(site.Text) {
			c.failAt(site, syntax.Span, "%s", syntax.Message)
		}
		if c.consumed[site.Scalar] {
			continue
		}
		edits := early[i]
		if edits == nil {
			edits = c.siteEdits(site)
		}
		if len(edits) > 0 {
			// A condition needed its quotes for the braces of the tag.
			change := source.Change{
				Scalar:  site.Scalar,
				Edits:   edits,
				Unquote: site.Form == ansible.Condition && site.HasExpr(),
			}
			c.changes[site.File] = append(c.changes[site.File], change)
		}
	}
	c.checkStrays()
}

// compileAlone gives the edits of a site that needs no change elsewhere and has no error, as most do. It returns nil
// for any other. It changes nothing, so several may run at once.
func (c *compiler) compileAlone(site *ansible.Site) []source.Edit {
	// A fallback after ?? may need a twin, even if the read before it is erasable.
	if !site.HasExpr() || c.consumed[site.Scalar] || c.wrappers[site.Scalar] != nil || strings.Contains(site.Text, "??") {
		return nil
	}
	for _, read := range c.ReadsOf(site) {
		if !c.isPlainVariable(read) || len(returningRoles(read)) > 0 {
			return nil
		}
	}
	alone := &compiler{Analysis: c.Analysis, erasable: c.erasable}
	edits := alone.siteEdits(site)
	if len(alone.Errors)+len(alone.Warnings) > 0 {
		return nil
	}
	return edits
}

func (c *compiler) siteEdits(site *ansible.Site) []source.Edit {
	return append(c.exprEdits(site), c.jinjaEdits(site)...)
}

// printed writes a converted expression of a tag, laid out as its source is.
func printed(site *ansible.Site, laidOut layout.Text, tag jinja.Tag, converted ast.Node) string {
	quote := site.FirstQuote(tag.Span)
	style := tojinja.Style{
		DoubleQuotes:  quote == '"',
		RawStrings:    tag.Keyword == "" && site.Form != ansible.WholeFile && site.Form != ansible.Condition,
		Unconditional: tag.Keyword == "if" || tag.Keyword == "elif" || tag.Keyword == "for",
		Source:        laidOut,
	}
	if site.Form == ansible.Condition && site.HasStyle(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) {
		style.Unquoted = true
		text := tojinja.Print(converted, style)
		if value := layout.Unfolded(text); source.QuoteLine(value, false) == value {
			return text
		}
		style.Unquoted = false
	}
	if site.HasStyle(yaml.SingleQuotedStyle) {
		style.InSingleQuotes = true
		style.DoubleQuotes = quote != '\''
	}
	return tojinja.Print(converted, style)
}

func (c *compiler) exprEdits(site *ansible.Site) []source.Edit {
	if !site.HasExpr() {
		return nil
	}
	byRoot := map[ast.Node][]*reach.Read{}
	for _, read := range c.ReadsOf(site) {
		byRoot[read.Root] = append(byRoot[read.Root], read)
	}
	edits := make([]source.Edit, 0, 2*len(site.Tags()))
	laidOut := site.Layout()
	for _, tag := range site.Tags() {
		if !tag.Marks.Expr {
			continue
		}
		first := len(edits) // edits that are in order need no sorting
		for _, root := range tag.Exprs {
			converted := c.convertAsWritten(site, root, byRoot[root], laidOut)
			if wrap := c.wrappers[site.Scalar]; wrap != nil {
				converted = wrap(converted)
			}
			edits = append(edits, site.Respell(laidOut, root.Range(), printed(site, laidOut, tag, converted))...)
		}
		root := tag.Exprs[0].Range()
		sign := tag.SignAt()
		switch {
		case site.Form != ansible.Condition:
			edits = slices.Insert(edits, first, source.Edit{Start: sign.Start, End: sign.End})
		case strings.TrimSpace(site.Text) != tag.In(site.Text) || tag.Keyword != "":
			c.failAt(site, tag.Span, "a condition in expr must be one tag and nothing else")
		case site.Shared:
			c.failAt(site, tag.Span, "an alias uses this text both as a condition and as a value; write it out twice")
		default:
			edits = slices.Insert(edits, first, source.Edit{Start: tag.Start, End: root.Start})
			edits = append(edits, source.Edit{Start: root.End, End: tag.End})
		}
	}
	return edits
}

// jinjaEdits keeps Jinja's names from seeing the keys of a namespace, which compile loads as variables of their own.
func (c *compiler) jinjaEdits(site *ansible.Site) []source.Edit {
	var edits []source.Edit
	for _, read := range c.ReadsOf(site) {
		c.checkMissingSign(read)
		switch {
		case read.Chain != nil || read.Guessed || c.isErasable(read):
		case read.Fixed:
			c.failAt(
				site,
				read.Node.Range(),
				"once compiled, this would find the %s of a namespace; rename that key",
				read.Name,
			)
		default:
			converted, _ := tojinja.Convert(c.lowered(read).value, c.IsMacro) // it is built of what Jinja has
			at := read.Node.Range()
			edits = append(
				edits,
				source.Edit{Start: at.Start, End: at.End, Text: tojinja.Print(&ast.Paren{X: converted}, tojinja.Style{})},
			)
		}
	}
	return edits
}

// convert gives one of a site's expressions in Jinja. Its own reads must be among those given. After an error, which it
// notes, the result stands for nothing.
func (c *compiler) convert(site *ansible.Site, root ast.Node, reads []*reach.Read) ast.Node {
	return c.convertAsWritten(site, root, reads, "")
}

func (c *compiler) convertAsWritten(
	site *ansible.Site,
	root ast.Node,
	reads []*reach.Read,
	laidOut layout.Text,
) ast.Node {
	converted, err := tojinja.ConvertAsWritten(c.withoutScopes(site, root, reads), c.IsMacro, laidOut)
	if refused, ok := errors.AsType[*tojinja.Error](err); ok {
		if refused.At == (ast.Span{}) {
			refused.At = root.Range()
		}
		c.failAt(site, refused.At, "%s", refused.Reason)
		return &ast.Nil{}
	}
	return converted
}

func (c *compiler) withoutScopes(site *ansible.Site, root ast.Node, reads []*reach.Read) ast.Node {
	var references []scoped.Reference
	byNode := map[ast.Node]*reach.Read{}
	facts := map[ast.Node]bool{}
	chains := map[ast.Node]bool{}
	for _, read := range reads {
		if at, span := read.Node.Range(), root.Range(); !read.Fixed && span.Start <= at.Start && at.End <= span.End {
			references = append(references, read.Reference)
			byNode[read.Node] = read
			c.check(read)
		}
	}
	for _, call := range ast.All[*ast.Call](root) {
		const misplaced = "the %s lookup must be the whole value of one of a play's vars"
		if _, ok := scoped.LookupArguments(call, scoped.VarsFileLookup); ok {
			c.failAt(site, call.Span, misplaced+", or of a lazy set", scoped.VarsFileLookup)
		}
		if _, ok := scoped.LookupArguments(call, scoped.PromptLookup); ok {
			c.failAt(site, call.Span, misplaced, scoped.PromptLookup)
		}
	}
	lowered := scoped.Lowering{
		Read: func(reference scoped.Reference) ast.Node {
			value := layout.Place(c.valueOfRead(byNode[reference.Node]), reference.Node.Range())
			if len(reference.Chain) > 1 {
				chains[value] = true
			}
			facts[value] = scoped.IsHostFacts(reference.Node)
			return value
		},
		ReadOr: func(reference scoped.Reference, fallback ast.Node) ast.Node {
			return layout.Place(c.lowered(byNode[reference.Node]).or(fallback), layout.Joining(reference.Node, fallback))
		},
	}.Apply(root, references)
	return tree.Replace(lowered, func(n ast.Node) ast.Node {
		// The brackets of (Play.x ?? x) go with the operator.
		if paren, ok := n.(*ast.Paren); ok && chains[paren.X] {
			if name, ok := paren.X.(*ast.Index); ok {
				return &ast.Index{Span: paren.Span, X: name.X, Key: name.Key, Optional: name.Optional}
			}
		}
		// Ansible's own documentation writes ansible_facts['os_family'].
		if member, ok := n.(*ast.Member); ok && facts[member.X] && !isCalled(lowered, member) {
			key := &ast.String{Span: ast.Span{Start: member.End - len(member.Name), End: member.End}, Value: member.Name}
			return &ast.Index{Span: member.Span, X: member.X, Key: key, Optional: member.Optional}
		}
		return nil
	})
}

// isErasable knows the answer for all reads but the few that are found while the sites are compiled.
func (c *compiler) isErasable(read *reach.Read) bool {
	if read.Number < len(c.erasable) {
		return c.erasable[read.Number]
	}
	return read.Erasable()
}

// isPlainVariable reports whether a read compiles to its name alone.
func (c *compiler) isPlainVariable(read *reach.Read) bool {
	return c.isErasable(read) && !c.Reader.IsNamespace(read.Name)
}

// valueOfRead is the value of [compiler.lowered], which for most reads needs none of that one's work.
func (c *compiler) valueOfRead(read *reach.Read) ast.Node {
	if c.isPlainVariable(read) {
		return variable(read.Name)
	}
	return c.lowered(read).value
}

func isCalled(root ast.Node, member *ast.Member) bool {
	return slices.ContainsFunc(
		ast.All[*ast.Call](root),
		func(call *ast.Call) bool { return call.Func == ast.Node(member) },
	)
}

func (c *compiler) check(read *reach.Read) {
	_, isScope := scoped.ScopeNamed(read.Name)
	switch {
	case isScope && read.Naked():
		c.failAt(
			read.Site,
			read.Node.Range(),
			"%s is a scope, and needs a name after it; a variable of that name must be renamed",
			read.Name,
		)
	case read.Name == "Roles" && read.Chain[0].Scope == scoped.Play:
		c.failAt(read.Site, read.Node.Range(), "Play.Roles needs a role and a name after it")
	case c.UnknownScope(read):
		c.failAt(read.Site, read.Node.Range(), "there is no scope %s; %s", read.Name, adviceOnScope(read.Name))
	}
	for _, from := range read.Chain {
		if from.Role != "" &&
			!slices.ContainsFunc(c.Project.Roles(), func(role *ansible.Role) bool { return role.Name == from.Role }) {
			c.failAt(read.Site, read.Node.Range(), "the project has no role %s", from.Role)
		}
	}
	c.noteReturned(read)
}

func adviceOnScope(unknown string) string {
	var scopes []string
	for _, scope := range scoped.Order {
		scopes = append(scopes, string(scope))
	}
	if near, ok := nearest.Name(unknown, scopes); ok {
		return "did you mean " + near + "?"
	}
	return "the scopes are " + strings.Join(scopes, ", ")
}

// checkStrays warns of files that have expr tags and that nothing is seen to use as Ansible's.
func (c *compiler) checkStrays() {
	for f := range c.Verbatim {
		if c.Verbatim.MayBeMeantAsExpr(c.Project, f) {
			const advice = "the file is used as it is, or with other delimiters, so this tag is not compiled; " +
				"if that is right, list the file under verbatim in .varmigrate.yaml"
			c.Warnings = append(c.Warnings, f.File.ErrorAt(scoped.ExprSignAt(f.Text), advice))
		}
	}
	for _, path := range c.Project.Paths {
		if !strings.HasSuffix(path, ".j2") {
			continue
		}
		if f := c.Project.Loader.Load(path); c.Project.Kind(f) == 0 && c.Verbatim[f] == 0 && mentionsExpr(f.Text) {
			at := scoped.ExprSignAt(f.Text)
			c.Warnings = append(
				c.Warnings,
				f.File.ErrorAt(
					at,
					"no task is seen to render this file, so it is copied as it is; move it to a templates folder",
				),
			)
		}
	}
}
