package jinja

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

func init() { tests.add(table{"version": versionTest, "version_compare": versionTest}) }

// versionOperators gives the orders that satisfy each operator.
var versionOperators = map[string][]int{
	"==": {0}, "=": {0}, "eq": {0}, "!=": {-1, 1}, "<>": {-1, 1}, "ne": {-1, 1},
	"<": {-1}, "lt": {-1}, "<=": {-1, 0}, "le": {-1, 0}, ">": {1}, "gt": {1}, ">=": {0, 1}, "ge": {0, 1},
}

// versionKeys turn a version into a tuple that sorts as the version does.
var versionKeys = map[string]func(text string) Tuple{
	"loose":    looseVersion,
	"strict":   strictVersion,
	"semver":   semanticVersion,
	"semantic": semanticVersion,
	"pep440":   pythonVersion,
}

func versionTest(c *Call) any {
	other := c.required(0, "version")
	operator := c.Arg(1, "operator", "eq")
	strict := c.Arg(2, "strict", nil)
	scheme := c.Arg(3, "version_type", nil)
	switch {
	case strict != nil && scheme != nil:
		fail("strict and version_type cannot both be given")
	case !Truth(c.Value) || !Truth(other):
		fail("a version cannot be empty")
	case Truth(strict):
		scheme = "strict"
	case !Truth(scheme):
		scheme = "loose"
	}
	key := versionKeys[Str(scheme)]
	orders := versionOperators[Str(operator)]
	if key == nil {
		fail("%s is not a version_type", Repr(scheme))
	}
	if orders == nil {
		fail("%s is not a comparison", Repr(operator))
	}
	return slices.Contains(orders, compare(key(Str(c.Value)), key(Str(other))))
}

const semanticLabel = `(?:0|[1-9]\d*|\d*[a-zA-Z-][\da-zA-Z-]*)`

var (
	looseComponent = lazy.Regexp(`\d+|[a-z]+|[^\da-z.]+`)
	strictForm     = lazy.Regexp(`^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?\n?$`)
	semanticForm   = lazy.Regexp(`^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)` +
		`(?:-(` + semanticLabel + `(?:\.` + semanticLabel + `)*))?(?:\+[\da-zA-Z-]+(?:\.[\da-zA-Z-]+)*)?\n?$`)
	pep440Form = lazy.Regexp(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?` +
		`(-\d+|[-_.]?(?:post|rev|r)[-_.]?\d*)?([-_.]?dev[-_.]?\d*)?(?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?$`)
)

func versionParts(form *regexp.Regexp, text string) []string {
	parts := form.FindStringSubmatch(text)
	if parts == nil {
		fail("%s is not a valid version", Repr(text))
	}
	return parts
}

// versionNumber gives a key that orders digits of any length by their value. No digits are zero.
func versionNumber(digits string) Tuple {
	digits = strings.TrimLeft(digits, "0")
	return Tuple{len(digits), digits}
}

func isVersionNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }

// looseVersion mixes numbers and words, so that comparing one with the other fails as it does in Ansible.
func looseVersion(text string) (key Tuple) {
	for _, component := range looseComponent().FindAllString(text, -1) {
		if !isVersionNumber(component) {
			key = append(key, component)
		} else if number, err := strconv.Atoi(component); err == nil {
			key = append(key, number)
		} else {
			panic(limitError("a part of the version needs more than 64 bits, which is the limit"))
		}
	}
	return key
}

func strictVersion(text string) Tuple {
	part := versionParts(strictForm(), text)
	return Tuple{
		versionNumber(part[1]),
		versionNumber(part[2]),
		versionNumber(part[3]),
		part[4] == "",
		part[4],
		versionNumber(part[5]),
	}
}

// versionLabels orders labels one by one. Numbers come before words if numberRank is negative.
func versionLabels(labels []string, numberRank int) (key Tuple) {
	for _, label := range labels {
		if isVersionNumber(label) {
			key = append(key, Tuple{numberRank, versionNumber(label)})
		} else {
			key = append(key, Tuple{0, label})
		}
	}
	return key
}

func semanticVersion(text string) Tuple {
	part := versionParts(semanticForm(), text)
	return Tuple{
		versionNumber(part[1]),
		versionNumber(part[2]),
		versionNumber(part[3]),
		part[4] == "",
		versionLabels(strings.Split(part[4], "."), -1),
	}
}

func pythonVersion(text string) Tuple {
	part := versionParts(pep440Form(), strings.ToLower(strings.TrimFunc(text, isPythonSpace)))
	post := part[5]
	development := part[6]
	var release Tuple
	for digits := range strings.SplitSeq(part[2], ".") {
		release = append(release, versionNumber(digits))
	}
	for len(release) > 0 && equal(release[len(release)-1], versionNumber("")) {
		release = release[:len(release)-1]
	}
	stage := cmp.Or(map[string]int{"": math.MaxInt, "a": 1, "alpha": 1, "b": 2, "beta": 2}[part[3]], 3)
	if part[3] == "" && post == "" && development != "" {
		stage = 0
	}
	number := func(segment string) Tuple { return versionNumber(strings.TrimLeft(segment, "-_.postrevd")) }
	local := strings.FieldsFunc(part[7], func(r rune) bool { return !asciiAlphanumeric(r) })
	return Tuple{
		versionNumber(part[1]), release, stage, versionNumber(part[4]),
		post != "", number(post), development == "", number(development), versionLabels(local, 1),
	}
}
