package source

import (
	"os"
	"syscall"
)

// hasOtherNames reports whether an open file has more than one hard link.
func hasOtherNames(file *os.File) bool {
	var info syscall.ByHandleFileInformation
	return syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) == nil && info.NumberOfLinks > 1
}
