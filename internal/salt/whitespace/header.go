package whitespace

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A Header is a #jinja2: line, which sets options for one file.
type Header struct {
	ast.Span
	// Pinned holds the options that it sets, and On those that it turns on.
	Pinned, On Setting
	// Delimiters is set if it changes what a tag looks like.
	Delimiters bool
	// Err says why its host does not take it. It then sets nothing.
	Err error
}

// Allows lists the settings that the file may be rendered under.
func (h Header) Allows() []Setting {
	return slices.DeleteFunc(slices.Clone(allSettings), func(s Setting) bool { return s&h.Pinned != h.On })
}

const headerMark = "#jinja2:"

var (
	// likeHeader is also for one that is indented or misspelt.
	likeHeader = lazy.Regexp(`(?im)^[ \t]*#[ \t]*jinja2[ \t]*:[ \t]*(\{|\w+[ \t]*[:=])[^\r\n]*`)
	options    = map[string]Setting{"trim_blocks": Trim, "lstrip_blocks": Lstrip}
)

// findHeader finds a header among the first lines, and checks that it starts where it must.
func findHeader(text string, start int, where string) (h Header, settings string, found bool) {
	const firstLines = 5
	lines := strings.SplitAfterN(text, "\n", firstLines+1)
	at := likeHeader().FindStringIndex(strings.Join(lines[:min(firstLines, len(lines))], ""))
	if line, _, _ := strings.Cut(text[start:], "\n"); strings.HasPrefix(line, headerMark) {
		at = []int{start, start + len(strings.TrimSuffix(line, "\r"))}
	}
	if at == nil {
		return h, "", false
	}
	h.Span = ast.Span{Start: at[0], End: at[1]}
	settings, exact := strings.CutPrefix(h.In(text), headerMark)
	if !exact || h.Start != start {
		h.Err = errors.New("it is printed as text unless it starts " + where + " with exactly " + headerMark)
	}
	return h, strings.TrimSpace(settings), true
}

func (h *Header) set(key string, on bool) {
	h.Delimiters = h.Delimiters || strings.HasSuffix(key, "_string") || strings.HasSuffix(key, "_prefix")
	h.Pinned |= options[key]
	if on {
		h.On |= options[key]
	}
}

// saltHeaderStart is on line 2 under a renderer's shebang, and else on line 1.
func saltHeaderStart(text string) int {
	first, _, whole := strings.Cut(text, "\n")
	if whole && strings.HasPrefix(first, "#!") && !strings.HasPrefix(first, "#!/") {
		return len(first) + 1
	}
	return 0
}

// SaltHeader reads a header as Salt does: a JSON object.
func SaltHeader(text string) (Header, bool) {
	h, settings, found := findHeader(text, saltHeaderStart(text), "line 1, or line 2 under a renderer's shebang,")
	if !found || h.Err != nil {
		return h, found
	}
	var values map[string]json.RawMessage
	if err := json.Unmarshal([]byte(settings), &values); err != nil {
		h.Err = fmt.Errorf("it is no JSON object, so Salt leaves it as text: %w", err)
		if ansiblePairs().MatchString(settings) {
			h.Err = errors.New("it is in Ansible's form, which Salt ignores and leaves as text")
		}
		return h, true
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := string(values[key])
		h.set(key, value == "true")
		if options[key] != 0 && value != "true" && value != "false" {
			return Header{Span: h.Span, Err: fmt.Errorf("%s must be true or false, and not %s", key, value)}, true
		}
	}
	return h, true
}

var (
	ansiblePairs   = lazy.Regexp(`^\w+\s*:`)
	pythonString   = lazy.Regexp(`^('.*'|".*")$`)
	ansibleOptions = strings.Fields(
		`block_start_string block_end_string variable_start_string variable_end_string comment_start_string
			comment_end_string line_statement_prefix line_comment_prefix trim_blocks lstrip_blocks newline_sequence
			keep_trailing_newline`,
	)
)

// AnsibleHeader reads a header as Ansible does: key:value pairs, whose values are Python's.
func AnsibleHeader(text string) (Header, bool) {
	h, settings, found := findHeader(text, 0, "line 1")
	if !found || h.Err != nil {
		return h, found
	}
	failed := func(format string, args ...any) (Header, bool) {
		return Header{Span: h.Span, Err: fmt.Errorf(format+", on which Ansible fails", args...)}, true
	}
	if strings.HasPrefix(settings, "{") {
		return failed("it is in Salt's form")
	}
	for pair := range strings.SplitSeq(settings, ",") {
		key, value, _ := strings.Cut(pair, ":")
		key = strings.TrimSpace(key)
		value = strings.TrimSpace(value)
		switch isSwitch := options[key] != 0 || key == "keep_trailing_newline"; {
		case !slices.Contains(ansibleOptions, key):
			return failed("%q is no option, or lacks its colon", key)
		case isSwitch && value != "True" && value != "False":
			return failed("%s must be True or False, and not %s", key, value)
		case !isSwitch && !pythonString().MatchString(value) && value != "None":
			return failed("%s must be in quotes", key)
		}
		h.set(key, value == "True")
	}
	return h, true
}

// AddSaltHeader returns the edit that pins a file which has no header to a setting.
func AddSaltHeader(text string, setting Setting) source.Edit {
	lineBreak := "\n"
	at := saltHeaderStart(text)
	if strings.Contains(text, "\r\n") {
		lineBreak = "\r\n"
	}
	return source.Edit{Start: at, End: at, Text: SaltHeaderFor(setting) + lineBreak}
}

// SaltHeaderFor spells Salt's header.
func SaltHeaderFor(setting Setting) string {
	return fmt.Sprintf(`%s {"trim_blocks": %t, "lstrip_blocks": %t}`, headerMark, setting&Trim != 0, setting&Lstrip != 0)
}
