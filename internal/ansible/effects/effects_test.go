package effects_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/effects"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/source"
)

// worldOf lays out a playbook for the hosts h1 and h2, with a file of tasks that it may include.
func worldOf(t *testing.T, playbook, included string) *vars.World {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"site.yml": playbook, "more.yml": included, "hosts": "h1 n=1\nh2 n=2\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	project, err := ansible.Open(dir, ansible.Options{})
	if err != nil {
		t.Fatal(err)
	}
	run := plan.Of(project, project.Playbook(project.Loader.Load(filepath.Join(dir, "site.yml"))))
	world := vars.NewWorld(run, project.LoadInventory([]string{filepath.Join(dir, "hosts")}))
	world.Share(&vars.Results{})
	return world
}

// told describes, for each host, the rounds of the tasks that are named t.
func told(world *vars.World) string {
	evaluator := effects.New(secret.NewNames(nil))
	var lines []string
	for _, host := range []string{"h1", "h2"} {
		for _, step := range world.Steps {
			if step.Task == nil || source.Text(step.Task.Keyword("name")) != "t" {
				continue
			}
			for _, round := range evaluator.Of(world, host, step).Rounds {
				words := []string{host}
				for _, argument := range round.Arguments {
					words = append(words, argument.Name+"="+argument.Value.Masked())
				}
				if len(round.Open) > 0 {
					words = append(words, fmt.Sprint(round.Open))
				}
				lines = append(lines, strings.Join(words, " "))
			}
		}
	}
	return strings.Join(lines, "\n")
}

func TestRounds(t *testing.T) {
	for name, c := range map[string]struct{ play, included, want string }{
		"a condition": {
			play: `tasks: [{name: t, file: "path=/{{ n }} mode=0600", when: n == 2}]`,
			want: `h2 mode="0600" path="/2"`,
		},
		"an open condition": {
			play: `tasks: [{command: x, register: r}, {name: t, ping: , when: [n == 1, r.rc == 0]}]`,
			want: `h1 [it depends on when: r.rc == 0]`,
		},
		"defaults, args and omit": {
			play: `module_defaults: {file: {owner: lost}}, vars: {more: {group: g}}, tasks: [{
				module_defaults: {ansible.builtin.file: {mode: 0644, path: /lost}},
				block: [{name: t, file: {path: /a, force: "{{ true if n == 1 else omit }}"}, args: "{{ more }}"}]}]`,
			want: "h1 force=true group=\"g\" mode=\"0644\" path=\"/a\"\nh2 group=\"g\" mode=\"0644\" path=\"/a\"",
		},
		"inherited keywords": {
			play: `become: true, environment: {A: 1, B: 1},
				tasks: [{name: t, shell: ls, environment: {B: 2}, become_user: "u{{ n }}", when: n == 1}]`,
			want: `h1 cmd="ls" become=true become_user="u1" environment.A=1 environment.B=2`,
		},
		"an unknown member leaves the others known": {
			play: `tasks: [{name: t, debug: {msg: "{{ item.k }} {{ item.v }}"}, when: n == 1,
				loop: [{v: "{{ ansible_kernel }}", k: a}, {v: "{{ ansible_kernel }}", k: b}]}]`,
			want: "h1 msg=\"a «unknown: item.v»\"\nh1 msg=\"b «unknown: item.v»\"",
		},
		"a secret member leaves the others shown": {
			play: `vars: {db_password: abc}, tasks: [{name: t, user: {name: "{{ item.k }}", comment: "{{ item.v }}"},
				when: n == 1, loop: [{v: "{{ db_password }}", k: a}]}]`,
			want: `h1 comment="«masked»" name="a"`,
		},
		"an unknown loop": {
			play: `tasks: [{name: t, debug: {msg: "on {{ item }}"}, when: n == 1, loop: "{{ ansible_interfaces }}"}]`,
			want: `h1 msg="on «unknown: item»" [the items of its loop are not known]`,
		},
		"loop_control": {
			play: `tasks: [{name: t, debug: {msg: "{{ i }} {{ x.key }} {{ ansible_loop.last }}"}, when: n == 1,
				with_dict: {a: 1, b: 2, c: 3}, loop_control: {loop_var: x, index_var: i, extended: true, break_when: i == 1}}]`,
			want: "h1 msg=\"0 a False\"\nh1 msg=\"1 b False\"",
		},
		"a looped include": {
			play:     `tasks: [{include_tasks: more.yml, loop: [1, 2, 3], when: item != n}]`,
			included: `[{name: t, debug: {msg: "{{ item }}"}, when: item < 3}]`,
			want:     "h1 msg=2\nh2 msg=1",
		},
		"run_once": {
			play: `tasks: [{name: t, ping: , run_once: true}]`,
			want: `h1 run_once=true`,
		},
		"end_host": {
			play: `tasks: [{meta: end_host, when: n == 1}, {name: t, ping: }]`,
			want: `h2`,
		},
		"a block with a rescue": {
			play: `tasks: [{when: n == 1, block: [{ping: }, {name: t, ping: }], rescue: [{name: t, ping: }]}]`,
			want: "h1\nh1 [it is in a rescue section, which runs only if the block fails]",
		},
		"a handler that a handler notifies": {
			play: `tasks: [{ping: , notify: first, when: n == 2}, {ping: , notify: t, changed_when: false}],
				handlers: [{name: first, ping: , notify: topic}, {name: t, ping: , listen: topic}]`,
			want: `h2 [it is a handler, which runs only if it is notified]`,
		},
		"secrets by name, key, shape and use": {
			play: `vars: {db: {user: app, password: abc}}, tasks: [{when: n == 1, block: [
				{name: t, uri: {url: "https://u:abc@h/", url_password: abc, body: "{{ db }}"}},
				{name: t, uri: {body: {user: "{{ db.user }}", token: abc}}},
				{name: t, command: login abc chdir=/srv, no_log: true}]}]`,
			want: "h1 body=«masked» url=\"https://u:«masked»@h/\" url_password=«masked»\n" +
				"h1 body={\"user\": \"app\", \"token\": \"«masked»\"}\n" +
				"h1 chdir=\"/srv\" cmd=«masked» no_log=true",
		},
	} {
		t.Run(name, func(t *testing.T) {
			playbook := "- {hosts: all, " + strings.ReplaceAll(c.play, "\t", " ") + "}\n"
			if got := told(worldOf(t, playbook, c.included)); got != c.want {
				t.Errorf("got:\n%s\nwant:\n%s", got, c.want)
			}
		})
	}
}

func TestHostsShareActions(t *testing.T) {
	world := worldOf(t, `- {hosts: all, vars: {p: 1}, tasks: [{ping: {data: a}}, {ping: {data: "{{ p }}"}}]}`, "")
	evaluator := effects.New(secret.NewNames(nil))
	for _, step := range world.Steps[1:3] {
		first := evaluator.Of(world, "h1", step)
		if first.PerHost || first.Rounds[0].Action != evaluator.Of(world, "h2", step).Rounds[0].Action {
			t.Errorf("step %d is worked out for each host", step.Index)
		}
	}
}
