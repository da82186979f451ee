package effects

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/render"
)

// A Written is a file as a whole run leaves it.
type Written struct {
	File
	// Step is the last that may write it, and Open says why that may not run.
	Step          *plan.Step
	Open          []string
	InPrivateFile bool
	// DelegateTo is the host that gets the file, or nil for the one that runs the task.
	DelegateTo *vars.Rendered
	// Doubts says why the run may leave another text there, although the step writes this one.
	Doubts []string

	removed bool
}

// usualFolders are on every host, so a file whose dest is one of them goes into it.
var usualFolders = strings.Fields(`/ . ~ /bin /etc /etc/cron.d /etc/cron.daily /etc/default /etc/init.d /etc/logrotate.d
	/etc/profile.d /etc/sudoers.d /etc/sysctl.d /etc/systemd/system /home /opt /root /sbin /srv /tmp /usr/bin
	/usr/local/bin /usr/local/sbin /usr/sbin /var/tmp`)

// editors are the other modules that change the file that they are given.
var editors = strings.Fields(`assemble blockinfile get_url ini_file lineinfile replace xml`)

// A machine holds the files that a run has written to one host so far, and the folders that it is known to have.
type machine struct {
	files   map[string]*Written
	folders map[string]bool
}

// disks holds all that the run of one host writes to: its own machine, and those that it delegates to.
type disks struct {
	host     string
	machines map[string]*machine
	written  []*Written
}

// WrittenFor lists the files that a whole run writes for a host, by dest. Those of tasks that fail are there too.
func (e *Evaluator) WrittenFor(world *vars.World, host string) []*Written {
	d := &disks{host: host, machines: map[string]*machine{}}
	for _, step := range world.Steps {
		if !step.Acts() || !touchesFiles(step.Task.Module) {
			continue
		}
		effect := e.Of(world, host, step)
		for _, round := range effect.Rounds {
			d.follow(round, Written{Step: step, Open: round.Open, InPrivateFile: effect.InPrivateFile})
		}
	}
	slices.SortStableFunc(d.written, func(a, b *Written) int { return strings.Compare(a.Dest.Masked(), b.Dest.Masked()) })
	return d.written
}

func touchesFiles(module string) bool {
	return module == "template" || module == "copy" || module == "file" ||
		slices.Contains(editors, ansible.LastPart(module))
}

func (d *disks) follow(round Round, like Written) {
	if checks := round.Keyword("check_mode"); !isSurely(checks, false) {
		if checks.Certain() {
			return
		}
		like.Doubts = []string{"it may run in check mode"}
	}
	name := d.host
	if to := round.Keyword("delegate_to"); to != nil && to.Text() != "" && to.Text() != d.host {
		like.DelegateTo = to
		name = to.Text()
	}
	if d.machines[name] == nil {
		d.machines[name] = &machine{files: map[string]*Written{}, folders: map[string]bool{}}
	}
	m := d.machines[name]
	for _, file := range round.Files {
		like.File = file
		like.Doubts = slices.Clip(like.Doubts)
		d.write(m, like)
	}
	if round.Module != "template" && round.Module != "copy" {
		m.edit(round, like.Step)
	}
}

func (d *disks) write(m *machine, w Written) {
	dest := path.Clean(w.Dest.Text())
	isFolder := m.folders[dest] || slices.Contains(usualFolders, dest)
	if w.Name != nil && !isFolder && path.Ext(dest) == ".d" {
		isFolder = true
		w.doubt("its dest is taken for a folder by its name")
	}
	if w.Name != nil && isFolder {
		w.Dest = joined(w.Dest, w.Name)
		dest = path.Clean(w.Dest.Text())
	}
	_, mark := render.Join(w.Dest.Parts)
	if w.Text.Err != nil || mark.Has(render.StandIn) { // neither is known to replace a file
		m.doubtMatches(w)
		d.written = append(d.written, &w)
		return
	}
	m.noteFolder(path.Dir(dest))
	earlier := m.files[dest]
	if w.KeepsExisting && (earlier == nil || len(earlier.Open) > 0 || earlier.removed) {
		w.Doubts = append(w.Doubts, "with force off, a file that the host has is kept")
	} else if w.KeepsExisting {
		if !w.SurelyKeepsExisting {
			earlier.doubt("the task at " + plan.PlaceOf(w.Step) + " may replace it")
		}
		return
	}
	if earlier == nil {
		m.files[dest] = &w
		d.written = append(d.written, &w)
		return
	}
	if len(w.Open) > 0 && earlier.Step != w.Step {
		w.Doubts = append(w.Doubts, "the task at "+plan.PlaceOf(earlier.Step)+" writes it too")
	}
	if !w.Dest.Certain() {
		w.Doubts = append(w.Doubts, "it may have another dest")
	}
	*earlier = w
}

func (w *Written) doubt(reason string) {
	if !slices.Contains(w.Doubts, reason) {
		w.Doubts = append(slices.Clip(w.Doubts), reason)
	}
}

// doubtMatches marks the files that a dest with unknown parts may name, if each stands for a part of one name.
func (m *machine) doubtMatches(w Written) {
	var pattern strings.Builder
	for _, part := range w.Dest.Parts {
		if part.Mark.Has(render.StandIn) {
			pattern.WriteString("*")
		} else {
			pattern.WriteString(globSigns.Replace(part.Text))
		}
	}
	for dest, earlier := range m.files {
		if matches, _ := path.Match(pattern.String(), dest); matches { // the pattern is valid
			earlier.doubt("the task at " + plan.PlaceOf(w.Step) + " may write it too")
		}
	}
}

var globSigns = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

func (m *machine) noteFolder(dir string) {
	for ; !m.folders[dir]; dir = path.Dir(dir) {
		m.folders[dir] = true
	}
}

// edit follows a round of a module that makes a folder, or changes or removes a file.
func (m *machine) edit(round Round, step *plan.Step) {
	named := cmp.Or(round.Argument("path"), round.Argument("dest"), round.Argument("destfile"), round.Argument("name"))
	if named == nil {
		return
	}
	target := path.Clean(named.Text())
	state := ""
	if given := round.Argument("state"); given != nil && round.Module == "file" {
		state = given.Text()
	}
	switch {
	case state == "directory":
		m.noteFolder(target)
	case round.Module != "file" || state == "link" || state == "hard":
		if earlier := m.files[target]; earlier != nil {
			earlier.doubt("the task at " + plan.PlaceOf(step) + " may change it later")
		}
	case state != "" && state != "file" && state != "touch":
		for dest, earlier := range m.files {
			if dest == target || strings.HasPrefix(dest, target+"/") {
				earlier.doubt("the task at " + plan.PlaceOf(step) + " may remove it later")
				earlier.removed = true
			}
		}
	}
}
