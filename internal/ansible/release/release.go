// Package release knows the releases of ansible-core, and which of them changed each behaviour that varmigrate follows.
//
// No other package compares version numbers: it asks [Release.Has] about a row of the table.
package release

import (
	"fmt"
	"strconv"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// A Release is a series of ansible-core, held as the 20 of 2.20.
type Release int

// Default is the release of a project that names none, and Newest the last that the table covers.
const (
	Default Release = 20
	Newest  Release = 21
)

// spelling takes 2.16, 2.16.3, 2.9.27rc1 and 2.4.6.0.
var spelling = lazy.Regexp(`^2\.(0|[1-9]\d?)(?:(?:\.\d+){1,2}(?:(?:a|b|rc|\.dev|\.post)\d+)?)?$`)

// Parse reads a version such as 2.20 or 2.16.3. The empty one is [Default].
func Parse(version string) (Release, error) {
	if version == "" {
		return Default, nil
	}
	match := spelling().FindStringSubmatch(version)
	if match == nil {
		return 0, fmt.Errorf(
			"%q is not a version of ansible-core; write one such as %s or 2.16.3, as `ansible --version` prints it",
			version, Default,
		)
	}
	minor, _ := strconv.Atoi(match[1]) // the pattern allows only a small number
	if Release(minor) > Newest {
		return 0, fmt.Errorf(
			"ansible-core %s is not known to this varmigrate; the newest that it knows is %s",
			version,
			Newest,
		)
	}
	return Release(minor), nil
}

// String gives the series, such as 2.20.
func (r Release) String() string { return "2." + strconv.Itoa(int(r)) }

// Has reports whether the release has a behaviour.
func (r Release) Has(b Behaviour) bool { return r >= b.Since() }

// With returns the release nearest to r that has a behaviour, or that lacks it.
func (r Release) With(b Behaviour, has bool) Release {
	if has {
		return max(r, b.Since())
	}
	return min(r, b.Since()-1)
}
