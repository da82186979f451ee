package report

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/explain"
)

// maxNameBytes leaves room, within what file systems allow, for the number that tells two files of one name apart.
const maxNameBytes = 245

// WriteFiles writes each file to DIR/HOST/DEST, and nothing outside the folder, whatever the names and its links say.
// Only the user may read them, since no mask knows every secret.
func WriteFiles(dir string, files []*explain.File) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	var failures []error
	taken := map[string]int{}
	for _, delegated := range []bool{false, true} { // the host's own file gets the plain name
		for _, file := range files {
			if file.Error != "" || delegated != (file.DelegateTo != "") {
				continue
			}
			name := nameBelow(file)
			taken[name]++
			if taken[name] > 1 {
				name += fmt.Sprint("~", taken[name])
			}
			if err := writeBelow(root, name, file.Bytes()); err != nil {
				failures = append(failures, fmt.Errorf("%s was not written: %w", oneLine(path.Join(dir, name)), err))
			}
		}
	}
	return errors.Join(append(failures, root.Close())...)
}

// nameBelow takes the host's folder for its root, above which .. does not lead.
func nameBelow(file *explain.File) string {
	host := file.Host
	if strings.ContainsAny(host, `/\`) {
		host = url.PathEscape(host)
	} else if strings.Trim(host, ".") == "" {
		host = strings.ReplaceAll(host, ".", "%2E")
	}
	names := strings.Split(host+path.Clean("/"+file.Dest), "/")
	for i, name := range names {
		if len(name) > maxNameBytes {
			names[i] = strings.ToValidUTF8(name[:maxNameBytes], "")
		}
	}
	return path.Join(names...)
}

// writeBelow replaces a file, and does not write through it: it may be a link, or readable by others.
func writeBelow(root *os.Root, name string, data []byte) error {
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}
