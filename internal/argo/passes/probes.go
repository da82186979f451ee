package passes

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/argo/engine"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

var edgeValues = []string{
	"true",
	"false",
	"0",
	"1",
	"a",
	"-1",
	"2.5",
	"",
	"True",
	"1.0",
	"01",
	"-0",
	"10",
	"9",
	" true\n",
	" ",
	"NaN",
	"b_2",
	"a b",
	"x-y",
	"2024-01-02",
	"2024-01-02 00:00",
	"3:04PM",
	"10:04AM",
}

// printedValues are what jq and its kin print, and other text with quotes, brackets or backslashes in it.
var printedValues = []string{
	`"a"`, `'a'`, `""`, `"1"`, `"true"`, `"a b"`, `"a\nb"`, `"a\"b"`, `[]`, `["a"]`, `a\nb`, `A\b`,
}

// probes chooses the values on which the executed check runs a condition.
func (m *merger) probes() []engine.Variable {
	var literals []ast.Node
	ast.Walk(m.tree, func(n ast.Node) bool {
		_, constant := constantText(n)
		if constant {
			literals = append(literals, n)
		}
		return !constant
	})
	var variables []engine.Variable
	for _, v := range m.variables {
		own := m.compared[v.Name]
		candidates := slices.Concat(valuesOf(own), valuesOf(literals), neighboursOf(literals), edgeValues)
		candidates = slices.DeleteFunc(candidates, func(value string) bool { return !m.canBe(v, value) })
		if mayBringQuotes(v) {
			candidates = slices.Concat(candidates, printedValues, m.quotedForms(v, literals))
		}
		variables = append(variables, engine.Variable{
			Names:  []string{v.Name, v.Path},
			Probes: distinct(candidates),
			Shown:  distinct(append(v.Shown(), m.asWritten(v, own)...)),
		})
	}
	return variables
}

func distinct(values []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(values, func(value string) bool {
		repeated := seen[value]
		seen[value] = true
		return repeated
	})
}

func valuesOf(literals []ast.Node) []string {
	var values []string
	for _, literal := range literals {
		if text, ok := constantText(literal); ok {
			values = append(values, text)
		}
	}
	return values
}

func neighboursOf(literals []ast.Node) []string {
	var values []string
	for _, literal := range literals {
		text, _ := constantText(literal)
		values = append(values, " "+text+"\n", text+"x", strings.ToUpper(text), strings.Trim(text, "^$.*+"))
		if number, ok := constantNumber(literal); ok {
			for _, near := range []float64{number + 1, number - 1, number + 0.5, 2 * number} {
				values = append(values, strconv.FormatFloat(near, 'f', -1, 64))
			}
			values = append(values, text+".0", "0"+text)
		}
	}
	return values
}

// quotedForms gives the literals as JSON would spell them. Inside the condition's own quotes, only its escapes can
// occur.
func (m *merger) quotedForms(v argo.Variable, literals []ast.Node) []string {
	var values []string
	for _, text := range valuesOf(literals) {
		quoted := strconv.Quote(text)
		if m.pasted[v.Name] {
			values = append(values, quoted, quoted+"\n", "'"+text+"'", strconv.Quote(" "+text), "["+quoted+"]")
		} else {
			values = append(values, quoted[1:len(quoted)-1])
		}
	}
	return values
}

// asWritten gives the operands that a variable is compared with, spelt as in the condition: who writes
// {{x}} == 0x1F may well pass 0x1F. A sum with spaces in it is a calculation, not a spelling.
func (m *merger) asWritten(v argo.Variable, operands []ast.Node) []string {
	var values []string
	for _, operand := range operands {
		written := m.source(ast.Unparen(operand))
		if _, quoted := ast.Unparen(operand).(*ast.String); quoted {
			written = written[1 : len(written)-1]
			if m.pasted[v.Name] && !argo.IsWord(written) {
				continue
			}
		} else if strings.ContainsFunc(written, unicode.IsSpace) {
			continue
		}
		if v.Domain == argo.AnyText {
			values = append(values, written)
		}
	}
	return values
}

var (
	oneToken    = lazy.Regexp(`^\s*(-?[0-9.]+|\pL[\pL\d_]*)\s*$`)
	plainNumber = lazy.Regexp(`^(0|-?[1-9]\d*)$`)
)

// canBe reports whether a variable can take a value, and govaluate would read it as one bare token or as a string's
// text.
func (m *merger) canBe(v argo.Variable, value string) bool {
	switch {
	case v.Domain == argo.Word:
		return argo.IsWord(value)
	case v.Domain == argo.Integer:
		return plainNumber().MatchString(value)
	case m.pasted[v.Name]:
		return oneToken().MatchString(value)
	default:
		return !strings.ContainsAny(value, `\'"]`)
	}
}
