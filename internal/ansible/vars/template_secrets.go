package vars

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A secretFinder follows the secrets through one rendering: by the names that are read, and by the texts that were
// found under a secret's key.
type secretFinder struct {
	Secrets
	spellings *spellings
	shaped    map[string]bool
	texts     map[string]bool
	traces    map[*Trace]bool
	holds     map[any]bool
}

func (w *World) newSecretFinder(secrets Secrets) *secretFinder {
	if w.shaped == nil {
		w.shaped = map[string]bool{}
	}
	return &secretFinder{secrets, w.spellings, w.shaped, map[string]bool{}, map[*Trace]bool{}, map[any]bool{}}
}

// inResult reports whether the result of an expression is built from a secret.
func (s *secretFinder) inResult(expression *spelling, t *Trace, locals map[string]any) bool {
	secret := s.builtFromSecret(expression, t, locals) || s.disguisesSecret(expression, t)
	if text, ok := t.Value.(string); ok && text != "" {
		secret = secret || s.texts[text]
		if secret {
			s.texts[text] = true
		}
	}
	return secret
}

// disguisesSecret reports whether an expression takes a text with a secret in it, and gives one in which that can no
// longer be found, as lookup('file', 'id_rsa') | b64encode does.
func (s *secretFinder) disguisesSecret(expression *spelling, t *Trace) bool {
	takesSecret := expression.encodes && slices.ContainsFunc(t.Inputs, func(input *Trace) bool {
		text, _ := input.Value.(string)
		return len(s.Spans(text)) > 0
	})
	if expression.looksUpFile {
		for _, f := range t.Files() {
			if f.Private() || definesInput(f, t, map[*Trace]bool{}) {
				continue
			}
			if s.CoversFile(f.Path, f.Text) {
				return true
			}
			takesSecret = takesSecret || len(s.Spans(f.Text)) > 0
		}
	}
	if !takesSecret {
		return false
	}
	switch value := t.Value.(type) {
	case string:
		return len(s.Spans(value)) == 0
	case *jinja.List:
		return true
	}
	return false
}

// definesInput tells the files of variables from those that a lookup has read.
func definesInput(f *varfile.File, t *Trace, seen map[*Trace]bool) bool {
	seen[t] = true
	return t.Winner != nil && t.Winner.Var != nil && t.Winner.File == f ||
		slices.ContainsFunc(t.Inputs, func(input *Trace) bool { return !seen[input] && definesInput(f, input, seen) })
}

func (s *secretFinder) inVariable(t *Trace) bool {
	secret, known := s.traces[t]
	if known {
		return secret
	}
	s.traces[t] = false // against a cycle
	written := s.spellings.ofDefinition(t.Winner)
	isBuilt := len(t.Inputs) > 0 || written.looksUpFile
	secret = s.Covers(t.Name) || isBuilt && s.inResult(written, t, nil)
	s.traces[t] = secret
	return secret
}

func (s *secretFinder) builtFromSecret(expression *spelling, t *Trace, locals map[string]any) bool {
	operands := map[string]any{}
	for _, input := range t.Inputs {
		if s.inVariable(input) {
			return true
		}
		if s.holdsSecret(input.Value) {
			operands[input.Name] = input.Value
		}
	}
	for name, value := range locals {
		if _, isMacro := value.(jinja.Callable); !isMacro && s.Covers(name) {
			return true
		}
		if s.holdsSecret(value) {
			operands[name] = value
		}
	}
	touches := expression.isEmpty && len(operands) > 0
	for _, access := range expression.accesses {
		keys := access.keys
		if slices.ContainsFunc(keys[1:], s.coversKey) || access.startsQuoted && s.coversKey(keys[0]) {
			return true
		}
		// In scoped source the name comes after its scope, and in hostvars after the host.
		for i, key := range keys {
			if value, ok := operands[key]; ok {
				touches = touches || s.holdsSecret(partOf(value, keys[i+1:]))
			}
		}
	}
	switch value := t.Value.(type) {
	case string:
		printsWhole := strings.ContainsAny(value[:min(1, len(value))], "[{(")
		return touches && (printsWhole || !expression.onlyAccesses)
	case *jinja.List, *jinja.Mapping, jinja.Tuple, []any:
		return touches && expression.mapsItems
	case int, float64:
		return touches && s.texts[jinja.Str(t.Value)]
	}
	return false
}

func (s *secretFinder) coversKey(key string) bool {
	return s.CoversEntry(key, func(string) string { return "" })
}

// partOf follows keys as far as they name members, and works none out.
func partOf(value any, keys []string) any {
	mapping, ok := value.(*jinja.Mapping)
	if !ok || len(keys) == 0 {
		return value
	}
	for key, member := range mapping.Evaluated() {
		if key == keys[0] {
			return partOf(member, keys[1:])
		}
	}
	return value
}

// holdsSecret reports whether a value is or has a secret, and learns the texts of those.
func (s *secretFinder) holdsSecret(value any) bool {
	switch value := value.(type) {
	case string:
		return s.texts[value] || s.isShaped(value)
	case int, float64:
		return s.texts[jinja.Str(value)]
	case jinja.Tuple:
		holds := false
		for _, item := range value {
			holds = s.holdsSecret(item) || holds
		}
		return holds
	case *jinja.List:
		holds, known := s.holds[value]
		if !known {
			s.holds[value] = false // against a cycle
			holds = s.holdsSecret(jinja.Tuple(value.Items))
			s.holds[value] = holds
		}
		return holds
	case *jinja.Mapping:
		return s.mappingHoldsSecret(value)
	}
	return false
}

func (s *secretFinder) mappingHoldsSecret(mapping *jinja.Mapping) (holds bool) {
	if held, known := s.holds[mapping]; known && !held {
		return false
	}
	s.holds[mapping] = false // one that holds a secret is looked at again, as more of it gets worked out
	sibling := func(key string) string {
		text, _ := partOf(mapping, []string{key}).(string)
		return text
	}
	for key, member := range mapping.Evaluated() {
		name, _ := key.(string)
		_, isFlag := member.(bool)
		if !isFlag && s.CoversEntry(name, sibling) {
			s.learn(member, 0)
			holds = true
		} else {
			holds = s.holdsSecret(member) || holds
		}
	}
	s.holds[mapping] = holds
	return holds
}

// longestKept is the length of the longest text whose shape is remembered. The short ones come again and again.
const longestKept = 256

func (s *secretFinder) isShaped(text string) bool {
	shaped, known := s.shaped[text]
	if !known {
		shaped = s.Shaped(text)
		if len(text) <= longestKept {
			s.shaped[text] = shaped
		}
	}
	return shaped
}

func (s *secretFinder) learn(value any, depth int) {
	if depth > maxDepth {
		return
	}
	switch value := value.(type) {
	case string, int, float64:
		s.texts[jinja.Str(value)] = value != ""
	case *jinja.List:
		for _, item := range value.Items {
			s.learn(item, depth+1)
		}
	case *jinja.Mapping:
		for _, member := range value.Evaluated() {
			s.learn(member, depth+1)
		}
	}
}

// shortestSought is the length from which a secret's text is masked wherever it stands. A shorter one would match by
// chance.
const shortestSought = 6

// spansIn lists, by their starts, the secrets in a finished text.
func (s *secretFinder) spansIn(text string) []ast.Span {
	spans := s.Spans(text)
	for secret, is := range s.texts {
		for from := 0; is && len(secret) >= shortestSought; {
			at := strings.Index(text[from:], secret)
			if at < 0 {
				break
			}
			spans = append(spans, ast.Span{Start: from + at, End: from + at + len(secret)})
			from += at + len(secret)
		}
	}
	slices.SortFunc(spans, func(a, b ast.Span) int { return a.Start - b.Start })
	return spans
}
