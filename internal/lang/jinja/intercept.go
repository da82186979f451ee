package jinja

import "github.com/varmigrate/varmigrate/internal/lang/jinjanames"

// An Interceptor is [Variables] that see each filter and test that is applied, and may give another result for it.
type Interceptor interface {
	// Intercept is given the kind, which is filter or test, and the short name. Apply gives the library's own result.
	Intercept(kind, name string, c *Call, apply func() any) any
}

// intercepted is [invoke] under the run's interceptor, if it has one.
func intercepted(kind, name string, function Callable, c *Call, takesUndefined bool) any {
	if c.run != nil {
		if interceptor, ok := c.run.variables.(Interceptor); ok {
			apply := func() any { return invoke(name, function, c, takesUndefined) }
			return interceptor.Intercept(kind, jinjanames.Short(name), c, apply)
		}
	}
	return invoke(name, function, c, takesUndefined)
}

// Broken reports whether u is the failure of a filter, test or call.
func (u *Undefined) Broken() bool { return u.broken }

// Omitted reports whether u is the result of an inline if without an else.
func (u *Undefined) Omitted() bool { return u.omitted }

// Hashable reports whether a Python set can hold all the items.
func Hashable(items []any) bool { return allHashable(items) }
