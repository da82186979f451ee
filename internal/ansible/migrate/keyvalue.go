package migrate

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/keyvalue"
	"github.com/varmigrate/varmigrate/internal/source"
)

// setFromLine gives the arguments of a set for those of a set_fact that are written as key=value.
func setFromLine(line string, inFlow bool) string {
	args, _ := keyvalue.Split(line, false)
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
