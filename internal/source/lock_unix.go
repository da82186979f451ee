//go:build unix && !aix && !solaris

package source

import (
	"errors"
	"os"
	"syscall"
)

// LockShared marks a folder as being written in. The system drops the mark when the process ends, in whatever way.
func LockShared(dir string) (unlock func()) {
	unlock, _ = lock(dir, syscall.LOCK_SH)
	return unlock
}

// LockAlone reports whether no living process has marked a folder, and if so holds it until unlock.
func LockAlone(dir string) (unlock func(), free bool) { return lock(dir, syscall.LOCK_EX) }

// lock takes a folder for free on a file system that has no locks.
func lock(dir string, how int) (unlock func(), free bool) {
	folder, err := os.Open(dir)
	if err != nil {
		return func() {}, true
	}
	err = syscall.Flock(int(folder.Fd()), how|syscall.LOCK_NB)
	return func() { _ = folder.Close() }, !errors.Is(err, syscall.EWOULDBLOCK)
}
