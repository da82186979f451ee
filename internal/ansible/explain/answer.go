package explain

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// An Answer is a value and where it comes from. It is also the JSON that explain prints.
type Answer struct {
	Hosts   []string    `json:"hosts"`
	Value   Value       `json:"value"`
	Certain bool        `json:"certain"`
	Winner  *Definition `json:"winner"`
	Others  []Other     `json:"others"`

	Undefined bool `json:"undefined,omitempty"`
	// Error is what Ansible would fail with.
	Error     string   `json:"error,omitempty"`
	Note      string   `json:"note,omitempty"`
	DependsOn []string `json:"depends_on,omitempty"`
	// Written is the winner's text, if the value was worked out from it.
	Written Value   `json:"written,omitzero"`
	Inputs  []Input `json:"inputs,omitempty"`

	// Unresolved is set if only a run can give the value. Value is then as it is written.
	Unresolved bool `json:"unresolved,omitempty"`
	// Masked is set if secrets were taken out of Value.
	Masked bool `json:"masked,omitempty"`
	// Sources lists the hosts by their winner, where they have the same value from several.
	Sources []Source `json:"-"`

	at    *vars.Context
	trace *vars.Trace
	// ofPart is set if the definitions are those of a variable of which only a part was asked for.
	ofPart bool
}

// A Value is one of Ansible's. It is written as JSON with its keys in order.
type Value struct{ any }

// MarshalJSON writes what JSON cannot hold, such as infinity, as text.
func (v Value) MarshalJSON() ([]byte, error) {
	if text, err := jinja.ToJSON(v.any); err == nil && json.Valid([]byte(text)) {
		return []byte(text), nil
	}
	return json.Marshal(jinja.Repr(v.any))
}

func (v Value) String() string {
	text, _ := v.MarshalJSON() // it cannot fail
	return string(text)
}

// A Definition is a place that defines a variable. File is empty for the command line and for what Ansible defines.
type Definition struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Level string `json:"level,omitempty"`
	Scope string `json:"scope,omitempty"`
	// Owner is its group, host or role.
	Owner string `json:"owner,omitempty"`
}

// An Other is a definition that does not win, or may not. With Doubt it is instead a reason why the winner's value is
// not certain.
type Other struct {
	Definition
	Value Value  `json:"value"`
	Why   string `json:"why"`
	// MayWin is set if only a run can tell whether it loses.
	MayWin bool `json:"may_win,omitempty"`
	Doubt  bool `json:"doubt,omitempty"`

	definition *vars.Candidate
}

// An Input is a variable that a value was built from.
type Input struct {
	Name   string      `json:"name"`
	Value  Value       `json:"value"`
	Known  bool        `json:"known"`
	Winner *Definition `json:"winner"`
	Inputs []Input     `json:"inputs,omitempty"`

	trace *vars.Trace
}

// A Source is a winner with the hosts that it wins on.
type Source struct {
	*Definition
	Hosts []string
}

// listDoubts makes sure that others says what an uncertain answer depends on.
func (a *Answer) listDoubts() {
	for _, reason := range a.DependsOn {
		if !slices.ContainsFunc(a.Others, func(other Other) bool {
			return other.MayWin && strings.HasSuffix(reason, other.Why) || other.Why == reason
		}) {
			other := Other{Why: reason, Doubt: true}
			if a.Winner != nil {
				other.Definition = *a.Winner
			}
			a.Others = append(a.Others, other)
		}
	}
}

func (a *Answer) doubt(reason string) {
	a.Certain = false
	a.DependsOn = append(a.DependsOn, reason)
	a.listDoubts()
}

// Shown gives the value for a person to read.
func (a *Answer) Shown() string {
	switch {
	case a.Error != "":
		return "no value: " + a.Error
	case a.Undefined:
		return "no value"
	case a.Unresolved && a.Value.any == nil:
		return "a value that only a run can give"
	}
	return a.Value.String()
}

// An outcome is what two answers must share to be told as one.
type outcome struct {
	shown   string
	certain bool
}

func (a *Answer) outcome() outcome { return outcome{a.Shown(), a.Certain} }

func (a *Answer) noteWinner(other *Answer) {
	for i, known := range a.Sources {
		if known.Definition == other.Winner ||
			known.Definition != nil && other.Winner != nil && *known.Definition == *other.Winner {
			a.Sources[i].Hosts = append(known.Hosts, other.Hosts...)
			return
		}
	}
	a.Sources = append(a.Sources, Source{other.Winner, slices.Clone(other.Hosts)})
}
