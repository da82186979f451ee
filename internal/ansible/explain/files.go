package explain

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/internal/ansible/effects"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A File is one that a run writes for a host.
type File struct {
	Host       string `json:"host"`
	Dest       string `json:"dest"`
	DelegateTo string `json:"delegate_to,omitempty"`
	// Source is the template or the file that is copied. It is empty for content, and if its name is masked.
	Source string    `json:"source"`
	Task   TaskPlace `json:"task"`
	Text   string    `json:"text"`
	// Binary stands in for a text that is not UTF-8.
	Binary []byte `json:"base64,omitempty"`
	// Certain is set if the run writes just these bytes, which it does not if any are masked.
	Certain   bool     `json:"certain"`
	Masked    bool     `json:"masked,omitempty"`
	DependsOn []string `json:"depends_on,omitempty"`
	// Error says why the task fails if it runs. Fails is set if it is sure to run.
	Error string `json:"error,omitempty"`
	Fails bool   `json:"-"`

	text     *vars.Rendered
	realDest string
}

// A TaskPlace is where a task is written.
type TaskPlace struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Bytes gives the text in the encoding that the task asks for.
func (f *File) Bytes() []byte {
	if f.Binary != nil {
		return f.Binary
	}
	return f.text.Encode(f.Text)
}

// Files holds what a run writes, by host and then by dest.
type Files struct {
	Files []*File
	// Assumed says what was chosen for lack of a flag.
	Assumed  []string
	Problems []source.Error
}

// AskForFiles works out the files that a playbook writes. The question's Ref, if it has one, is the only dest wanted.
func AskForFiles(q Question) (*Files, error) {
	project, err := q.openProject()
	if err != nil {
		return nil, err
	}
	a := &asker{Question: q, project: project, showsFacts: true}
	files, err := a.files()
	if err == nil && q.Ref != "" {
		files, err = withDest(files, q.Ref)
	}
	return &Files{Files: files, Assumed: a.Assumed, Problems: a.Problems}, err
}

func (a *asker) files() ([]*File, error) {
	ends, worlds, err := a.choosePlace()
	a.Problems = slices.Clone(a.project.Problems()) // before the search for secrets reads the other playbooks
	if err != nil {
		return nil, err
	}
	names := secret.NewNames(a.project.Settings.Golden.Mask)
	if !a.ShowSecrets {
		names = a.secretNames()
	}
	evaluator := effects.New(names)
	files := []*File{}
	var known []string
	byHost := map[string][]*File{}
	for _, world := range worlds {
		known = append(known, world.Hosts(ends[len(ends)-1])...)
		hosts := a.hostsIn(world, ends)
		world.Share(&vars.Results{})
		for _, host := range hosts {
			if first, ok := byHost[host]; ok {
				doubtAll(first, fmt.Sprintf("%s has this host too; choose an inventory with -i", world.name))
				continue
			}
			byHost[host] = nil
			for _, written := range evaluator.WrittenFor(world.World, host) {
				byHost[host] = append(byHost[host], a.fileOf(host, written, names))
			}
			files = append(files, byHost[host]...)
			world.Forget(host)
		}
	}
	switch {
	case len(byHost) > 0:
		return files, nil
	case a.Host != "":
		return nil, notFound("the inventory has no host", a.Host, known)
	}
	return nil, errors.New("no host of the inventory runs it; name one with --host, or another inventory with -i")
}

func doubtAll(files []*File, reason string) {
	for _, file := range files {
		file.Certain = false
		file.DependsOn = append(file.DependsOn, reason)
	}
}

func (a *asker) fileOf(host string, w *effects.Written, names *secret.Names) *File {
	show := (*vars.Rendered).Masked
	if a.ShowSecrets {
		show = (*vars.Rendered).Text
	}
	// A reason may quote a value.
	reasonFrom := func(r *vars.Rendered, reason string) string {
		switch {
		case a.ShowSecrets:
			return reason
		case r.Private || w.InPrivateFile:
			return "the reason is private"
		}
		return names.MaskText(reason)
	}
	file := &File{
		Host:      host,
		Dest:      show(w.Dest),
		Task:      TaskPlace{File: w.Step.Task.File.Path, Line: w.Step.Task.Node.Line},
		Text:      show(w.Text),
		DependsOn: slices.Concat(w.Open, w.Doubts),
		text:      w.Text,
		realDest:  w.Dest.Text(),
	}
	for _, r := range []*vars.Rendered{w.DelegateTo, w.Dest, w.Text} {
		if r == nil {
			continue
		}
		for _, doubt := range r.Doubts {
			if reason := reasonFrom(r, doubt); !slices.Contains(file.DependsOn, reason) {
				file.DependsOn = append(file.DependsOn, reason)
			}
		}
	}
	if w.DelegateTo != nil {
		file.DelegateTo = show(w.DelegateTo)
	}
	if w.Text.Source != nil && (a.ShowSecrets || !w.SourceMasked) {
		file.Source = w.Text.Source.Path
	}
	if w.Text.Err != nil {
		file.Error = reasonFrom(w.Text, w.Text.Err.Error())
		file.Fails = len(w.Open) == 0
	}
	file.Masked = file.Text != w.Text.Text() || file.Dest != file.realDest
	file.Certain = len(file.DependsOn) == 0 && file.Error == "" && !file.Masked
	if !utf8.ValidString(file.Text) || w.Binary && !file.Masked {
		file.Binary = []byte(file.Text)
		file.Text = ""
	}
	return file
}

func withDest(files []*File, dest string) ([]*File, error) {
	var found []*File
	var dests []string
	for _, file := range files {
		if wanted := path.Clean(dest); path.Clean(file.realDest) == wanted || path.Clean(file.Dest) == wanted {
			found = append(found, file)
		}
		dests = append(dests, file.Dest)
	}
	if len(found) > 0 {
		return found, nil
	}
	slices.Sort(dests)
	dests = slices.Compact(dests)
	for _, other := range dests {
		if path.Base(other) == path.Base(dest) {
			return nil, fmt.Errorf("no template or copy writes %q; the nearest: %s", dest, other)
		}
	}
	return nil, notFound("no template or copy writes", dest, dests)
}
