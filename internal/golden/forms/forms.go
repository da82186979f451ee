// Package forms gives each expression the forms by which two versions of it are compared. A migration, or a fix of
// lint's that only respells, leaves at least one of them as it was. Any other change to what it says leaves none.
//
// Forms have no scopes in them, since a site alone does not show which definition a name meets. Values show that.
package forms

// An Expression is a tag or a condition, as its author wrote it.
type Expression struct {
	Line, Column int
	Text         string
	// Forms starts with its own. The others are those that it may be respelt to, or from.
	Forms []string
	// Adds holds the forms of the tags that a respelling of its template puts beside it.
	Adds []string
}
