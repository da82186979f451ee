package assist

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// An openScalar is the start of the YAML value that a text ends in, found by indentation alone.
type openScalar struct {
	text string
	// keys lead to the value, from the outermost in.
	keys []string
}

// A yamlLevel is a key or a list's dash that later lines may lie below.
type yamlLevel struct {
	column int
	key    string // empty for a dash
}

var (
	yamlKey     = lazy.Regexp(`^["']?([\pL\d_./-]+)["']?\s*:(?:[ \t]+|\r?\n|$)`)
	yamlDash    = lazy.Regexp(`^-(?:[ \t]+|\r?\n|$)`)
	blockHeader = lazy.Regexp(`^[|>][-+\d]*[ \t]*(?:#.*)?\r?\n`)
	yamlComment = lazy.Regexp(`(?m)(?:^|[ \t])#.*$`)
	yamlAnchor  = lazy.Regexp(`^&\S+\s+`)
)

// lastScalar follows the lines of a YAML text to the value that it ends in.
func lastScalar(text string) openScalar {
	var levels []yamlLevel
	var value strings.Builder
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		rest := strings.TrimLeft(line, " ")
		column := len(line) - len(rest)
		isBelow := len(levels) > 0 && column > levels[len(levels)-1].column
		if value.Len() > 0 && (isBelow || strings.TrimSpace(line) == "" && strings.HasSuffix(line, "\n")) {
			value.WriteString(line)
			continue
		}
		value.Reset()
		if strings.HasPrefix(rest, "#") || strings.TrimSpace(line) == "" && strings.HasSuffix(line, "\n") {
			if !strings.HasSuffix(line, "\n") {
				return openScalar{}
			}
			continue
		}
		// A list may stand at the column of its key.
		isItem := yamlDash().MatchString(rest)
		levels = slices.DeleteFunc(levels, func(l yamlLevel) bool {
			return l.column > column || l.column == column && (!isItem || l.key == "")
		})
		for yamlDash().MatchString(rest) {
			levels = append(levels, yamlLevel{column: len(line) - len(rest)})
			rest = rest[len(yamlDash().FindString(rest)):]
		}
		if key := yamlKey().FindStringSubmatch(rest); key != nil {
			levels = append(levels, yamlLevel{len(line) - len(rest), key[1]})
			rest = rest[len(key[0]):]
		}
		rest = rest[len(yamlAnchor().FindString(rest)):]
		if !strings.HasPrefix(rest, "#") || !strings.HasSuffix(rest, "\n") {
			value.WriteString(rest)
		}
	}
	scalar := openScalar{text: value.String()}
	if scalar.text == "" && strings.HasSuffix(text, "\n") {
		return scalar
	}
	for _, level := range levels {
		if level.key != "" {
			scalar.keys = append(scalar.keys, level.key)
		}
	}
	return scalar
}

// decoded returns the value so far. It fails if the text ends in a comment, after the value, or in one that is no
// template.
func (s openScalar) decoded() (string, bool) {
	text := s.text
	switch {
	case strings.HasPrefix(text, "!unsafe") || strings.HasPrefix(text, "!vault"):
		return "", false
	case blockHeader().MatchString(text):
		return text[len(blockHeader().FindString(text)):], true
	case strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") && !tagOpener().MatchString(text[:min(2, len(text))]):
		return lastInFlow(text)
	case strings.HasPrefix(text, `"`):
		return strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(text[1:]), isOpenQuote(text)
	case strings.HasPrefix(text, "'"):
		return strings.ReplaceAll(text[1:], "''", "'"), isOpenQuote(text)
	}
	return text, !yamlComment().MatchString(text)
}

var quotedScalar = lazy.Regexp(`(?s)^(?:"(?:[^"\\]|\\.)*"|(?:'[^']*')+)`)

func isOpenQuote(text string) bool {
	closed := quotedScalar().FindString(text)
	return closed == "" || text[0] == '\'' && strings.HasPrefix(text[len(closed):], "'")
}

// lastInFlow is [openScalar.decoded] for the last item of a list or mapping in brackets.
func lastInFlow(text string) (string, bool) {
	start := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case (c == '"' || c == '\'') && strings.TrimSpace(text[start:i]) == "":
			if isOpenQuote(text[i:]) {
				return openScalar{text: text[i:]}.decoded()
			}
			i += len(quotedScalar().FindString(text[i:])) - 1
		case strings.ContainsRune("[{,:", rune(c)):
			start = i + 1
		}
	}
	return text[start:], !yamlComment().MatchString(text[start:])
}

// taskLists are the keys whose items have the keywords of a task.
var taskLists = strings.Fields("tasks pre_tasks post_tasks handlers block rescue always roles dependencies")

// isCondition reports whether the keys lead to an expression without braces in a task.
func (s openScalar) isCondition() bool {
	keys := s.keys
	for len(keys) > 0 && slices.Contains(taskLists, keys[0]) {
		keys = keys[1:]
	}
	if len(keys) == 0 {
		return false
	}
	switch ansible.ShortModule(keys[0]) + "/" + strings.Join(keys[1:], "/") {
	case "when/", "until/", "changed_when/", "failed_when/", "assert/that", "debug/var", "loop_control/break_when",
		"include_tasks/apply/when", "include_role/apply/when":
		return true
	}
	return false
}
