package ansible

import (
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/keywords"
)

// IsTaskKeyword reports whether a key of a task is a keyword, and so does not name its module.
func IsTaskKeyword(key string) bool {
	return keywords.Task.Has(key) || strings.HasPrefix(key, "with_")
}
