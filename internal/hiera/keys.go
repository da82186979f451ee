package hiera

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

const segmentForm = `\s*"[^"]+"\s*|\s*'[^']+'\s*|[^'".]+`

var (
	segmentPattern = lazy.Regexp(segmentForm)
	dottedKey      = lazy.Regexp(`^(?:` + segmentForm + `)(?:\.(?:` + segmentForm + `))*$`)
)

// splitKey gives the root of a dotted key, and the steps into its value.
func splitKey(key string) (root string, steps []*Value, err error) {
	if !strings.ContainsAny(key, `'".`) {
		return key, nil, nil
	}
	if !dottedKey().MatchString(key) {
		return "", nil, fmt.Errorf("%s is not a key: its dots or quotes do not pair up", key)
	}
	for _, segment := range segmentPattern().FindAllString(key, -1) {
		step := NewString(strings.TrimSpace(segment))
		if index, err := strconv.Atoi(step.Text); err == nil {
			step = &Value{Kind: Integer, Text: strconv.Itoa(index)}
		} else if strings.ContainsAny(step.Text, `'"`) {
			step.Text = step.Text[1 : len(step.Text)-1]
		}
		steps = append(steps, step)
	}
	return steps[0].Text, steps[1:], nil
}

// QuoteKey spells a key of the data so that a lookup does not take its dots for steps.
func QuoteKey(key string) string {
	switch {
	case strings.Contains(key, `"`):
		return "'" + key + "'"
	case strings.ContainsAny(key, `'.`):
		return `"` + key + `"`
	}
	return key
}

// dig follows steps into a value. It gives nil if one leads nowhere.
func dig(v *Value, steps []*Value, key string) (*Value, error) {
	for _, step := range steps {
		switch {
		case v.isNull() || v.unfilled:
			return nil, nil
		case v.Kind == Hash:
			v = tableOf(v).get(step)
		case v.Kind == Array && step.Kind == Integer:
			index, _ := strconv.Atoi(step.Text) // splitKey wrote it
			if index < 0 || index >= len(v.Items) {
				return nil, nil
			}
			v = v.Items[index]
		default:
			return nil, fmt.Errorf("%s looks for %s in %s", key, step, v.Kind)
		}
	}
	return v, nil
}

// RootOf gives the key of the data at which a dotted key starts. It is empty if the key is malformed.
func RootOf(key string) string {
	root, _, _ := splitKey(key)
	return root
}
