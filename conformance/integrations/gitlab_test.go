package integrations

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

type gitLabJob struct {
	Extends   string
	Script    []string
	Variables values
	Artifacts struct {
		When    string
		Paths   []string
		Reports values
	}
}

// A pipeline runs the jobs of the manual's .gitlab-ci.yml.
type pipeline struct {
	*service
	server string // the folder that stands in for GitLab's repositories
	recipe gitLabRecipe
}

type gitLabRecipe struct {
	Include      []struct{ Project, Ref, File string }
	Variables    values
	Lint, Review gitLabJob
}

func newPipeline(t *testing.T) *pipeline {
	t.Helper()
	p := &pipeline{service: newService(t, true), server: t.TempDir()}
	p.recipe = decode[gitLabRecipe](t, recipes(t, ".gitlab-ci.yml")[0])
	include := p.recipe.Include[0]
	source := &origin{dir: filepath.Join(p.server, include.Project+".git")}
	if err := os.CopyFS(filepath.Join(source.dir, "integrations"), os.DirFS(root+"/integrations")); err != nil {
		t.Fatal(err)
	}
	git(t, source.dir, "init", "--quiet")
	git(t, source.dir, "tag", include.Ref, source.commit(t, nil))
	return p
}

// run returns the job's log and its artifacts, by their names.
func (p *pipeline) run(t *testing.T, job gitLabJob, workspace string, given values, status int) (string, values) {
	t.Helper()
	template := decode[map[string]gitLabJob](t, read(filepath.Join(root, p.recipe.Include[0].File)))
	job = template[job.Extends]
	variables := values{
		"TMPDIR":                      t.TempDir(),
		"CI_SERVER_URL":               "file://" + p.server,
		"CI_API_V4_URL":               p.url,
		"CI_PROJECT_DIR":              workspace,
		"CI_JOB_NAME":                 "review",
		"CI_JOB_URL":                  "https://gitlab.invalid/jobs/9",
		"CI_MERGE_REQUEST_PROJECT_ID": "12",
		"CI_MERGE_REQUEST_IID":        "5",
		"VARMIGRATE_PROGRAM":          program.Path(),
		"VARMIGRATE_DIRECTORY":        folder,
	}
	maps.Copy(variables, p.recipe.Variables)
	maps.Copy(variables, job.Variables)
	maps.Copy(variables, given)
	script := strings.Join(template[job.Extends].Script, "\n")
	log, got := run(t, workspace, variables, "bash", "-eo", "pipefail", "-c", script)
	if got != status || job.Artifacts.When != "always" {
		t.Fatalf("exit %d, not %d; artifacts are kept %q:\n%s", got, status, job.Artifacts.When, log)
	}
	artifacts := values{"report": read(filepath.Join(workspace, job.Artifacts.Paths[0]))}
	for kind, name := range job.Artifacts.Reports {
		text, _ := os.ReadFile(filepath.Join(workspace, name)) // there is none after an error
		artifacts[kind] = string(text)
	}
	return log, artifacts
}

func TestTemplateLints(t *testing.T) {
	t.Parallel()
	p := newPipeline(t)
	o := newOrigin(t)
	_, artifacts := p.run(t, p.recipe.Lint, o.checkout(t, o.head), nil, 1)
	wantIn(t, artifacts["codequality"], `"top-level-fact"`, `$(touch ran)`)
	wantIn(t, artifacts["report"], "ansible_fqdn")

	variables := values{"VARMIGRATE_FAIL": "false"}
	p.run(t, p.recipe.Lint, o.checkout(t, o.head), variables, 0)

	variables["VARMIGRATE_PATHS"] = "*.yml; touch ran"
	_, artifacts = p.run(t, p.recipe.Lint, o.checkout(t, o.head), variables, 2)
	wantIn(t, artifacts["report"], "could not finish", "*.yml; touch ran")
}

func TestTemplateKeepsOneNote(t *testing.T) {
	t.Parallel()
	p := newPipeline(t)
	o := newOrigin(t)
	variables := values{"CI_MERGE_REQUEST_DIFF_BASE_SHA": o.start}
	for token, remark := range (values{"": "no note is written", readToken: "could not be written"}) {
		variables["VARMIGRATE_TOKEN"] = token
		log, artifacts := p.run(t, p.recipe.Review, o.checkout(t, o.head), variables, 0)
		wantIn(t, log, remark, "jobs/9/artifacts/file/varmigrate-report.md")
		wantIn(t, artifacts["report"], "port: 80 -> 8443", "\n/close on h1")
		p.bodies(t, 0)
	}

	variables["VARMIGRATE_TOKEN"] = writeToken
	variables["CI_MERGE_REQUEST_TARGET_BRANCH_SHA"] = o.main
	log, _ := p.run(t, p.recipe.Review, o.checkout(t, o.merge), variables, 0)
	wantNotIn(t, log, writeToken)
	wantIn(t, p.bodies(t, 1)[0], "port: 80 -> 8443", "\n /close on h1")
	wantNotIn(t, p.bodies(t, 1)[0], "workers:")

	p.bury(t)
	variables["CI_JOB_NAME"] = "review: [eu]"
	p.run(t, p.recipe.Review, o.checkout(t, o.merge), variables, 0)
	delete(variables, "CI_JOB_NAME")
	o.push(t, values{"group_vars/web.yml": "port: 80\n"})
	_, artifacts := p.run(t, p.recipe.Review, o.checkout(t, o.merge), variables, 0)
	bodies := p.bodies(t, 2)
	wantIn(t, bodies[0], artifacts["report"][:strings.LastIndex(artifacts["report"], "**")])
	wantIn(t, bodies[1], "port: 80 -> 8443")
}
