package rewrite

import (
	"github.com/varmigrate/varmigrate/internal/lang/verify"
)

// A refusal says why an expression is left alone.
type refusal struct {
	cause  string // the same for every site of its kind, so that sites can be counted by it
	detail string
}

func refuse(cause string) *refusal { return &refusal{cause: cause} }

func (r *refusal) String() string {
	if r.detail == "" {
		return r.cause
	}
	return r.cause + ": " + r.detail
}

func refuseDifference(d *verify.Difference) *refusal {
	switch {
	case d == nil:
		return nil
	case d.Shown:
		return &refusal{"the rewrite would differ on a value that the manifest shows", d.String()}
	default:
		return &refusal{"the executed check found a difference", d.String()}
	}
}

func refuseSwitchedOff(pass Pass) *refusal {
	return refuse("the pass " + pass.Name + " is switched off")
}
