package hiera

import "slices"

// An Answer is the result of a lookup, and how it came about.
type Answer struct {
	Key string
	// Value is nil if the key is not found, or if Err says why Puppet would fail.
	Value *Value
	Err   error
	// Sensitive is set if lookup_options wraps the value in that type.
	Sensitive bool

	// Entry is the one of lookup_options that governs the key. Merge is the merge that was used.
	Entry Entry
	Merge Merge
	// Found holds the definitions from high to low. Winner is the highest that has a part in the value.
	Found  []*Definition
	Winner *Definition
	// Searched holds the sources that the lookup went through, whether or not they exist.
	Searched []*Source
	Effects  []Effect
	// Inputs holds the lookups that the value interpolates.
	Inputs []*Answer

	// Doubts says what the value depends on that is not known, and Notes what was assumed.
	Doubts []Doubt
	Notes  []string

	merger *merger
}

// A Definition is a key in one file.
type Definition struct {
	*Source
	Line int
	// Value has its tags filled in, unless the lookup stopped above it.
	Value *Value
}

// A Doubt is a reason why a value may be another.
type Doubt struct {
	File   string
	Line   int
	Reason string
}

// Certain reports whether Puppet gives just this answer for the facts.
func (a *Answer) Certain() bool { return len(a.Doubts) == 0 }

// Target gives the string that a value would knock out under the answer's merge, if it has the prefix.
func (a *Answer) Target(v *Value) (text string, marked bool) { return a.merger.target(v) }

func (a *Answer) chooseWinner(dotted bool) {
	parts := map[*Source]*Value{}
	a.Value.Walk(func(_ string, part, _ *Value) {
		if parts[part.Source] == nil {
			parts[part.Source] = part
		}
	})
	for _, effect := range a.Effects {
		if !dotted && effect.Outcome == Removed {
			parts[effect.Marker.Source] = effect.Marker
		}
	}
	a.Winner = a.Found[max(0, slices.IndexFunc(a.Found, func(d *Definition) bool { return parts[d.Source] != nil }))]
	if part := parts[a.Winner.Source]; dotted && part != nil {
		a.Winner.Line = part.Node.Line
	}
}

// A report gathers doubts and notes, each once.
type report struct {
	doubts []Doubt
	notes  []string
	seen   map[Doubt]bool
}

func (r *report) isNew(d Doubt) bool {
	if r.seen == nil {
		r.seen = map[Doubt]bool{}
	}
	seen := r.seen[d]
	r.seen[d] = true
	return !seen
}

func (r *report) doubt(file string, line int, reason string) {
	if d := (Doubt{file, line, reason}); r.isNew(d) {
		r.doubts = append(r.doubts, d)
	}
}

func (r *report) note(text string) {
	if text != "" && r.isNew(Doubt{Reason: text}) {
		r.notes = append(r.notes, text)
	}
}

func (r *report) include(other report) {
	for _, d := range other.doubts {
		r.doubt(d.File, d.Line, d.Reason)
	}
	for _, text := range other.notes {
		r.note(text)
	}
}
