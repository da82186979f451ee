package argo

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

// editFaults lists what is wrong with the change to one file, given the sites reported as rewritten in it.
func editFaults(before, after string, sites []program.Site) []error {
	if before == after {
		return []error{errors.New("sites are reported as rewritten, but the file is unchanged")}
	}
	was, errBefore := readNodes(before)
	now, errAfter := readNodes(after)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return []error{err}
	}
	if !slices.EqualFunc(was, now, sameShape) {
		return []error{errors.New("the structure, a type, an anchor or a comment changed")}
	}

	var faults []error
	lines := slices.Collect(strings.Lines(before))
	mayChange := map[int]bool{}
	for i, old := range was {
		if old.Value == now[i].Value {
			continue
		}
		if i+1 < len(was) && becameExpression(was[i+1], now[i+1]) {
			mayChange[old.Line] = true // the renamed key; its value is checked next
			continue
		}
		if err := sameMeaning(old, now[i]); err != nil {
			faults = append(faults, fmt.Errorf("line %d: %w", old.Line, err))
		}
		first := old.Line
		last := lastLine(was, i, lines)
		for _, site := range sites {
			if site.Line < first || site.Line > last {
				continue
			}
			// Only a literal block maps its text to lines one to one; other styles fold, and may be requoted.
			from, to := first, last
			if old.Style == yaml.LiteralStyle && old.key != "when" {
				from = site.Line
				to = min(last, site.Line+strings.Count(site.Before, "\n"))
			}
			for line := from; line <= to; line++ {
				mayChange[line] = true
			}
		}
	}
	if err := otherLinesKept(lines, after, mayChange); err != nil {
		faults = append(faults, err)
	}
	return faults
}

func sameShape(a, b node) bool {
	comments := func(n node) string { return n.HeadComment + n.LineComment + n.FootComment }
	return a.Kind == b.Kind && len(a.Content) == len(b.Content) && a.ShortTag() == b.ShortTag() &&
		a.Anchor == b.Anchor && comments(a) == comments(b)
}

// lastLine finds where a scalar ends, which the parser does not record: before the next node and its comments.
func lastLine(nodes []node, i int, lines []string) int {
	last := len(lines)
	if i+1 < len(nodes) {
		last = min(last, nodes[i+1].Line-1)
	}
	for ; last > nodes[i].Line; last-- {
		text := strings.TrimSpace(lines[last-1])
		if text != "" && (text[0] != '#' || strings.Contains(nodes[i].Value, text)) {
			break
		}
	}
	return max(last, nodes[i].Line)
}

// otherLinesKept checks that each run of lines that may not change is still there, in order.
func otherLinesKept(lines []string, after string, mayChange map[int]bool) error {
	rest := after
	for start := 0; start < len(lines); start++ {
		end := start
		for end < len(lines) && !mayChange[end+1] {
			end++
		}
		run := strings.Join(lines[start:end], "")
		at := strings.Index(rest, run)
		if at < 0 || start == 0 && at > 0 || end == len(lines) && !strings.HasSuffix(rest, run) {
			return fmt.Errorf("lines %d to %d held no rewritten site, but one of them changed", start+1, end)
		}
		rest = rest[at+len(run):]
		start = end
	}
	return nil
}

func TestEditCheckFindsFaults(t *testing.T) {
	const before = `# top
a: "{{inputs.parameters.a-b}}"

b:  1
source: |
  {{item}}
  {{workflow.name}}
when: "{{item}} == 1"
valueFrom:
  parameter: "{{steps.a.outputs.result}}"
nested: "{{workflow.parameters.{{workflow.parameters.retries}}}}"
step:
  when: >-
    {{status}} ==
    Failed
last: "{{workflow.creationTimestamp}}"
`
	sites := []program.Site{{Line: 2}, {Line: 6}, {Line: 8}, {Line: 10}, {Line: 11}, {Line: 14}, {Line: 16}}
	for _, c := range []struct {
		old, replacement string
		faults           int
	}{
		{"{{inputs.parameters.a-b}}", "{{=inputs.parameters['a-b']}}", 0},
		{"{{inputs.parameters.a-b}}", "{{=inputs.parameters.a-b}}", 1},
		{"  {{item}}", "  {{=item}}", 0},
		{"  {{item}}", "  {{=lower(item)}}", 1},
		{"{{workflow.name}}", "{{=workflow.name}}", 1},
		{"{{item}} == 1", "{{=item}} == 1", 0},
		{"{{item}} == 1", "{{= item == '1' }}", 1},
		{`parameter: "{{steps.a.outputs.result}}"`, "expression: steps.a.outputs.result", 0},
		{`parameter: "{{steps.a.outputs.result}}"`, "expression: steps.b.outputs.result", 1},
		{"{{workflow.parameters.{{workflow.parameters.retries}}}}", "{{=workflow.parameters[workflow.parameters['retries']]}}", 0},
		{"{{workflow.parameters.{{workflow.parameters.retries}}}}", "{{=workflow.parameters[workflow.parameters.retries]}}", 1},
		{"{{status}} ==\n    Failed", "{{= trim(status) == 'Failed' }}", 0},
		{"{{workflow.creationTimestamp}}", "{{=workflow.creationTimestamp.RFC3339}}", 0},
		{"{{workflow.creationTimestamp}}", "{{=workflow.creationTimestamp}}", 1},
		{"b:  1", "b: 1", 1},
		{"# top", "# Top", 1},
		{"\n\n", "\n", 1},
	} {
		after := strings.Replace(before, c.old, c.replacement, 1)
		if faults := editFaults(before, after, sites); len(faults) != c.faults {
			t.Errorf("%q -> %q: want %d faults, got %q", c.old, c.replacement, c.faults, faults)
		}
	}
}
