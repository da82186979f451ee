package capture

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// secrets says which inputs of a value are masked, or are built from what is.
type secrets struct {
	mask *mask
	// whole holds the names of those, and partly the definitions of the others that have a masked key.
	whole  []string
	partly map[string]*written
	// stray is set if one of them is read in a way that the definition's text does not show.
	stray bool
}

func (r *resolver) secretsOf(t *vars.Trace) secrets {
	s := secrets{mask: r.mask}
	own := &written{}
	if t.Winner != nil {
		own = r.writtenOf(*t.Winner)
	}
	for _, input := range t.Inputs {
		switch {
		case r.mask.Covers(input.Name) || r.builtFromSecret(input) ||
			input.Winner != nil && r.writtenOf(*input.Winner).shaped:
			s.whole = append(s.whole, input.Name)
		case input.Winner != nil && r.writtenOf(*input.Winner).keyed:
			if s.partly == nil {
				s.partly = map[string]*written{}
			}
			s.partly[input.Name] = r.writtenOf(*input.Winner)
		default:
			continue
		}
		s.stray = s.stray || !slices.Contains(own.reads, input.Name)
	}
	return s
}

func (r *resolver) builtFromSecret(t *vars.Trace) bool {
	secret, ok := r.tainted[t]
	if !ok {
		r.tainted[t] = false // against a cycle
		var own *written
		if t.Winner != nil {
			own = r.writtenOf(*t.Winner)
		}
		// The members of a mapping are read later, and then count as inputs of their reader.
		secret = (own == nil || len(own.members) == 0 || len(t.Inputs) > 0) && r.secretsOf(t).reach(own)
		r.tainted[t] = secret
	}
	return secret
}

// reach reports whether a part of a definition is built from a secret. It is nil for a part that has no text of its
// own.
func (s secrets) reach(part *written) bool {
	if part == nil {
		return len(s.whole)+len(s.partly) > 0
	}
	return part.secret || s.stray || slices.ContainsFunc(part.reads, func(name string) bool {
		return slices.Contains(s.whole, name) || s.partly[name] != nil && s.readsMaskedKey(part.templates, name)
	})
}

var (
	accessPath = lazy.Regexp(`(?:\w+|\.\w+|\[\s*['"][^'"]*['"]\s*\])+`)
	accessKey  = lazy.Regexp(`[^.\['"\]\s]+`)
)

// readsMaskedKey reports whether templates read more of a variable than its plain keys, as db | to_json does and
// db.host does not.
func (s secrets) readsMaskedKey(templates, name string) bool {
	for _, path := range accessPath().FindAllString(templates, -1) {
		keys := accessKey().FindAllString(path, -1)
		if !strings.Contains(path, name) || !slices.Contains(keys, name) {
			continue
		}
		n := s.partly[name].node
		for _, key := range keys[slices.Index(keys, name)+1:] {
			if source.Get(n, key) == nil {
				break
			}
			if s.mask.CoversIn(n, key) {
				return true
			}
			n = source.Get(n, key)
		}
		if s.mask.Within(n) {
			return true
		}
	}
	return false
}
