//go:build !unix

package source

import (
	"io/fs"
	"os"
)

// keepOwner does nothing where a new file takes its access from its folder.
func keepOwner(*os.File, fs.FileInfo) {}

// OwnedByUser takes every file for the user's own.
func OwnedByUser(fs.FileInfo) bool { return true }
