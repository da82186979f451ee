package argo

import (
	"fmt"
	"strconv"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// Releases is the range of Argo releases that a rewrite must hold on.
type Releases struct{ first, last release }

// A release is a version as one number: 4.0.5 is 4_000_005.
type release int

const lastPart = 999

func (r release) String() string { return fmt.Sprintf("%d.%d.%d", r/1_000_000, r/1_000%1_000, r%1_000) }

var versionPattern = lazy.Regexp(`^v?(\d{1,3})(?:\.(\d{1,3})(?:\.(\d{1,3})(?:[-+].*)?)?)?$`)

// ParseReleases reads a version such as 4.0.5. A shorter one such as 3.7 stands for all its releases,
// and the empty one for every release from 3.6 on.
func ParseReleases(version string) (Releases, error) {
	if version == "" {
		return Releases{3_006_000, 999_999_999}, nil
	}
	parts := versionPattern().FindStringSubmatch(version)
	if parts == nil {
		return Releases{}, fmt.Errorf("%q is not an Argo version; write one such as 3.7 or 4.0.5", version)
	}
	var r Releases
	for _, part := range parts[1:] {
		number, _ := strconv.Atoi(part)
		r.first = r.first*(lastPart+1) + release(number)
		if part == "" {
			number = lastPart
		}
		r.last = r.last*(lastPart+1) + release(number)
	}
	if r.first < 3_005_000 {
		return Releases{}, fmt.Errorf(
			"the oldest Argo release that can be targeted is 3.5, and %s reaches below it",
			version,
		)
	}
	return r, nil
}

func (r Releases) within(first, last release) bool  { return first <= r.first && r.last <= last }
func (r Releases) touches(first, last release) bool { return r.first <= last && first <= r.last }

// LoopsSeeEverything reports whether an expression can read item together with other variables.
func (r Releases) LoopsSeeEverything() bool {
	return r.first >= 4_000_000 || r.within(3_006_019, 3_006_999)
}

// MayLeaveMissingOutputs reports whether a tag for a skipped step's output can stay in place as text.
func (r Releases) MayLeaveMissingOutputs() bool { return r.first < 4_000_002 }

// MayDefaultMissingOutputs reports whether a simple tag for a skipped step's output can fall back on the reader's
// default.
func (r Releases) MayDefaultMissingOutputs() bool {
	return r.last >= 4_000_007 || r.touches(3_007_016, 3_007_999)
}

// HasBitFunctions reports whether expr has bitand and its kin.
func (r Releases) HasBitFunctions() bool { return r.first >= 3_006_000 }
