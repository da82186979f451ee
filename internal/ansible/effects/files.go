package effects

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/render"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A File is one that a round of template or copy writes.
type File struct {
	Dest *vars.Rendered
	// Name is the file's name in Dest, should the host have a folder there. It is nil if that is no question.
	Name *vars.Rendered
	// Text has the doubts of all that chooses it, and Err if the task fails. Its Source is nil for content.
	Text *vars.Rendered
	// SourceMasked is set if the name of the source is built from what is private or secret.
	SourceMasked bool
	// Binary is set if the text is the bytes of a file that is not UTF-8.
	Binary bool
	// KeepsExisting is set if force may be false, so that a file that the host has is left alone.
	KeepsExisting, SurelyKeepsExisting bool

	// below is the file's path in a folder that is copied whole.
	below string
}

func (e *Evaluator) filesOf(at *vars.Context, f *form, action *Action) []File {
	if action.Module != "template" && action.Module != "copy" {
		return nil
	}
	files := e.writtenBy(at, action)
	for i, file := range files {
		files[i].KeepsExisting = !isSurely(action.Argument("force"), true)
		files[i].SurelyKeepsExisting = files[i].KeepsExisting && action.Argument("force").Certain()
		if f.noLog || e.isSecretFile(file) {
			files[i].Text = hiddenWhole(file.Text)
		}
		if f.private {
			files[i].Text = withMark(files[i].Text, render.Private)
			files[i].SourceMasked = true
		}
	}
	return files
}

// isSecretFile reports whether the name of a file, here or on the host, makes all of it a secret.
func (e *Evaluator) isSecretFile(file File) bool {
	if file.Text.Private || len(file.Text.Parts) != 1 { // such a file has no parts to tell apart
		return false
	}
	text := file.Text.Parts[0].Text
	return e.secrets.CoversFile(file.Dest.Text(), text) ||
		file.Text.Source != nil && e.secrets.CoversFile(file.Text.Source.Path, text)
}

// hiddenWhole makes one secret of all that stands between the private parts of a text. Those stay apart, so that a
// change to the rest still shows.
func hiddenWhole(written *vars.Rendered) *vars.Rendered {
	hidden := *written
	hidden.Parts = nil
	for rest := written.Parts; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(part render.Part) bool { return part.Mark.Has(render.Private) })
		switch end {
		case 0:
			hidden.Parts = append(hidden.Parts, rest[0])
			rest = rest[1:]
			continue
		case -1:
			end = len(rest)
		}
		hidden.Parts = append(hidden.Parts, text{parts: rest[:end]}.marked(render.Secret).parts...)
		rest = rest[end:]
	}
	return &hidden
}

func (e *Evaluator) writtenBy(at *vars.Context, action *Action) []File {
	dest := action.Argument("dest")
	src := action.Argument("src")
	content := action.Argument("content")
	only := func(written *vars.Rendered) []File { return []File{{Dest: dest, Text: written}} }
	switch {
	case dest == nil || dest.Err != nil:
		failure := failing(errors.New("it has no dest"))
		if dest != nil {
			failure = dest
		} else if spread := action.Argument("args"); spread != nil {
			failure = chosenBy(unknown("args", "its arguments are not known"), spread)
		}
		return []File{{Dest: unknown("dest", "its dest is not known"), Text: failure}}
	case action.Module == "copy" && content != nil && src == nil:
		if strings.HasSuffix(dest.Text(), "/") {
			return only(failing(errors.New("content cannot be written to a folder")))
		}
		return only(content)
	case src == nil || content != nil && action.Module == "copy":
		return only(failing(errors.New("it needs either src or content")))
	case src.Err != nil:
		return only(src)
	}
	var files []File
	_, mark := render.Join(src.Parts)
	switch {
	case action.Module == "copy" && !isSurely(action.Argument("remote_src"), false):
		files = only(unknown("the host's "+src.Masked(), "src is a file on the host"))
	case mark.Has(render.StandIn):
		files = only(unknown("src", "the name of src is not known"))
	case action.Module == "template":
		files = only(e.templated(at, action))
	default:
		files = e.copied(at, action)
	}
	for i, file := range files {
		files[i].Text = chosenBy(file.Text, src)
		files[i].SourceMasked = mark.Has(render.Private | render.Secret)
		if mark.Has(render.Private) || mark.Has(render.Secret) && file.Text.Source == nil { // a stand-in has the name
			files[i].Text = withMark(files[i].Text, mark&(render.Private|render.Secret))
		}
		files[i] = placed(files[i], src)
	}
	return files
}

// placed puts a file into a dest that is surely a folder.
func placed(file File, src *vars.Rendered) File {
	name := textOf(src).withText(cmp.Or(file.below, filepath.Base(src.Text()))).rendered()
	if _, mark := render.Join(src.Parts); mark.Has(render.StandIn) {
		name = unknown("src", "the name of src is not known")
	}
	if file.below == "" && !strings.HasSuffix(file.Dest.Text(), "/") {
		file.Name = name
	} else {
		file.Dest = joined(file.Dest, name)
	}
	return file
}

func joined(folder, name *vars.Rendered) *vars.Rendered {
	var dest text
	dest.add(textOf(folder))
	if !strings.HasSuffix(folder.Text(), "/") {
		dest.write("/", 0)
	}
	dest.add(textOf(name))
	return dest.rendered()
}

func failing(err error) *vars.Rendered { return &vars.Rendered{Err: err} }

// chosenBy gives a text the doubts of an argument that bears on it. With those, a failure is no longer certain.
func chosenBy(written, argument *vars.Rendered) *vars.Rendered {
	if argument == nil || len(argument.Doubts) == 0 && !argument.Private {
		return written
	}
	if written.Err != nil && len(argument.Doubts) > 0 {
		written = unknown("src", "the task is likely to fail")
	}
	chosen := *written
	chosen.Doubts = slices.Concat(written.Doubts, argument.Doubts)
	chosen.Add(argument.Provenance)
	return &chosen
}

func withMark(written *vars.Rendered, mark render.Mark) *vars.Rendered {
	marked := *written
	marked.Parts = textOf(written).marked(mark).parts
	marked.Private = marked.Private || mark.Has(render.Private)
	return &marked
}

// isSurely reports whether a boolean option certainly has the value that is also its default.
func isSurely(option *vars.Rendered, usual bool) bool {
	return option == nil || option.Certain() && isTrue(option) == usual
}

func isTrue(option *vars.Rendered) bool {
	return option != nil && ansible.IsTrue(varfile.String(option.Text()))
}

type templateKey struct {
	evaluator *Evaluator
	src       string
	options   vars.TemplateOptions
}

func (e *Evaluator) templated(at *vars.Context, action *Action) *vars.Rendered {
	var given []*vars.Rendered
	option := func(name string) string {
		value := action.Argument(name)
		if value == nil {
			return ""
		}
		given = append(given, value)
		return value.Text()
	}
	options := vars.TemplateOptions{
		Dest:            action.Argument("dest").Text(),
		VariableStart:   option("variable_start_string"),
		VariableEnd:     option("variable_end_string"),
		BlockStart:      option("block_start_string"),
		BlockEnd:        option("block_end_string"),
		CommentStart:    option("comment_start_string"),
		CommentEnd:      option("comment_end_string"),
		NoTrimBlocks:    option("trim_blocks") != "" && !isTrue(action.Argument("trim_blocks")),
		LstripBlocks:    option("lstrip_blocks") != "" && isTrue(action.Argument("lstrip_blocks")),
		NewlineSequence: option("newline_sequence"),
		OutputEncoding:  option("output_encoding"),
	}
	src := action.Argument("src").Text()
	if e.Unwanted != nil {
		if f := at.Step.Play.Run.Project.Find(at.Step.Search(), "templates", src); f != nil && e.Unwanted(at.Step, f) {
			return unknown("src", "the template was not asked for")
		}
	}
	written := vars.Remember(at, templateKey{e, src, options}, func() *vars.Rendered {
		return at.RenderFile(src, options, e.secrets)
	})
	if written.Source != nil && isWithheldOutside(written.Source) {
		return unknown(action.Argument("src").Masked(), "src is outside the project")
	}
	for _, value := range given {
		if value.Err != nil {
			return value
		}
		written = chosenBy(written, value)
	}
	if dest := action.Argument("dest"); written.Source != nil &&
		strings.Contains(written.Source.Text, "template_destpath") {
		_, mark := render.Join(dest.Parts)
		written = withMark(chosenBy(written, dest), mark&(render.Private|render.Secret))
	}
	return written
}

// isWithheldOutside reports whether a file is to be taken for absent, so that it does not count whether this machine
// has it.
func isWithheldOutside(f *varfile.File) bool { return f.Withheld() && f.Privacy() == varfile.Outside }

func (e *Evaluator) copied(at *vars.Context, action *Action) []File {
	project := at.Step.Play.Run.Project
	search := at.Step.Search()
	src := action.Argument("src")
	name := src.Text()
	dest := action.Argument("dest")
	holdsIt := func(dir string) bool { return ansible.Inside(name, dir) }
	if strings.HasPrefix(name, "~") ||
		filepath.IsAbs(name) && !holdsIt(project.Root) && !slices.ContainsFunc(search.Dirs, holdsIt) {
		return []File{{Dest: dest, Text: unknown(src.Masked(), "src is outside the project")}}
	}
	if f := project.Find(search, "files", name); f != nil && !isWithheldOutside(f) {
		return []File{e.copyOf(f, action)}
	}
	dir := project.FindDir(search, "files", name)
	if dir == "" || isWithheldOutside(project.Loader.Load(dir)) {
		// An earlier task may make it, as fetch does.
		return []File{{Dest: dest, Text: unknown(src.Masked(), "src is not in the project")}}
	}
	below := ""
	if !strings.HasSuffix(name, "/") {
		below = filepath.Base(name) + "/"
	}
	return e.copiedFolder(project.Loader, action, []string{dir}, below)
}

// copiedFolder lists the files in the last of some nested folders. A link back to one of those is not followed.
func (e *Evaluator) copiedFolder(loader *varfile.Loader, action *Action, dirs []string, below string) []File {
	dir := dirs[len(dirs)-1]
	entries, err := loader.ReadDir(dir)
	if err != nil {
		return []File{{Dest: action.Argument("dest"), Text: unknown("src", "a folder of src cannot be read")}}
	}
	var files []File
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		isOpen := func(dir string) bool { return ansible.Inside(loader.Real(dir), loader.Real(path)) }
		switch {
		case !entry.Type().IsRegular() && !entry.IsDir() && !isSurely(action.Argument("local_follow"), true):
		case loader.IsFile(path) && loader.Load(path).Withheld() && loader.Privacy(path) == varfile.Ignored:
			// Its name is private too, and other machines do not have it.
		case loader.IsFile(path):
			file := e.copyOf(loader.Load(path), action)
			file.below = below + entry.Name()
			files = append(files, file)
		case loader.IsDir(path) && !slices.ContainsFunc(dirs, isOpen):
			files = append(files, e.copiedFolder(loader, action, append(slices.Clip(dirs), path), below+entry.Name()+"/")...)
		}
	}
	return files
}

func (e *Evaluator) copyOf(f *varfile.File, action *Action) File {
	file := File{Dest: action.Argument("dest"), Binary: f.Raw != ""}
	decrypt := action.Argument("decrypt")
	if f.Vaulted() && !f.Withheld() && decrypt != nil && decrypt.Certain() && !isTrue(decrypt) {
		file.Text = &vars.Rendered{Source: f, Parts: []render.Part{{Text: f.Text}}, Provenance: eval.FromFile(f)}
		return file
	}
	known, ok := e.copies.Load(f)
	if !ok {
		known, _ = e.copies.LoadOrStore(f, e.contentsOf(f))
	}
	file.Text = known.(*vars.Rendered)
	return file
}

func (e *Evaluator) contentsOf(f *varfile.File) *vars.Rendered {
	var contents *vars.Rendered
	switch {
	case f.Hidden():
		contents = withMark(unknown("src", vars.WithheldDoubt), render.Private)
	case f.Vaulted():
		contents = unknown(vars.VaultedAs(f.Text), "src is encrypted")
	case f.Raw != "":
		contents = &vars.Rendered{Parts: []render.Part{{Text: f.Raw}}}
	case f.Err != nil:
		why := f.Err.Error()
		if placed, ok := errors.AsType[*source.Error](f.Err); ok {
			why = placed.Message
		}
		contents = unknown("src", fmt.Sprintf("src cannot be read: %s", why))
	default:
		contents = literalText(f.Text, e.secrets).rendered()
	}
	if f.Private() && !f.Vaulted() {
		contents = withMark(contents, render.Private)
	}
	contents.Source = f
	contents.Add(eval.FromFile(f))
	return contents
}
