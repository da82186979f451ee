package digest

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

var iniSign = lazy.Regexp(`\s*[=:]\s*`)

// INI returns the digest of the settings in a file such as ansible.cfg, in any order.
func INI(text string) string {
	var settings []string
	section := ""
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';':
		case len(settings) > 0 && (line[0] == ' ' || line[0] == '\t'):
			settings[len(settings)-1] += "\n" + trimmed
		case trimmed[0] == '[':
			section = trimmed
		default:
			settings = append(settings, section+strings.Join(iniSign().Split(trimmed, 2), "="))
		}
	}
	slices.Sort(settings)
	return Text(strings.Join(settings, "\x00"))
}

// Lines returns the digest of a list such as requirements.txt, without its blank lines and those that are comments.
func Lines(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return Text(strings.Join(lines, "\n"))
}

var puppetToken = lazy.Regexp(`(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?:\s|#[^\n]*|/\*.*?\*/)+|@\(|/`)

// Puppet returns the digest of a manifest without its comments and layout. From the first regular expression, heredoc
// or string with quotes in its interpolation on, only a parser could tell those from text, so all counts.
func Puppet(text string) string {
	var out strings.Builder
	done := 0
	for _, at := range puppetToken().FindAllStringIndex(text, -1) {
		token := text[at[0]:at[1]]
		cutShort := token[0] == '"' && strings.LastIndex(token, "${") > strings.LastIndex(token, "}")
		if token == "/" || token == "@(" || cutShort {
			break
		}
		out.WriteString(text[done:at[0]])
		done = at[1]
		if token[0] == '"' || token[0] == '\'' {
			out.WriteString(token)
		} else {
			out.WriteByte(' ')
		}
	}
	return Text(strings.TrimSpace(out.String() + text[done:]))
}
