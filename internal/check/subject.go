package check

import (
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Loader finds one host's subjects in a session's workspace, and supplies them.
type Loader func(*Session) error

// Supply adds a subject for the rules that need its type.
func (s *Session) Supply(subject any) { s.groups[0] = append(s.groups[0], subject) }

// SupplyConcurrent adds a large subject, which is checked concurrently with all others. Its rules must not call
// [Session.SettingsOf], which fills a cache.
func (s *Session) SupplyConcurrent(subject any) { s.groups = append(s.groups, []any{subject}) }

// Subjects lists those of the type T.
func Subjects[T any](s *Session) []T {
	var found []T
	for _, group := range s.groups {
		for _, subject := range group {
			if needed, ok := subject.(T); ok {
				found = append(found, needed)
			}
		}
	}
	return found
}

// Malformed is a subject for the syntax rule: something that a loader could not parse.
type Malformed Diagnostic

// AddMalformed supplies a fault that has its place in a file.
func (s *Session) AddMalformed(f *varfile.File, err error) {
	placed := source.Placed(err)
	s.Supply(Malformed{Place: AtError(f, placed), Message: placed.Message})
}

// AddParsed supplies an expression, or the error that its parser gave.
func (s *Session) AddParsed(e Expression, err error) {
	if err != nil {
		s.Supply(Malformed(Rejected(e.Snippet, string(e.Dialect), err)))
	} else {
		s.Supply(e)
	}
}

// A SyntaxChecker is a subject that finds its own faults for the syntax rule.
type SyntaxChecker interface {
	CheckSyntax(p *Pass)
}

// An ExpressionSource is a subject that holds expressions, for the rules of every language.
type ExpressionSource interface {
	EachExpression(visit func(Expression))
}

// A FileOwner is a subject whose files are no other host's.
type FileOwner interface {
	Knows(path string) bool
}

// A FixGuard is a subject that may forbid a fix.
type FixGuard interface {
	// OutsideLink returns a link through which a file is read from outside the subject, or "".
	OutsideLink(f *varfile.File) string
	// Obstacle says what must be done before a rule's fix can be made in a file, or returns "".
	Obstacle(rule *Rule, f *varfile.File) string
}

// A SecretSource is a subject that uses some names as secrets, so that their values are masked in every finding.
type SecretSource interface {
	SecretNames() []string
}

// A ValueSource is a file that may pass its values on to others, where a secret stays one under any name.
type ValueSource struct {
	File *varfile.File
}
