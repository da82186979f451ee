package argo

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

var (
	conditionCount = flag.Int("conditions", 1000, "how many conditions to generate")
	seed           = flag.Uint64("seed", 1, "seed of the generated conditions and values")
)

const (
	samplesPerCondition = 60
	maximumReported     = 20
)

func generateConditions(random *rand.Rand) []string {
	var conditions []string
	for range *conditionCount {
		conditions = append(conditions, generator{random}.condition(random.IntN(3)))
	}
	// Short conditions come first, so that the failures shown are the easiest to read.
	slices.Sort(conditions)
	conditions = slices.Compact(conditions)
	slices.SortStableFunc(conditions, func(a, b string) int { return len(a) - len(b) })
	return conditions
}

func TestGeneratedConditionsKeepTheirAnswers(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	conditions := generateConditions(random)
	answers := program.Translate(t, "argo-when", conditions)

	var merges, swaps tally
	var merged, swapped, failed int
	for _, when := range conditions {
		answer := answers[when]
		n := &swaps
		switch {
		case answer.Out == "":
			continue
		case isOneExprTag(answer.Out):
			n = &merges
			merged++
		default:
			swapped++
		}
		err := needsOnlyArgo(answer)
		if err == nil {
			err = n.compareOnSamples(when, answer.Out, random, samplesPerCondition)
		}
		if err != nil {
			t.Error(err)
			failed++
			if failed == maximumReported {
				t.Fatalf("stopping after %d failures with -seed %d", failed, *seed)
			}
		}
	}
	t.Logf("%d distinct conditions with -seed %d\n%d merged: %v\n%d swapped: %v",
		len(conditions), *seed, merged, &merges, swapped, &swaps)
	if merges.same == 0 {
		t.Error("no merged condition was compared")
	}
}

func TestSuggestionsAreNeverTheOpposite(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 1))
	conditions := generateConditions(random)
	answers := program.Translate(t, "argo-when", conditions, "--unsafe")
	n := tally{mayFail: true}
	for _, when := range conditions {
		if after := answers[when].Out; isOneExprTag(after) {
			if err := n.compareOnSamples(when, after, random, samplesPerCondition); err != nil {
				t.Error(err)
			}
		}
	}
	t.Log(&n)
	if n.same == 0 {
		t.Error("no suggestion was compared")
	}
}

// generator writes conditions in govaluate's grammar. It leaves out brackets at random,
// so precedence decides, and mixes types now and then, so some conditions are invalid.
type generator struct{ random *rand.Rand }

func (g generator) oneOf(choices ...string) string {
	return pick(g.random, choices)
}

func (g generator) join(left, operator, right string) string {
	gap := " "
	if g.random.IntN(10) == 0 {
		gap = g.oneOf("", "  ", "\n")
	}
	return left + gap + operator + gap + right
}

func (g generator) maybeBracketed(text string) string {
	return g.oneOf(text, "("+text+")")
}

func (g generator) condition(depth int) string {
	if depth == 0 {
		return g.comparison()
	}
	part := func() string { return g.maybeBracketed(g.condition(g.random.IntN(depth))) }
	switch g.random.IntN(10) {
	case 0, 1:
		return "!(" + g.condition(depth-1) + ")"
	case 2:
		return g.join(part(), "?", g.join(part(), ":", part()))
	case 3:
		return g.join(part(), g.oneOf("==", "!=", "??"), part())
	default:
		return g.join(part(), g.oneOf("&&", "||"), part())
	}
}

func (g generator) comparison() string {
	ordering := g.oneOf("==", "!=", "<", "<=", ">", ">=")
	switch g.random.IntN(12) {
	case 0:
		return g.oneOf("", "!") + g.oneOf(g.tag(), g.tag(), "true", "false")
	case 1:
		return g.join(g.subject(), g.oneOf("=~", "!~"),
			g.oneOf(`'^he'`, `"a.*s$"`, `'^v\d+'`, `'^v\\d+'`, `'^[0-9]{2}$'`, `'(?i)heads|1'`, `'^$'`, "a", g.subject()))
	case 2, 3:
		items := []string{g.literal()}
		for range g.random.IntN(3) {
			items = append(items, g.oneOf(g.literal(), g.literal(), g.literal(), g.subject()))
		}
		return g.subject() + g.oneOf(" in (", " IN (") + strings.Join(items, ", ") + ")"
	case 4, 5:
		return g.join(g.arithmetic(2), ordering, g.arithmetic(g.random.IntN(2)))
	case 6:
		return g.join(g.subject(), ordering, g.subject())
	case 7:
		return g.join(g.literal(), ordering, g.subject())
	case 8:
		return g.join(g.join(g.subject(), g.oneOf("+", "??"), g.oneOf(g.subject(), g.literal())), ordering, g.literal())
	default:
		return g.join(g.subject(), g.oneOf("==", "!=", ordering), g.literal())
	}
}

func (g generator) arithmetic(depth int) string {
	if depth == 0 {
		return g.oneOf(g.tag(), g.tag(), g.number(), g.number(), g.oneOf("-", "~", "")+g.tag())
	}
	left := g.arithmetic(g.random.IntN(depth))
	right := g.arithmetic(g.random.IntN(depth))
	if g.random.IntN(12) == 0 {
		return "(" + g.comparison() + " ? " + left + " : " + right + ")"
	}
	operator := g.oneOf("+", "-", "*", "/", "%", "**", g.oneOf("&", "|", "^", "<<", ">>"))
	return g.maybeBracketed(g.join(left, operator, right))
}

// subject is an operand with a tag in it.
func (g generator) subject() string {
	switch g.random.IntN(12) {
	case 0:
		return g.oneOf("'v"+g.tag()+"'", "'"+g.tag()+"-"+g.tag()+"'", "'"+g.tag()+" '", "'2024-01-"+g.tag()+"'")
	case 1:
		return g.oneOf("("+g.tag()+")", "v"+g.tag(), g.tag()+"0", g.tag()+g.tag(), "["+g.tag()+"]")
	case 2, 3, 4:
		return "'" + g.tag() + "'"
	case 5:
		return `"` + g.tag() + `"`
	default:
		return g.tag()
	}
}

func (g generator) tag() string {
	return g.oneOf(
		"{{inputs.parameters.x}}",
		"{{inputs.parameters.x}}",
		"{{ workflow.parameters.y }}",
		"{{steps.flip-coin.outputs.result}}",
	)
}

func (g generator) number() string {
	return g.oneOf("0", "1", "2", "3", "10", "-1", "0.5", "1.0", "010", ".5", "0x1F", "1000000", "9007199254740993")
}

func (g generator) literal() string {
	switch g.random.IntN(8) {
	case 0, 1:
		return g.number()
	case 2:
		return g.oneOf("true", "false")
	case 3, 4:
		return g.oneOf("heads", "prod", "a", "ab", "v12", "True", "null", "NaN", "é", "[us-east]", "[true]", "[1]")
	case 5:
		return g.oneOf(
			"''",
			"'1'",
			"'true'",
			"' '",
			"'a '",
			"'2024-01-01'",
			"'3:04PM'",
			`'it\'s'`,
			`'a\\b'`,
			"'<&>'",
			"'}'",
			"'in'",
		)
	default:
		return g.oneOf("'heads'", `"prod"`, "'a'", "'us-east'", "'two words'", "'v1.2'")
	}
}
