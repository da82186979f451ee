package hiera

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// glob lists files in the order of Ruby's Dir.glob: each choice of a {a,b} in turn, and within one by name, folder by
// folder.
func (e *environment) glob(dir, pattern string) []string {
	key := [2]string{dir, pattern}
	paths, ok := e.globs[key]
	if ok {
		return paths
	}
	for _, choice := range expandBraces(filepath.ToSlash(pattern)) {
		base, rest := doublestar.SplitPattern(choice)
		base = under(dir, base)
		// In Ruby too, a bad pattern matches nothing.
		matches, _ := doublestar.Glob(e.loader.Files.Sub(base), rest, doublestar.WithNoHidden(), doublestar.WithNoFollow())
		slices.SortFunc(
			matches,
			func(a, b string) int { return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/")) },
		)
		for _, match := range matches {
			if path := filepath.Join(base, match); e.loader.IsFile(path) {
				paths = append(paths, path)
			}
		}
	}
	e.globs[key] = paths
	return paths
}

func expandBraces(pattern string) (all []string) {
	var choices []string
	depth := 0
	open := 0
	start := 0
	for i, c := range pattern {
		switch {
		case c == '{':
			depth++
			if depth == 1 {
				open = i
				start = i + 1
			}
		case c == ',' && depth == 1:
			choices = append(choices, pattern[start:i])
			start = i + 1
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			for _, choice := range append(choices, pattern[start:i]) {
				all = append(all, expandBraces(pattern[:open]+choice+pattern[i+1:])...)
			}
			return all
		}
	}
	return []string{pattern}
}

var globSyntax = strings.NewReplacer(
	`\*\*/`,
	`(?:.*/)?`,
	`\*`,
	`[^/]*`,
	`\?`,
	`[^/]`,
	`\[!`,
	`[^`,
	`\[\^`,
	`[^`,
	`\[`,
	`[`,
	`\]`,
	`]`,
	`\{`,
	`(?:`,
	`\}`,
	`)`,
	`,`,
	`|`,
)

var globEscapes = strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`)

// wildcards turns a path with variables into a glob for the files that it may name, and an expression that captures the
// variables.
func wildcards(template string, isGlob bool) (glob string, capture *regexp.Regexp) {
	var globs, parts []string
	for _, literal := range tagPattern().Split(template, -1) {
		if part := regexp.QuoteMeta(literal); isGlob {
			globs = append(globs, literal)
			parts = append(parts, globSyntax.Replace(part))
		} else {
			globs = append(globs, globEscapes.Replace(literal))
			parts = append(parts, part)
		}
	}
	capture, _ = regexp.Compile(
		`(?:^|/)` + strings.Join(parts, `([^/]+)`) + `$`,
	) // nil for a bad glob, which matches nothing
	return strings.Join(globs, "?*"), capture
}
