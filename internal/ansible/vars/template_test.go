package vars_test

import (
	"os"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/secret"
)

const markedProject = `-- hosts.ini --
h1
-- group_vars/all.yml --
port: 80
db_password: abc
encoded: "{{ db_password | b64encode }}"
db: {host: db1, password: xyz, dsn: "u/{{ db_password }}"}
users: [{name: u1, password: p1}]
summary: "{{ db.host }}:{{ port }}"
pin: !vault |
  $ANSIBLE_VAULT;1.1;AES256
  3030
-- templates/sealed.j2 --
$ANSIBLE_VAULT;1.1;AES256
3030
-- site.yml --
- hosts: all
  gather_facts: false
  tasks:
    - command: date
      register: run
    - debug:
`

// renderMarked renders a template in that project. The variable typed is private.
func renderMarked(t *testing.T, template string) *vars.Rendered {
	t.Helper()
	t.Chdir(t.TempDir())
	archive := txtar.Parse([]byte(markedProject))
	archive.Files = append(archive.Files, txtar.File{Name: "templates/t.j2", Data: []byte(template)})
	files, err := txtar.FS(archive)
	if err == nil {
		err = os.CopyFS(".", files)
	}
	if err != nil {
		t.Fatal(err)
	}
	project, err := ansible.Open(".", ansible.Options{ExtraVars: []string{"typed=on"}})
	if err != nil {
		t.Fatal(err)
	}
	run := plan.Of(project, project.Playbook(project.Loader.Load("site.yml")))
	world := vars.NewWorld(run, project.LoadInventory([]string{"hosts.ini"}))
	return world.At("h1", run.Steps[len(run.Steps)-1]).RenderFile("t.j2", vars.TemplateOptions{}, secret.NewNames(nil))
}

func TestUnknownPartsAreMarkedInPlace(t *testing.T) {
	for template, want := range map[string]string{
		"{{ port }} {{ run.stdout | trim }} x\n":                        "80 «unknown: run.stdout | trim» x\n",
		"{% if run.rc %}\na {{ port }}\n{% else %}\nb\n{% endif %}\n":   "«unknown: if run.rc»\na 80\n«unknown: else»\nb\n«unknown: endif»\n",
		"{% for l in run.lines %}<{{ l }}>{% endfor %}":                 "«unknown: for l in run.lines»<«unknown: l»>«unknown: endfor»",
		"{% set a = 1 %}{% if run %}{% set a = 2 %}{% endif %}{{ a }}":  "«unknown: if run»«unknown: endif»«unknown: a»",
		"{% set l = [] %}{% set _ = l.append(run) %}{{ l }}":            "«unknown: l»",
		"{% if run %}{{ missing }}{% endif %}":                          "«unknown: if run»«unknown: missing»«unknown: endif»",
		"{% macro m() %}a {{ run }}{% endmacro %}{{ m() }}":             "a «unknown: run»",
		"{% macro m() %}a {{ run }}{% endmacro %}{{ m() | b64encode }}": "«unknown: m() | b64encode»",
		"{% macro m(x) %}a {{ x }}{% endmacro %}{{ m(run) }}":           "«unknown: m(run)»«unknown: macro m(x)»a «unknown: x»«unknown: endmacro»",
		"{% filter b64encode %}a {{ run }}{% endfilter %}":              "«unknown: filter b64encode»a «unknown: run»«unknown: endfilter»",
		"{% include run.name %} b":                                      "«unknown: include run.name» b",
		"{% if pin == '' %}a{% endif %}":                                "«unknown: if pin == ''»a«unknown: endif»",
		"{{ lookup('file', '/no/such/folder/f') }} {{ template_host }}": "«unknown: lookup('file', '/no/such/folder/f')» " +
			"«unknown: template_host»",
	} {
		if got := renderMarked(t, template); got.Masked() != want || got.Certain() || got.Err != nil {
			t.Errorf("%s gives %q, certain %v, error %v; want %q", template, got.Masked(), got.Certain(), got.Err, want)
		}
	}
}

func TestSecretAndPrivatePartsAreMarked(t *testing.T) {
	for template, want := range map[string]string{
		"a {{ db_password }} b {{ encoded }} {{ summary }}":                   "a «masked» b «masked» db1:80",
		"{{ db.host }} {{ db.password }} {{ db.dsn }} {{ db | to_json }}":     "db1 «masked» «masked» «masked»",
		"{{ users }}\n{{ users[0] }}":                                         "«masked»\n«masked»",
		"{% for u in users %}{{ u.name }} {{ u.password }}{% endfor %}":       "u1 «masked»",
		"{% for k, v in users[0].items() %}{{ v | upper }} {% endfor %}":      "U1 «masked» ",
		"{% macro m(x) %}<{{ x }}>{% endmacro %}{{ m(db_password) }}":         "«masked»",
		"{% macro m() %}<{{ db_password }}>{% endmacro %}{{ m() }}":           "<«masked»>",
		"{% set l = [] %}{% set _ = l.append(db_password) %}{{ l[0] }}":       "«masked»",
		"password = written\nport = {{ port }}\n":                             "password = «masked»\nport = 80\n",
		"a {{ pin }} {{ typed }} b":                                           "a «private» «private» b",
		"a{% if typed == 'on' %}x{% endif %}b":                                "a«private»b",
		"a{% if typed == 'no' %}x{% endif %}b":                                "a«private»b",
		"{% set a = 1 %}{% if not typed %}{% set a = 2 %}{% endif %} {{ a }}": "«private» «private»",
		"a {% include 'sealed.j2' %}":                                         "a «unknown: include 'sealed.j2'»",
	} {
		if got := renderMarked(t, template); got.Masked() != want {
			t.Errorf("%s gives %q, error %v; want %q", template, got.Masked(), got.Err, want)
		}
	}
}

func TestCertainFailuresHaveTheirPlace(t *testing.T) {
	for template, want := range map[string]string{
		"a\n{{ missing }}": "templates/t.j2:2: 'missing' is undefined",
		"#jinja2:trim_blocks:False\na\n{{ missing }}": "templates/t.j2:3: 'missing' is undefined",
		"\n\n{% include 'none.j2' %}":                 "templates/t.j2:3: there is no template 'none.j2'",
		"\n{% if port %}":                             "templates/t.j2:2: this if is never closed; expected endif",
		"{% do 1 %}":                                  "templates/t.j2:1: {% do %} needs an extension that jinja2_extensions does not name",
	} {
		if got := renderMarked(t, template); got.Err == nil || got.Err.Error() != want {
			t.Errorf("%q gives %q, error %v; want %s", template, got.Text(), got.Err, want)
		}
	}
}
