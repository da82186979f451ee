package rules

// This file has argo-when-type's checks that run a when, as the controller does.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/argo/engine"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/secret"
)

// anyValues stand for all that a tag may paste in: each type, and two values for the brackets after in.
var anyValues = []string{"true", "false", "1", "a", "0", "'a', 'b'"}

// checkValues finds a condition that fails on a value which the manifests show, or on every value.
func checkValues(p *check.Pass, w *workflowSite) {
	if w.condition == nil || w.hasBadTag {
		return
	}
	if rest := strings.TrimSpace(w.Value[w.condition.Range().End:]); rest != "" {
		start := strings.LastIndex(w.Value, rest)
		p.Report(check.Diagnostic{
			Place:   w.At(ast.Span{Start: start, End: start + len(rest)}),
			Message: "govaluate ignores this part of the condition, which follows a closing bracket",
			Advice:  "join the parts with && or ||",
		})
		return
	}
	if part := w.failingPart(w.condition); part != nil {
		p.Report(alwaysFailing(w, part))
		return
	}
	condition, tags := w.runnable(ast.Span{End: len(w.Value)})
	for i, tag := range tags {
		values := w.written(tag)
		if bad := slices.IndexFunc(values, func(value string) bool { return condition.FailsOn(i, value) }); bad >= 0 {
			d := mayBe(w, tag, values[bad], "on which this condition fails")
			d.Advice = adviceForValue(w, tag, values[bad])
			p.Report(d)
		}
	}
}

// failingPart finds an operand of && or ||, or else the whole condition, that fails whenever it is reached.
func (w *workflowSite) failingPart(n ast.Node) ast.Node {
	if pair, ok := ast.Unparen(n).(*ast.Binary); ok && tree.IsLogical(pair.Op) {
		return cmp.Or(w.failingPart(pair.Left), w.failingPart(pair.Right))
	}
	if part, _ := w.runnable(n.Range()); part.AlwaysFails() {
		return n
	}
	return nil
}

func alwaysFailing(w *workflowSite, part ast.Node) check.Diagnostic {
	d := check.Diagnostic{
		Place:   w.At(part.Range()),
		Message: "this fails or gives no boolean, whether the tags hold words, numbers or booleans",
		Advice:  "compare values of one type; a tag in quotes is always a string",
	}
	for _, pair := range ast.All[*ast.Binary](part) {
		switch ast.Unparen(pair.Right).(type) {
		case *ast.Tuple, *ast.Tag:
		default:
			if pair.Op == ast.In {
				d.Place = w.At(pair.Right.Range())
				d.Message = "one value in brackets is no list to govaluate, so in fails on every input"
				d.Advice = "compare with =="
			}
		}
	}
	return d
}

// runnable cuts a part of the condition at its tags, and gives the first tag of each variable.
func (w *workflowSite) runnable(part ast.Span) (condition engine.Condition, tags []*ast.Tag) {
	// One variable may keep another's part from running, by having a value that the condition names.
	var named []string
	ast.Walk(w.condition, func(n ast.Node) bool {
		if !overlap(n, part) {
			return false
		}
		switch n := n.(type) {
		case *ast.Name, *ast.Float:
			named = append(named, n.Range().In(w.Value))
		case *ast.String:
			named = append(named, n.Value)
		case *ast.Time:
			named = append(named, n.Text)
		}
		return true
	})
	slices.Sort(named)
	named = slices.Compact(named)
	index := map[string]int{}
	end := part.Start
	for _, tag := range w.tags {
		if !overlap(tag, part) {
			continue
		}
		name, isVariable := argo.VariableName(tag.Tag)
		if !isVariable {
			name = tag.Body
		}
		if _, seen := index[name]; !seen {
			index[name] = len(tags)
			tags = append(tags, tag.Tag)
			condition.Values = append(condition.Values, slices.Concat(w.written(tag.Tag), anyValues, named))
		}
		condition.Texts = append(condition.Texts, w.Value[end:tag.Start])
		condition.Slots = append(condition.Slots, index[name])
		end = tag.End
	}
	condition.Texts = append(condition.Texts, w.Value[end:part.End])
	return condition, tags
}

func adviceForValue(w *workflowSite, tag *ast.Tag, value string) string {
	for _, pair := range ast.All[*ast.Binary](w.condition) {
		if ast.Unparen(pair.Right).Range() == tag.Span && pair.Op == ast.In {
			return "one value in brackets is no list to govaluate; give it twice, or write the condition as one {{= }} tag"
		}
		if (pair.Left.Range() == tag.Span || pair.Right.Range() == tag.Span) && !strings.ContainsAny(value, `'"`) &&
			(pair.Op == ast.Equal || pair.Op == ast.NotEqual || pair.Op == ast.In || pair.Op == ast.Matches) {
			return "put the tag in quotes"
		}
	}
	return "change the value, or write the condition as one {{= }} tag"
}

// mayBe is the finding that a tag is shown to have a value that does harm.
func mayBe(w *workflowSite, tag *ast.Tag, value, consequence string) check.Diagnostic {
	name, _ := argo.VariableName(tag)
	return valueFault(w, tag.Span, name, value, consequence)
}

func valueFault(w *workflowSite, at ast.Span, name, value, consequence string) check.Diagnostic {
	spelling := check.Shorten(strconv.Quote(value))
	return check.Diagnostic{
		Place:   w.At(at),
		Message: fmt.Sprintf("%s may be %s, %s", name, spelling, consequence),
		Quoted:  []check.QuotedValue{{Name: name, File: w.File, Value: value, Shown: spelling, Masked: secret.Masked}},
	}
}
