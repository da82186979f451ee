package release

import "testing"

func TestParseTakesRealReleases(t *testing.T) {
	for version, want := range map[string]Release{
		"": Default, "2.9": 9, "2.10": 10, "2.16.3": 16, "2.4.6.0": 4, "2.19.0rc1": 19, "2.21": 21,
	} {
		if got, err := Parse(version); err != nil || got != want {
			t.Errorf("%q gives %v, %v; want %v", version, got, err, want)
		}
	}
}

func TestParseRefusesTheRest(t *testing.T) {
	for _, version := range []string{"2", "2.", "2.99", "2.100", "2.-1", "2.09", "2.17x", "2.17.", "3.0", "11", "latest"} {
		if got, err := Parse(version); err == nil {
			t.Errorf("%q gives %v; want an error", version, got)
		}
	}
}

func TestWithMovesNoFurtherThanItMust(t *testing.T) {
	for _, c := range []struct {
		from, want Release
		has        bool
	}{{17, 19, true}, {20, 20, true}, {20, 18, false}, {9, 9, false}} {
		if got := c.from.With(NativeValues, c.has); got != c.want || got.Has(NativeValues) != c.has {
			t.Errorf("%v with native values %t is %v; want %v", c.from, c.has, got, c.want)
		}
	}
}
