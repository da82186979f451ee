//go:build unix

package source

import (
	"os"
	"syscall"
)

// hasOtherNames reports whether an open file has more than one hard link.
func hasOtherNames(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Sys().(*syscall.Stat_t).Nlink > 1
}
