package pass

import (
	"github.com/varmigrate/varmigrate/internal/lang/verify"
)

// A Refusal says why an expression is left alone.
type Refusal struct {
	Cause  string // the same for every site of its kind, so that sites can be counted by it
	Detail string
}

// Refuse gives a refusal that has no detail.
func Refuse(cause string) *Refusal { return &Refusal{Cause: cause} }

func (r *Refusal) String() string {
	if r.Detail == "" {
		return r.Cause
	}
	return r.Cause + ": " + r.Detail
}

// RefuseDifference gives the refusal for what an executed check found, or nil if it found nothing.
func RefuseDifference(d *verify.Difference) *Refusal {
	switch {
	case d == nil:
		return nil
	case d.Shown:
		return &Refusal{Cause: "the rewrite would differ on a value that the manifest shows", Detail: d.String()}
	default:
		return &Refusal{Cause: "the executed check found a difference", Detail: d.String()}
	}
}

// RefuseSwitchedOff gives the refusal for a site whose pass does not run.
func RefuseSwitchedOff(pass Pass) *Refusal {
	return Refuse("the pass " + pass.Name + " is switched off")
}

// The causes for which a whole file takes no edit.
const (
	Installed = "the file belongs to something installed, which the next installation overwrites; " +
		"migrate its source"
	SignedBySops    = "sops would refuse the file after an edit; change it with sops edit"
	ContestedByLink = "a link to the file is read in another way; replace the link by a copy"
)
