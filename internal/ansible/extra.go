package ansible

import (
	"errors"
	"strings"

	"github.com/varmigrate/varmigrate/internal/keyvalue"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func (p *Project) readExtraVars(arguments []string) error {
	for _, argument := range arguments {
		file := varfile.NewFile(source.New("", argument), "")
		path, named := strings.CutPrefix(argument, "@")
		if named {
			file = p.Loader.Load(path)
			p.Use(file, VarsFile)
			p.extraFiles = append(p.extraFiles, file)
		}
		if named || strings.HasPrefix(argument, "{") || strings.HasPrefix(argument, "[") {
			if _, err := file.YAML(); err != nil && !file.Vaulted() {
				return err
			}
			p.Extra = append(p.Extra, file.Vars())
			continue
		}
		args, rest := keyvalue.Split(argument, false)
		if len(rest) > 0 {
			return errors.New("-e takes key=value, JSON or @FILE, and not " + rest[0].In(argument))
		}
		set := &varfile.Set{}
		for _, arg := range args {
			set.Add(&varfile.Var{Name: arg.Key, File: file, Value: varfile.String(arg.Value)})
		}
		p.Extra = append(p.Extra, set)
	}
	return nil
}
