package vars

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/render"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// RenderFile gives what the template module writes for a src. With nil secrets, nothing is marked as one.
func (c *Context) RenderFile(src string, options TemplateOptions, secrets Secrets) *Rendered {
	var source *varfile.File
	result := c.observe(src, secrets, func(o *observer) []render.Part {
		syntax := options.syntax()
		found := c.findInProject("templates", src)
		source = c.world.Project.Loader.Load(found)
		file := c.templateFile(found)
		dirs := append(slices.Clone(c.Place().Search().Dirs), filepath.Dir(found))
		defer c.withTemplateVars(c.templateVarsOf(src, found, options.Dest))()
		parts := c.world.renderer.File(*file, syntax, templateFolders{c, withTemplates(dirs)}, o)
		if text, mark := render.Join(parts); options.OutputEncoding != "" && !mark.Has(render.StandIn) {
			_, err := encode(text, options.OutputEncoding)
			if _, isUnknown := errors.AsType[render.Unknown](err); isUnknown {
				o.Doubt(err.Error())
			} else if err != nil {
				panic(&render.Failure{Path: file.Path, Line: 1, Message: err.Error()})
			}
		}
		return parts
	})
	result.Source = source
	result.encoding = options.OutputEncoding
	return result
}

// RenderText is [Context.RenderFile] for the text of a YAML value.
func (c *Context) RenderText(text string, secrets Secrets) *Rendered {
	if !isTemplate(text) {
		return c.MarkText(text, 0, secrets)
	}
	return c.observe(text, secrets, func(o *observer) []render.Part {
		if render.HasHeader(text) {
			text = c.world.templateRules().WithoutHeader(text)
		}
		template, err := c.world.Project.Template(text)
		if err != nil {
			panic(err)
		}
		return c.world.renderer.Text(template, text, o)
	})
}

// MarkText finds the secrets in a text that is no template. All of it has a mark to begin with.
func (c *Context) MarkText(text string, mark render.Mark, secrets Secrets) *Rendered {
	return c.observe("", secrets, func(*observer) []render.Part { return []render.Part{{Text: text, Mark: mark}} })
}

func (o TemplateOptions) syntax() render.Syntax {
	newline := strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(o.NewlineSequence)
	if !slices.Contains([]string{"", "\n", "\r", "\r\n"}, newline) {
		panic(errors.New(`newline_sequence must be \n, \r or \r\n`))
	}
	return render.Syntax{
		VariableStart: o.VariableStart,
		VariableEnd:   o.VariableEnd,
		BlockStart:    o.BlockStart,
		BlockEnd:      o.BlockEnd,
		CommentStart:  o.CommentStart,
		CommentEnd:    o.CommentEnd,
		NoTrimBlocks:  o.NoTrimBlocks,
		LstripBlocks:  o.LstripBlocks,
		Newline:       newline,
	}
}

// findInProject returns the path at which the task finds a file. A link in it is not followed, as Ansible leaves it
// too.
func (c *Context) findInProject(folder, name string) string {
	project := c.world.Project
	if strings.HasPrefix(name, "~") || filepath.IsAbs(name) && !ansible.Inside(filepath.Clean(name), project.Root) {
		unknown("%s is outside the project", name)
	}
	places := []string{name}
	if !filepath.IsAbs(name) {
		places = nil
		for _, dir := range c.Place().Search().Dirs {
			places = append(places, filepath.Join(dir, folder, name), filepath.Join(dir, name))
		}
	}
	at := slices.IndexFunc(places, project.Loader.IsFile)
	if at < 0 { // an earlier task may make it
		unknown("the project has no file %s", name)
	}
	return places[at]
}

// templateFile reads a file of the project. It gives up on one that lies outside, is encrypted or is withheld.
func (c *Context) templateFile(path string) *render.File {
	f := c.world.Project.Loader.Load(path)
	if f.Privacy() == varfile.Outside {
		unknown("%s is outside the project", filepath.Base(path))
	}
	c.readFrom(f)
	file := &render.File{Path: f.Path, Text: f.Text}
	switch {
	case f.Vaulted():
		unknown("%s is vaulted", f.Path)
	case f.Raw != "":
		file.Text = f.Raw
	case f.Err != nil:
		unknown("%s", fmt.Sprint(f.Err))
	}
	if f.Private() {
		file.Mark = render.Private
	}
	return file
}

func withTemplates(dirs []string) (folders []string) {
	for _, dir := range dirs {
		folders = append(folders, filepath.Join(dir, "templates"), dir)
	}
	return folders
}

// templateFolders are where a template finds those that it names.
type templateFolders struct {
	*Context
	dirs []string
}

func (t templateFolders) Find(name string) *render.File {
	if slices.Contains(strings.Split(name, "/"), "..") { // Jinja's loader refuses it
		return nil
	}
	for _, dir := range t.dirs {
		if path := filepath.Join(dir, name); t.world.Project.Loader.IsFile(path) {
			return t.templateFile(path)
		}
	}
	return nil
}

func (t templateFolders) Allows(keyword string) bool {
	extension := "jinja2.ext.loopcontrols"
	if keyword == "do" {
		extension = "jinja2.ext.do"
	}
	return slices.Contains(t.world.Config.JinjaExtensions, extension)
}

// lookUpFile is the file lookup.
func (c *Context) lookUpFile(name string, options *jinja.Mapping) any {
	text := c.templateFile(c.findInProject("files", name)).Text
	if strip, _ := options.Get("lstrip"); jinja.Truth(strip) {
		text = strings.TrimLeft(text, pythonSpace)
	}
	if strip, given := options.Get("rstrip"); !given || jinja.Truth(strip) {
		text = strings.TrimRight(text, pythonSpace)
	}
	return text
}

const pythonSpace = " \t\n\r\v\f\x1c\x1d\x1e\x1f\u0085\u00a0"

// lookUpTemplate is the template lookup.
func (c *Context) lookUpTemplate(name string, options *jinja.Mapping) any {
	defer c.world.spend(name)()
	found := c.findInProject("templates", name)
	given := c.templateVarsOf(name, found, "")
	var syntax render.Syntax
	delimiters := map[any]*string{
		"variable_start_string": &syntax.VariableStart,
		"variable_end_string":   &syntax.VariableEnd,
		"comment_start_string":  &syntax.CommentStart,
		"comment_end_string":    &syntax.CommentEnd,
	}
	convert := true
	for option, value := range options.All() {
		switch {
		case delimiters[option] != nil:
			*delimiters[option] = jinja.Str(value)
		case option == "convert_data":
			convert = jinja.Truth(value)
		case option == "template_vars":
			for key, member := range mustBe[*jinja.Mapping](value).All() {
				given.Set(key, member)
			}
		default:
			unknown("the option %v of the template lookup is not worked out here", option)
		}
	}
	defer c.withTemplateVars(given)()
	folders := templateFolders{c, append([]string{filepath.Dir(found)}, withTemplates(c.Place().Search().Dirs)...)}
	env := environment{Context: c}
	text, _ := render.Join(c.world.renderer.File(*c.templateFile(found), syntax, folders, env))
	if convert {
		return c.world.renderer.AsData(text, env)
	}
	return text
}
