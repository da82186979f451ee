package vfs

import (
	"io/fs"
	"os"
	"syscall"
)

// Disk returns the machine's own files. It asks git only once what is ignored in a folder, so a program that runs long
// needs a [Watch].
func Disk() *FS { return New(disk{}, &workTrees{}) }

// disk differs from [os.DirFS] in that it covers all volumes, and takes names that are not UTF-8.
type disk struct{}

var _ fs.ReadLinkFS = disk{}

func (disk) Open(name string) (fs.File, error) {
	// Opening a named pipe would otherwise wait for ever.
	file, err := os.OpenFile(pathOf(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(pathOf(name)) }

func (disk) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(pathOf(name)) }

func (disk) ReadLink(name string) (string, error) { return os.Readlink(pathOf(name)) }

func (disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(pathOf(name)) }
