package vars

import "fmt"

// A Verdict says whether something holds. Unless it is Sure, Holds is the likelier answer and Why says what decides.
type Verdict struct {
	Holds, Sure bool
	Why         string
}

var (
	yes = Verdict{Holds: true, Sure: true}
	// dependsOnHost is for a host of which nothing is known, where nobody asks why.
	dependsOnHost = Verdict{Holds: true, Why: "it depends on the host"}
)

func no(format string, args ...any) Verdict {
	return Verdict{Sure: true, Why: fmt.Sprintf(format, args...)}
}

func maybe(likely bool, format string, args ...any) Verdict {
	if len(args) == 0 {
		return Verdict{Holds: likely, Why: format}
	}
	return Verdict{Holds: likely, Why: fmt.Sprintf(format, args...)}
}

// Never reports whether it is sure not to hold.
func (v Verdict) Never() bool { return v.Sure && !v.Holds }

// Always reports whether it is sure to hold.
func (v Verdict) Always() bool { return v.Sure && v.Holds }

func (v Verdict) and(other Verdict) Verdict {
	switch {
	case v.Never() || other.Always():
		return v
	case other.Never() || v.Always() || v.Holds && !other.Holds:
		return other
	default:
		return v
	}
}

func (v Verdict) not() Verdict {
	v.Holds = !v.Holds
	return v
}
