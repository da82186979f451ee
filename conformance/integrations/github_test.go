package integrations

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

const runPage = "https://github.invalid/org/ops/actions/runs/9"

func TestActionLints(t *testing.T) {
	t.Parallel()
	s := newService(t, false)
	o := newOrigin(t)
	workspace := o.checkout(t, o.merge)
	const playbook = "-b *\t`touch ran`.yml"
	write(
		t,
		filepath.Join(workspace, folder, playbook),
		"- hosts: web\n  tasks: [debug: {msg: '{{ ansible_domain }}'}]\n",
	)
	write(t, filepath.Join(workspace, folder, "eu $(touch ran).ini"), "[web]\nh2\n")

	got := useAction(t, s, workspace, nil, values{
		"paths": playbook + "\r\n\n",
		"flags": "-i eu $(touch ran).ini\n--only=top-level-fact\n--format json",
	}).want(t, 1, "1")
	if !strings.HasPrefix(got.commands, "::warning file="+folder+"/"+playbook+",line=2") ||
		strings.Count(got.commands, "\n") != 1 {
		t.Errorf("the commands are:\n%s", got.commands)
	}
	wantIn(t, got.summary, "ansible_domain")
	wantNotIn(t, got.summary, "ansible_fqdn")

	got = useAction(t, s, workspace, nil, values{"format": "sarif", "fail": "false"}).want(t, 0, "1")
	wantIn(t, read(got.outputs["report"]), `"2.1.0"`, "ansible_fqdn")
	wantNotIn(t, got.commands, "::")

	got = useAction(t, s, workspace, nil, values{"flags": "--skip top-level-fact"}).want(t, 0, "0")
	wantIn(t, got.summary, "No warning or error.")
}

func TestActionBuildsTheProgram(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	got := useAction(t, newService(t, false), o.checkout(t, o.merge), nil, values{"program": ""}).want(t, 1, "1")
	wantIn(t, got.commands, "title=top-level-fact")
}

func TestActionFailsForAnErrorWhateverFailSays(t *testing.T) {
	t.Parallel()
	s := newService(t, false)
	o := newOrigin(t)
	workspace := o.checkout(t, o.merge)
	const text = "x $(touch ran)\n::error::from an input"
	for _, name := range []string{"command", "directory", "paths", "flags", "fail", "format", "comment", "program", "base"} {
		inputs := values{"fail": "false", name: text}
		if name == "base" {
			inputs["command"] = "golden"
		}
		got := useAction(t, s, workspace, nil, inputs).want(t, 2, "2")
		wantIn(t, got.summary, "could not finish", "x $(touch ran)")
		wantIn(t, got.commands, "::error::varmigrate could not finish")
		wantNotIn(t, got.commands, "from an input")
	}
	got := useAction(t, s, workspace, nil, values{"paths": "*.yml"}).want(t, 2, "2")
	wantIn(t, got.summary, "*.yml")
}

func TestActionKeepsOneComment(t *testing.T) {
	t.Parallel()
	s := newService(t, false)
	o := newOrigin(t)
	review := func() outcome {
		return useAction(t, s, o.checkout(t, o.merge), o.pullRequest(), values{"command": "golden"})
	}
	got := review().want(t, 0, "1")
	wantIn(t, s.bodies(t, 1)[0], "port: 80 -> 8443", runPage)
	wantNotIn(t, s.bodies(t, 1)[0], "workers:")
	wantIn(t, got.summary, "port: 80 -> 8443")
	wantIn(t, got.log, "::error::from a file")
	if got.commands != "" || got.outputs["base"] != o.main {
		t.Errorf("commands %q, outputs %q", got.commands, got.outputs)
	}

	s.bury(t)
	wrongCheckout := o.checkout(t, o.main)
	got = useAction(t, s, wrongCheckout, o.pullRequest(), values{"command": "golden"}).want(t, 2, "2")
	wantIn(t, s.bodies(t, 1)[0], "could not finish")
	wantIn(t, got.outputs["comment-url"], "/comment/121")

	o.push(t, values{"group_vars/web.yml": "port: 80\n"})
	got = review().want(t, 0, "0")
	wantIn(t, s.bodies(t, 1)[0], got.summary[:strings.LastIndex(got.summary, "**")])
	wantNotIn(t, s.bodies(t, 1)[0], "8443")

	s = newService(t, false)
	review().want(t, 0, "0")
	s.bodies(t, 0)
}

func TestActionHasACommentForEachUse(t *testing.T) {
	t.Parallel()
	s := newService(t, false)
	o := newOrigin(t)
	workspace := o.checkout(t, o.merge)
	for _, use := range []struct {
		job, input, value string
		comments          int
	}{
		{"", "comment", "false", 0},
		{"", "comment", "true", 1},
		{"other", "comment", "true", 2},
		{"", "flags", "-i hosts.ini", 3},
		{"", "name", "--> `@all` $(touch ran)", 4},
		{"other", "name", "--> `@all` $(touch ran)", 4},
	} {
		context := o.pullRequest()
		context["github.job"] = use.job
		useAction(
			t,
			s,
			workspace,
			context,
			values{"command": "golden", "fail": "true", use.input: use.value},
		).want(
			t,
			1,
			"1",
		)
		wantNotIn(t, strings.Join(s.bodies(t, use.comments), ""), "@all")
	}
}

func TestActionFitsALongReportInAComment(t *testing.T) {
	t.Parallel()
	s := newService(t, false)
	o := newOrigin(t)
	var variables strings.Builder
	for i := range 900 {
		fmt.Fprintf(&variables, "name_%d: %s %d\n", i, strings.Repeat("word ", 16), i)
	}
	o.push(t, values{"group_vars/web.yml": "port: 80\n" + variables.String()})
	useAction(t, s, o.checkout(t, o.merge), o.pullRequest(), values{"command": "golden"}).want(t, 0, "1")
	wantIn(t, s.bodies(t, 1)[0], "name_0", "did not fit")
}

func TestActionWithoutAWriteToken(t *testing.T) {
	t.Parallel()
	s := newService(t, false)
	o := newOrigin(t)
	for repository, remark := range (values{"fork/ops": "::notice::A fork's", "org/ops": "pull-requests: write"}) {
		context := o.pullRequest()
		context["github.token"] = readToken
		context["github.event.pull_request.head.repo.full_name"] = repository
		got := useAction(t, s, o.checkout(t, o.merge), context, values{"command": "golden"}).want(t, 0, "1")
		wantIn(t, got.commands, remark, runPage)
		wantIn(t, got.summary, "port: 80 -> 8443")
	}
	s.bodies(t, 0)
}

func TestActionWarnsIfItCannotListComments(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	context := o.pullRequest()
	context["github.event.pull_request.number"] = "404"
	got := useAction(t, newService(t, false), o.checkout(t, o.merge), context, values{"command": "golden"})
	wantIn(t, got.want(t, 0, "1").commands, "::warning::The comment could not be written")
}

func TestActionFindsTheBase(t *testing.T) {
	t.Parallel()
	s := newService(t, false)
	o := newOrigin(t)
	laterBase := o.pullRequest()
	laterBase["github.event.pull_request.base.sha"] = o.main
	newBranch := values{"github.event.before": strings.Repeat("0", 40), "github.event.repository.default_branch": "main"}
	for name, c := range map[string]struct {
		checkout    string
		context     values
		input, base string
	}{
		"head":                {o.head, laterBase, "", o.start},
		"merge queue":         {o.merge, values{"github.event.merge_group.base_sha": o.main}, "", o.main},
		"push":                {o.head, values{"github.event.before": o.start}, "", o.start},
		"new branch":          {o.head, newBranch, "", o.start},
		"named":               {o.head, nil, "origin/main", o.main},
		"pull_request_target": {o.main, laterBase, "", ""},
		"schedule":            {o.main, nil, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			inputs := values{"command": "golden", "comment": "false", "base": c.input}
			got := useAction(t, s, o.checkout(t, c.checkout), c.context, inputs)
			if c.base == "" {
				wantIn(t, got.want(t, 2, "2").summary, "give the input base")
			} else {
				wantIn(t, got.want(t, 0, "1").outputs["base"], c.base)
			}
		})
	}
}

func TestActionComparesWithSnapshots(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	workspace := o.checkout(t, o.head)
	if updated := program.Run(t, filepath.Join(workspace, folder), "", "golden", "update"); updated.Status != 0 {
		t.Fatal(updated.Stderr)
	}
	write(t, filepath.Join(workspace, folder, "group_vars/web.yml"), "port: 22\n")
	got := useAction(t, newService(t, false), workspace, nil, values{"command": "golden", "base": "snapshots"})
	wantIn(t, got.want(t, 0, "1").summary, "port: 8443 -> 22")
}

func TestActionFetchesTheBaseOfASubmodule(t *testing.T) {
	t.Parallel()
	inner := newOrigin(t)
	outer := &origin{dir: t.TempDir()}
	git(t, outer.dir, "init", "--quiet")
	git(t, outer.dir, "submodule", "add", "--quiet", "file://"+inner.dir, "my roles")
	git(t, filepath.Join(outer.dir, "my roles"), "checkout", "--quiet", inner.start)
	before := outer.commit(t, nil)
	git(t, filepath.Join(outer.dir, "my roles"), "checkout", "--quiet", inner.head)
	workspace := outer.checkout(t, outer.commit(t, nil))
	git(t, workspace, "submodule", "update", "--quiet", "--init", "--depth=1")

	context := values{"github.event.before": before}
	got := useAction(t, newService(t, false), workspace, context, values{"command": "golden", "directory": "."})
	wantIn(t, got.want(t, 0, "1").summary, "port: 80 -> 8443")
}
