package ansible

import (
	"errors"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/keyvalue"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// readExtraVars reads the arguments of -e. They are private if they were typed, and not taken from the settings.
func (p *Project) readExtraVars(arguments []string, typed bool) error {
	for _, argument := range arguments {
		file := varfile.NewFile(source.New("", argument), "")
		if typed {
			file = varfile.NewTyped(argument)
		}
		path, named := strings.CutPrefix(argument, "@")
		if named {
			file = p.Loader.Load(path)
			p.Use(file, VarsFile)
			p.extraFiles = append(p.extraFiles, file)
		}
		if named || strings.HasPrefix(argument, "{") || strings.HasPrefix(argument, "[") {
			if _, err := file.YAML(); err != nil && !file.Vaulted() {
				if typed && !named { // the parser's message may quote the text
					return errors.New("-e takes key=value, JSON or @FILE, and this JSON does not parse")
				}
				return err
			}
			p.Extra = append(p.Extra, p.Loader.Screened(file, file.Vars()))
			continue
		}
		args, rest := keyvalue.Split(argument, false)
		if len(rest) > 0 {
			return errors.New("-e takes key=value, JSON or @FILE, and a word has no =; quote a value with blanks in it")
		}
		set := &varfile.Set{}
		for _, arg := range args {
			set.Add(&varfile.Var{Name: arg.Key, File: file, Value: varfile.String(arg.Value)})
		}
		p.Extra = append(p.Extra, p.Loader.Screened(file, set))
	}
	return nil
}
