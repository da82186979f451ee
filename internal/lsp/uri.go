package lsp

import (
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
)

const onWindows = runtime.GOOS == "windows"

// path returns the absolute path of a file's URI, or "" for any other URI, such as that of a buffer with no name.
func (uri documentURI) path() string {
	path := pathOfURI(uri, onWindows)
	if !filepath.IsAbs(path) {
		return ""
	}
	return filepath.Clean(path)
}

func uriOf(path string) documentURI { return uriOfPath(path, onWindows) }

// pathOfURI does not use url.Parse, since clients differ in what they escape, and some leave a # or ? of a name bare.
func pathOfURI(uri documentURI, windows bool) string {
	scheme, rest, _ := strings.Cut(string(uri), ":")
	path, err := url.PathUnescape(rest)
	if !strings.EqualFold(scheme, "file") || err != nil {
		return ""
	}
	for _, thisMachine := range []string{"//localhost/", "///"} {
		if local, ok := strings.CutPrefix(path, thisMachine); ok {
			path = "/" + local
		}
	}
	if !windows {
		if strings.HasPrefix(path, "//") {
			return "" // on another machine
		}
		return path
	}
	// VS Code writes a drive's letter in lower case, and Windows gives it in upper case.
	if bare := strings.TrimLeft(path, "/"); hasDrive(bare) {
		path = strings.ToUpper(bare[:1]) + bare[1:]
	}
	return strings.ReplaceAll(path, "/", `\`)
}

func uriOfPath(path string, windows bool) documentURI {
	uri := url.URL{Scheme: "file", Path: path}
	if windows {
		path = strings.ReplaceAll(path, `\`, "/")
		if shared, ok := strings.CutPrefix(path, "//"); ok {
			uri.Host, path, _ = strings.Cut(shared, "/")
		}
		uri.Path = "/" + path
	}
	return documentURI(uri.String())
}

func hasDrive(path string) bool { return len(path) >= 2 && path[1] == ':' }
