package translate

import (
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/pass"
)

func TestTheExecutedCheckCancelsAPastedGovaluateRule(t *testing.T) {
	for text, pasted := range map[string]string{
		`-a ** 2`:          `-a ** 2`,
		`price * qty`:      `price * qty`,
		`cpu >= 85 && up`:  `cpu > 85 && up`,
		`p ? x : 'none'`:   `p ? x : "none"`,
		`x in ('a', 'b')`:  `x in ["a", "b"]`,
		`x in list`:        `x in list`,
		`n % 3 == 0`:       `n % 3 == 0`,
		`'n=' + n`:         `"n=" + string(n)`,
		`f(a, 1) > 2`:      `f(1.0, a) > 2`,
		`u.Home.Floor > 1`: `u.Home.Floor > 2`,
		`u.Has('x')`:       `u.Has("y")`,
	} {
		draft, err := draftGovaluate(text, false, pass.Options{})
		if err != nil {
			t.Fatal(err)
		}
		draft.After = pasted
		if _, err := acceptGovaluate(draft, pass.Options{}); err == nil ||
			!strings.Contains(err.Error(), "the original gives") {
			t.Errorf("%s as %s: got %v", text, pasted, err)
		}
	}
}

func TestTheExecutedCheckCancelsAWrongPlainForm(t *testing.T) {
	for text, wrong := range map[string]string{
		`-a ** 2`:          `-a ** 2`,
		`a ^ 2`:            `a ^ 2`,
		`cpu >= 85 && up`:  `cpu > 85 && up`,
		`x in ('a', 'b')`:  `x in ["a"]`,
		`f(a, 1) > 2`:      `f(1, a) > 2`,
		`u.Home.Floor > 1`: `u.Home.Floor > 2`,
		`u.Has('x')`:       `u.Has("y")`,
		`n + 1`:            `n +`,
	} {
		draft, err := draftGovaluate(text, false, pass.Options{Plain: true})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := acceptGovaluate(draft, pass.Options{}); err != nil || got.Check != pass.Executed {
			t.Errorf("%s as %s: got %v", text, draft.After, err)
		}
		draft.After = wrong
		if _, err := acceptGovaluate(draft, pass.Options{}); err == nil ||
			!strings.Contains(err.Error(), "the original gives") {
			t.Errorf("%s as %s: got %v", text, wrong, err)
		}
	}
}
