package ansiblecfg

import (
	"strings"

	"gopkg.in/ini.v1"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// pythonRules makes the library read as Python's configparser does.
var pythonRules = ini.LoadOptions{
	InsensitiveKeys: true, IgnoreContinuation: true, IgnoreInlineComment: true, PreserveSurroundedQuote: true,
}

// comment matches a comment. After a value, a # does not start one.
var comment = lazy.Regexp(`(?m)(^|[ \t]);.*$|^[ \t]*#.*$`)

// joinValues drops comments and puts each value on one line. Python continues a value on the lines that are
// indented more than its key; the library would take any indented line, and so lose keys that are all indented.
func joinValues(text string) []byte {
	var out []byte
	keyIndent := len(text)
	for line := range strings.Lines(comment().ReplaceAllString(strings.TrimPrefix(text, "\uFEFF"), "")) {
		trimmed := strings.TrimSpace(line)
		switch indent := strings.Index(line, trimmed); {
		case trimmed == "":
		case indent > keyIndent:
			out = append(out, " "+trimmed...)
		case trimmed[0] == '[':
			out = append(out, "\n"+trimmed...)
			keyIndent = len(text)
		default:
			out = append(out, "\n"+trimmed...)
			keyIndent = indent
		}
	}
	return out
}

// parse takes nil for an empty file.
func parse(f *varfile.File) (*ini.File, error) {
	if f == nil {
		return ini.Empty(), nil
	}
	if f.Err != nil {
		return nil, f.Err
	}
	parsed, err := ini.LoadSources(pythonRules, joinValues(f.Text))
	if err == nil {
		return parsed, nil
	}
	message := strings.TrimSpace(err.Error())
	_, line, _ := strings.Cut(message, ": ") // the library quotes the line, and does not count it
	if at := strings.Index(f.Text, line); line != "" && at >= 0 {
		return nil, f.File.ErrorAt(at, message)
	}
	return nil, &source.Error{Path: f.Path, Message: message}
}
