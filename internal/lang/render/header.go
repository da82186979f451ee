package render

import (
	"regexp"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/lang/pyliteral"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

const headerStart = "#jinja2:"

// A tagKind is a pair of delimiters, with the stock pair that it stands for.
type tagKind struct{ option, start, end, stockStart, stockEnd string }

// A header holds the options of a #jinja2: line.
type header struct {
	kinds                    []tagKind
	trimBlocks, lstripBlocks bool
	keepNewline              bool
	newline                  string
	// quotedFlag names an option that is given a string in place of a boolean.
	quotedFlag string
}

// HasHeader reports whether a text starts with a line of options for Jinja.
func HasHeader(text string) bool { return strings.HasPrefix(text, headerStart) }

// WithoutHeader respells a text that [HasHeader] as a template that means the same under the stock options.
//
//	#jinja2:variable_start_string:'[%',variable_end_string:'%]'
//	[% port %] {{ port }}
//
// becomes {{ port }} {{ '{' }}{ port }}.
func (r Rules) WithoutHeader(text string) string {
	line, body, found := strings.Cut(strings.TrimPrefix(text, headerStart), "\n")
	if !found {
		GiveUp("the #jinja2: header has no line after it")
	}
	h := Syntax{}.header().with(line)
	if h.keepNewline || h.newline != "" || h.quotedFlag != "" && r.Has(release.StrictHeaders) {
		GiveUp("an option of the #jinja2: header is not worked out here")
	}
	if at, _ := h.nextTag(body); at < 0 && !r.Has(release.HeaderAloneRenders) {
		return escaped(text)
	}
	if !r.Has(release.HeaderChoosesTags) && !stockTag().MatchString(text) {
		return escaped(text)
	}
	return h.respell(body)
}

// with applies the options of a #jinja2: line.
func (h header) with(line string) header {
	flags := map[string]*bool{
		"trim_blocks":           &h.trimBlocks,
		"lstrip_blocks":         &h.lstripBlocks,
		"keep_trailing_newline": &h.keepNewline,
	}
	delimiters := map[string]*string{"newline_sequence": &h.newline}
	for i, kind := range h.kinds {
		delimiters[kind.option+"_start_string"] = &h.kinds[i].start
		delimiters[kind.option+"_end_string"] = &h.kinds[i].end
	}
	for pair := range strings.SplitSeq(line, ",") {
		key, spelling, _ := strings.Cut(pair, ":")
		key = strings.TrimSpace(key)
		spelling = strings.TrimSpace(spelling)
		parsed, ok := pyliteral.Parse(spelling, pyliteral.Python)
		switch {
		case flags[key] != nil && (spelling == "True" || spelling == "False"):
			*flags[key] = spelling == "True"
		case flags[key] != nil && ok && parsed.Value.Tag == "!!str": // Python takes even "False" for true
			*flags[key] = parsed.Value.Value != ""
			h.quotedFlag = key
		case delimiters[key] != nil && ok && parsed.Value.Tag == "!!str" && parsed.Value.Value != "":
			*delimiters[key] = parsed.Value.Value
		default:
			GiveUp("the option %s of the #jinja2: header is not worked out here", strings.TrimSpace(pair))
		}
	}
	return h
}

// nextTag finds the first tag of a text, or gives -1. Of two delimiters that start there, the longer counts.
func (h header) nextTag(text string) (at int, found tagKind) {
	for at := range len(text) {
		for _, kind := range h.kinds {
			if strings.HasPrefix(text[at:], kind.start) && len(kind.start) > len(found.start) {
				found = kind
			}
		}
		if found.start != "" {
			return at, found
		}
	}
	return -1, found
}

var (
	stockTag = lazy.Regexp(`\{[{%#]`)
	rawTag   = lazy.Regexp(`^[-+]?\s*raw\s*[-+]?$`)
)

func (h header) respell(body string) string {
	var out strings.Builder
	for startsLine := true; ; {
		at, kind := h.nextTag(body)
		if at < 0 {
			return out.String() + escaped(body)
		}
		text := body[:at]
		inside := kind.inside(body[at+len(kind.start):])
		body = body[at+len(kind.start)+len(inside)+len(kind.end):]
		if kind.option == "block" && rawTag().MatchString(inside) {
			raw, end, rest := kind.rawBlock(body)
			out.WriteString(escaped(text) + "{%" + inside + "%}" + raw + "{%" + end + "%}")
			if h.lstripBlocks || !h.trimBlocks {
				GiveUp("a raw block under a #jinja2: header is not worked out here")
			}
			body = rest
			continue
		}
		if kind.option == "comment" {
			inside = strings.ReplaceAll(inside, "#}", "# }")
		}
		if kind.option != "variable" {
			text, inside = h.aroundBlock(text, inside, startsLine)
		}
		out.WriteString(escaped(text) + kind.stockStart + inside + kind.stockEnd)
		startsLine = false
	}
}

// aroundBlock applies lstrip_blocks to the text before a block tag, and trim_blocks to the tag's marks.
func (h header) aroundBlock(text, inside string, startsLine bool) (string, string) {
	stripped := strings.TrimRight(text, " \t")
	if h.lstripBlocks && !strings.HasPrefix(inside, "+") &&
		(strings.HasSuffix(stripped, "\n") || stripped == "" && startsLine) {
		text = stripped
	}
	if !h.trimBlocks && !strings.HasSuffix(inside, "-") && !strings.HasSuffix(inside, "+") {
		inside += " +"
	}
	return text, inside
}

// inside returns what a tag holds, given the text after its start. It cannot end inside a string or brackets.
func (k tagKind) inside(text string) string {
	var quote byte
	depth := 0
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case quote == 0 && depth == 0 && strings.HasPrefix(text[i:], k.end):
			return text[:i]
		case k.option == "comment":
		case quote != 0 && char == '\\':
			i++
		case quote != 0:
			if char == quote {
				quote = 0
			}
		case char == '\'' || char == '"':
			quote = char
		case strings.IndexByte("([{", char) >= 0:
			depth++
		case strings.IndexByte(")]}", char) >= 0:
			depth--
		}
	}
	GiveUp("a tag under the #jinja2: header has no %s", k.end)
	return ""
}

// escaped spells a text so that no part of it starts a stock tag, whatever follows.
func escaped(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if text[i] == '{' && (i+1 == len(text) || strings.IndexByte("{%#", text[i+1]) >= 0) {
			out.WriteString("{{ '{' }}")
		} else {
			out.WriteByte(text[i])
		}
	}
	return out.String()
}

// rawBlock splits what follows a raw tag into its text, the inside of its endraw tag, and the rest.
func (k tagKind) rawBlock(text string) (raw, end, rest string) {
	endRaw := regexp.MustCompile(regexp.QuoteMeta(k.start) + `([-+]?\s*endraw\s*[-+]?)` + regexp.QuoteMeta(k.end))
	at := endRaw.FindStringSubmatchIndex(text)
	if at == nil || strings.Contains(text[:at[0]], "endraw") {
		GiveUp("the end of a raw block is not worked out here")
	}
	return text[:at[0]], text[at[2]:at[3]], text[at[1]:]
}
