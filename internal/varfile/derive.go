package varfile

// Derive returns compute with its result kept in each file, for as long as the file lives. Versions of a project share
// the files that have not changed, so compute may depend on nothing but its file. Callers must not change a result.
func Derive[T any](compute func(*File) T) func(*File) T {
	key := &compute
	return func(f *File) T {
		result, known := f.derived.Load(key)
		if !known {
			result, _ = f.derived.LoadOrStore(key, compute(f))
		}
		return result.(T)
	}
}
