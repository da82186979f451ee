package jinja

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

func init() {
	filters.add(table{
		"basename":   func(c *Call) any { _, name := path.Split(mustString(c.Value)); return name },
		"dirname":    posixDirname,
		"normpath":   normalPath,
		"splitext":   splitExtension,
		"relpath":    relativePath,
		"path_join":  joinPath,
		"commonpath": commonPath,

		"win_basename": func(c *Call) any { _, name := splitWindowsPath(mustString(c.Value)); return name },
		"win_dirname":  func(c *Call) any { directory, _ := splitWindowsPath(mustString(c.Value)); return directory },
		"win_splitdrive": func(c *Call) any {
			drive := windowsDrive().FindString(mustString(c.Value))
			return Tuple{drive, mustString(c.Value)[len(drive):]}
		},
	})
	absolute := func(c *Call) any { return path.IsAbs(mustString(c.Value)) }
	tests.add(table{"abs": absolute, "is_abs": absolute})
}

func posixDirname(c *Call) any {
	directory, _ := path.Split(mustString(c.Value))
	return cmp.Or(strings.TrimRight(directory, "/"), directory)
}

// normalPath keeps exactly two leading slashes, to which POSIX lets a system give a meaning.
func normalPath(c *Call) any {
	text := mustString(c.Value)
	if len(text)-len(strings.TrimLeft(text, "/")) == 2 {
		return "/" + path.Clean(text)
	}
	return path.Clean(text)
}

func splitExtension(c *Call) any {
	text := mustString(c.Value)
	_, name := path.Split(text)
	extension := path.Ext(strings.TrimLeft(name, "."))
	return Tuple{strings.TrimSuffix(text, extension), extension}
}

func pathSegments(text string) []string {
	return slices.DeleteFunc(
		strings.Split(text, "/"),
		func(segment string) bool { return segment == "" || segment == "." },
	)
}

func sharedSegments(a, b []string) (count int) {
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	return count
}

func relativePath(c *Call) any {
	target := mustString(c.Value)
	start := mustString(c.Arg(0, "start", "."))
	if !path.IsAbs(target) || !path.IsAbs(start) {
		fail("only absolute paths are supported, since others depend on the working directory")
	}
	to := pathSegments(path.Clean(target))
	from := pathSegments(path.Clean(start))
	shared := sharedSegments(to, from)
	return path.Clean(strings.Repeat("../", len(from)-shared) + strings.Join(to[shared:], "/"))
}

func pathsOf(value any) []any {
	paths, _ := sequence(value)
	if len(paths) == 0 {
		fail("expected a list of paths, got %s", Repr(value))
	}
	return paths
}

func joinPath(c *Call) any {
	if text, ok := c.Value.(string); ok {
		return text
	}
	var joined strings.Builder
	for _, part := range pathsOf(c.Value) {
		if path.IsAbs(mustString(part)) {
			joined.Reset()
		} else if joined.Len() > 0 && !strings.HasSuffix(joined.String(), "/") {
			joined.WriteByte('/')
		}
		joined.WriteString(mustString(part))
		checkSize(float64(joined.Len()))
	}
	return joined.String()
}

func commonPath(c *Call) any {
	paths := pathsOf(c.Value)
	common := pathSegments(mustString(paths[0]))
	absolute := path.IsAbs(mustString(paths[0]))
	for _, other := range paths[1:] {
		if path.IsAbs(mustString(other)) != absolute {
			fail("cannot mix absolute and relative paths")
		}
		common = common[:sharedSegments(common, pathSegments(mustString(other)))]
	}
	if absolute {
		return "/" + strings.Join(common, "/")
	}
	return strings.Join(common, "/")
}

// windowsDrive matches a server and share, or a drive letter.
var windowsDrive = lazy.Regexp(`^(?:[\\/]{2}(?:\?[\\/](?i:UNC)[\\/])?[^\\/]*(?:[\\/][^\\/]*)?|[^\\/]:)`)

func splitWindowsPath(text string) (directory, name string) {
	drive := windowsDrive().FindString(text)
	rest := text[len(drive):]
	at := strings.LastIndexAny(rest, `\/`) + 1
	return drive + cmp.Or(strings.TrimRight(rest[:at], `\/`), rest[:min(at, 1)]), rest[at:]
}
