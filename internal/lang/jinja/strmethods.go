package jinja

import (
	"slices"
	"strings"
	"unicode/utf8"
)

func init() {
	methods["str"].add(table{
		"split":  splitMethod,
		"rsplit": rsplitMethod,
		"splitlines": func(c *Call) any {
			return listOfTexts(splitLines(mustString(c.Value), Truth(c.Arg(0, "keepends", false))))
		},
		"strip":      func(c *Call) any { return strings.TrimFunc(mustString(c.Value), stripped(c.Arg(0, "", nil))) },
		"lstrip":     func(c *Call) any { return strings.TrimLeftFunc(mustString(c.Value), stripped(c.Arg(0, "", nil))) },
		"rstrip":     func(c *Call) any { return strings.TrimRightFunc(mustString(c.Value), stripped(c.Arg(0, "", nil))) },
		"startswith": func(c *Call) any { return hasAffix(c, strings.HasPrefix) },
		"endswith":   func(c *Call) any { return hasAffix(c, strings.HasSuffix) },
		"find":       func(c *Call) any { return findText(c, strings.Index) },
		"rfind":      func(c *Call) any { return findText(c, strings.LastIndex) },
		"index":      func(c *Call) any { return mustBeFound(findText(c, strings.Index)) },
		"rindex":     func(c *Call) any { return mustBeFound(findText(c, strings.LastIndex)) },
		"count": func(c *Call) any {
			wanted := mustString(c.required(0, ""))
			if text, _, ok := searchedText(c); ok {
				return strings.Count(text, wanted)
			}
			return 0
		},
		"replace": func(c *Call) any {
			return replaceText(
				mustString(c.Value),
				mustString(c.required(0, "")),
				mustString(c.required(1, "")),
				mustInt(c.Arg(2, "count", -1)),
			)
		},
		"join": func(c *Call) any {
			var texts []string
			for _, item := range Items(c.required(0, "")) {
				texts = append(texts, mustString(item))
			}
			return joinTexts(texts, mustString(c.Value))
		},
		"zfill":  zeroFill,
		"center": func(c *Call) any { return centerText(mustString(c.Value), mustInt(c.required(0, "")), fillOf(c)) },
		"ljust": func(c *Call) any {
			return padText(mustString(c.Value), mustInt(c.required(0, "")), fillOf(c), "<")
		},
		"rjust": func(c *Call) any {
			return padText(mustString(c.Value), mustInt(c.required(0, "")), fillOf(c), ">")
		},
		"partition":    func(c *Call) any { return partitionText(c, strings.Index, Tuple{c.Value, "", ""}) },
		"rpartition":   func(c *Call) any { return partitionText(c, strings.LastIndex, Tuple{"", "", c.Value}) },
		"removeprefix": func(c *Call) any { return strings.TrimPrefix(mustString(c.Value), mustString(c.required(0, ""))) },
		"removesuffix": func(c *Call) any { return strings.TrimSuffix(mustString(c.Value), mustString(c.required(0, ""))) },
		"expandtabs":   expandTabs,
	})
}

func listOfTexts(texts []string) *List {
	list := &List{Items: make([]any, len(texts))}
	for i, text := range texts {
		list.Items[i] = text
	}
	return list
}

func splitText(text string, separator any, limit int) (parts []string) {
	if limit < 0 || limit > len(text) {
		limit = len(text)
	}
	if separator != nil {
		return strings.SplitN(text, mustSeparator(separator), limit+1)
	}
	for {
		text = strings.TrimLeftFunc(text, isPythonSpace)
		if text == "" {
			return parts
		}
		end := strings.IndexFunc(text, isPythonSpace)
		if end < 0 || len(parts) == limit {
			return append(parts, text)
		}
		parts = append(parts, text[:end])
		text = text[end:]
	}
}

func mustSeparator(separator any) string {
	if separator == "" {
		fail("empty separator")
	}
	return mustString(separator)
}

func splitMethod(c *Call) any {
	return listOfTexts(splitText(mustString(c.Value), c.Arg(0, "sep", nil), mustInt(c.Arg(1, "maxsplit", -1))))
}

func reversedText(text string) string {
	characters := []rune(text)
	slices.Reverse(characters)
	return string(characters)
}

func rsplitMethod(c *Call) any {
	separator := c.Arg(0, "sep", nil)
	if separator != nil {
		separator = reversedText(mustString(separator))
	}
	list := &List{}
	reversed := splitText(reversedText(mustString(c.Value)), separator, mustInt(c.Arg(1, "maxsplit", -1)))
	for _, part := range slices.Backward(reversed) {
		list.Items = append(list.Items, reversedText(part))
	}
	return list
}

func splitLines(text string, keepEnds bool) (lines []string) {
	for text != "" {
		end := strings.IndexAny(text, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if end < 0 {
			return append(lines, text)
		}
		_, size := utf8.DecodeRuneInString(text[end:])
		if strings.HasPrefix(text[end:], "\r\n") {
			size = 2
		}
		if keepEnds {
			end = end + size
			size = 0
		}
		lines = append(lines, text[:end])
		text = text[end+size:]
	}
	return lines
}

func stripped(characters any) func(r rune) bool {
	if characters == nil {
		return isPythonSpace
	}
	set := mustString(characters)
	return func(r rune) bool { return strings.ContainsRune(set, r) }
}

// searchedText applies the optional start and end of a search. Not even the empty string is found if they cross.
func searchedText(c *Call) (text string, start int, ok bool) {
	if len(c.Args) < 2 {
		return mustString(c.Value), 0, true
	}
	characters := []rune(mustString(c.Value))
	bound := func(given any, fallback int) int {
		if given == nil {
			return fallback
		}
		if at := mustInt(given); at < 0 {
			return max(0, at+len(characters))
		}
		return mustInt(given)
	}
	start = bound(c.Arg(1, "", nil), 0)
	end := min(bound(c.Arg(2, "", nil), len(characters)), len(characters))
	if start > end {
		return "", 0, false
	}
	return string(characters[start:end]), start, true
}

func hasAffix(c *Call, has func(text, affix string) bool) bool {
	affixes, several := c.required(0, "").(Tuple)
	if !several {
		affixes = c.Args[:1]
	}
	text, _, ok := searchedText(c)
	return slices.ContainsFunc(affixes, func(affix any) bool { return has(text, mustString(affix)) && ok })
}

func findText(c *Call, index func(text, wanted string) int) int {
	text, start, ok := searchedText(c)
	at := index(text, mustString(c.required(0, "")))
	if !ok || at < 0 {
		return -1
	}
	return start + utf8.RuneCountInString(text[:at])
}

func mustBeFound(at int) int {
	if at < 0 {
		fail("substring not found")
	}
	return at
}

func replaceText(text, old, replacement string, limit int) string {
	count := strings.Count(text, old)
	if limit >= 0 {
		count = min(count, limit)
	}
	checkSize(float64(len(text)) + float64(count)*float64(len(replacement)-len(old)))
	return strings.Replace(text, old, replacement, count)
}

func joinTexts(texts []string, separator string) string {
	size := float64(len(texts)-1) * float64(len(separator))
	for _, text := range texts {
		size += float64(len(text))
	}
	checkSize(size)
	return strings.Join(texts, separator)
}

func partitionText(c *Call, index func(text, separator string) int, notFound Tuple) Tuple {
	text := mustString(c.Value)
	separator := mustSeparator(c.required(0, ""))
	if at := index(text, separator); at >= 0 {
		return Tuple{text[:at], separator, text[at+len(separator):]}
	}
	return notFound
}
