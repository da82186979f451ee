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
		draft, err := draftGovaluate(text, false)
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
