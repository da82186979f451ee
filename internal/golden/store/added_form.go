package store

// AddedForm is the form by which an expression records that a respelling puts another beside it. It is made from the
// first forms of both, so that expressions which differ never share it.
func AddedForm(own, added string) string { return FormDigest(own + " adds " + added) }
