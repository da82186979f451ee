//go:build unix

package source

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives file the owner and group in info, as far as the user may.
// Otherwise a run as root, in a container say, would take the files over.
func keepOwner(file *os.File, info fs.FileInfo) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}

// OwnedByUser reports whether a file belongs to the user who runs the program.
func OwnedByUser(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return !ok || int(stat.Uid) == os.Geteuid()
}
