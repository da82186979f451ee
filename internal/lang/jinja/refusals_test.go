package jinja

import (
	"strings"
	"testing"
)

// Each is wrapped in default, which must not hide the refusal.
func TestWhatCannotBeExactOrIsTooLargeFails(t *testing.T) {
	for text, want := range map[string]string{
		`[1, 1].count(1)`:                         "miscounts",
		`sameas(1000, 1000)`:                      "same object",
		`int("99999999999999999999")`:             "64 bits",
		`to_yaml([[1]] * 2)`:                      "anchor",
		`from_yaml("2024-01-02").strftime("%Y")`:  "not supported",
		`(1.5).hex()`:                             "not supported",
		`range(1000000000000)`:                    "the limit",
		`permutations(range(30))`:                 "the limit",
		`combinations(range(100), 50)`:            "the limit",
		`product(range(100), named({repeat: 9}))`: "the limit",
		`batch([1], 1000000000000, 0)`:            "the limit",
	} {
		if value, err := Evaluate("default("+text+", 0)", &Mapping{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, %v; want an error with %q", text, value, err, want)
		}
	}
}
