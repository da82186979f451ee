package ansible

import (
	"slices"
	"strings"
)

// IsTaskKeyword reports whether a key of a task is a keyword, and so does not name its module.
func IsTaskKeyword(key string) bool {
	return slices.Contains(taskKeywords, key) || strings.HasPrefix(key, "with_")
}
