package migrate

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/keyvalue"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// firstName matches a line of key=value arguments up to its first value.
var firstName = lazy.Regexp(`^(["']|[>|][-+]?\s+)?(\w+)=`)

// setFromLine gives the arguments of a set for those of a set_fact that are written as key=value.
// spelling is the line as YAML has it.
func setFromLine(line, spelling string, inFlow bool) string {
	args, _ := keyvalue.Split(line, false)
	setsOne := len(args) == 1 || len(args) == 2 && args[1].Key == "cacheable"
	if setsOne && firstName().MatchString(spelling) {
		return firstName().ReplaceAllString(spelling, "${1}varname=$2 value=")
	}
	if len(args) == 1 {
		return source.QuoteLine(
			"varname="+args[0].KeySpan.In(line)+" value"+strings.TrimRight(line[args[0].KeySpan.End:], "\n"),
			inFlow,
		)
	}
	options := ""
	if at := slices.IndexFunc(args, func(arg keyvalue.Argument) bool { return arg.Key == "cacheable" }); at >= 0 {
		options = ", cacheable: " + source.Quote(args[at].Value)
		args = slices.Delete(args, at, at+1)
	}
	var entries []string
	for _, arg := range args {
		entries = append(entries, "{varname: "+source.Quote(arg.Key)+", value: "+source.Quote(arg.Value)+options+"}")
	}
	if len(entries) == 1 {
		return entries[0]
	}
	return "[" + strings.Join(entries, ", ") + "]"
}
