//go:build !unix || aix || solaris

package source

// LockShared does nothing, since folders have no locks here.
func LockShared(string) (unlock func()) { return func() {} }

// LockAlone takes every folder for free.
func LockAlone(string) (unlock func(), free bool) { return func() {}, true }
