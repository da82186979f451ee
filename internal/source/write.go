package source

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

var (
	errReadOnly = errors.New("the file is read-only")
	errChanged  = errors.New("the file changed after it was read")
	// A rename would part the names. A write in place could be cut short, and would reach names outside the given paths.
	errHardLinked = errors.New(
		"the file has other hard links, which would keep the old text; replace it by a copy or a symbolic link",
	)
)

// Write replaces the file on disk in one step, so that it is always wholly
// old or wholly new. It keeps the mode, and writes through a symbolic link.
// It refuses a file that is read-only, has other hard links, or no longer holds f.Text.
func (f *File) Write(newText string) error {
	if err := f.replace(newText); err != nil {
		return SystemError(f.Path, "was not written", err)
	}
	return nil
}

// Save is [File.Write] for a file that the program owns, and that need not exist, nor its folder.
func Save(path, text string) error {
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = swap(path, text, func(temp *os.File) error { return temp.Chmod(0o644) }, func() error { return nil })
	}
	if err != nil {
		return SystemError(path, "was not written", err)
	}
	return nil
}

func (f *File) replace(newText string) error {
	target, err := filepath.EvalSymlinks(f.Path)
	if err != nil {
		return err
	}
	info, err := writable(target)
	if err != nil {
		return err
	}
	likeTarget := func(temp *os.File) error {
		keepOwner(temp, info)
		return cmp.Or(temp.Chmod(info.Mode()), temp.Sync())
	}
	// Compared last, to leave another writer the least time to slip in.
	return swap(target, newText, likeTarget, func() error {
		current, err := os.ReadFile(target)
		if err == nil && string(current) != f.Text {
			return errChanged
		}
		return err
	})
}

// swap writes a text in a scratch folder beside the target, and renames it into place if both of the steps between
// agree.
func swap(target, text string, finish func(*os.File) error, confirm func() error) error {
	unlock := LockShared(filepath.Dir(target))
	defer unlock()
	scratch, err := os.MkdirTemp(filepath.Dir(target), scratchPrefix+"*"+scratchSuffix)
	if err != nil {
		return err
	}
	defer func() { _ = RemoveHidden(scratch) }() // or the next run removes it
	if err := HideFromGit(scratch); err != nil {
		return err
	}
	temp, err := os.OpenFile(filepath.Join(scratch, "text"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = temp.WriteString(text)
	if err := cmp.Or(err, finish(temp), temp.Close()); err != nil {
		return err
	}
	if err := confirm(); err != nil {
		return err
	}
	return os.Rename(temp.Name(), target)
}

// writable checks the file's own permissions and links, which a rename would ignore.
func writable(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errChanged
	case info.Mode().Perm()&0o222 == 0:
		return nil, errReadOnly
	}
	probe, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	if hasOtherNames(probe) {
		err = errHardLinked
	}
	return info, cmp.Or(err, probe.Close())
}
