package lint

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// Each script has the tags @x and @y, and is run with each of some values that were data to it before the fix.
var (
	words        = []string{"main", "v1.2-rc_3", "é/ü", "7"}
	splitValues  = slices.Concat(words, []string{"", "two  words", " padded ", "*.txt", "-v"})
	quotedValues = slices.Concat(splitValues, []string{"a;b|c&d", "#~{a,b}", "two\nlines", "(a) <b>"})

	scripts = []struct {
		text   string
		values []string
	}{
		{`show "@x" "a@x" "@xb" "@x@y" "@x[0]" "$(show "@y")"`, slices.Concat(quotedValues, []string{"it's"})},
		{`show '@x' 'a @x' '@xb' '$1 @x "' '@x@y' a'@x'b '\@x'`, slices.Concat(quotedValues, []string{`"$HOME" \n`})},
		{`show @x a@x @xb --key=@x @x@y "a"@x'b'`, splitValues},
		{`for word in @x @y; do show "$word"; done; show end`, splitValues},
		{"a=@x; export b=pre@y; c=@x sh -c 'echo \"$b $c\"'; show \"$a\"", slices.Concat(words, []string{""})},
		{"cat <<END\n@x @yb \"@x\" '@y'\nEND\ncat <<-END\n\tkey: @x\n\tEND", slices.Concat(quotedValues, []string{`"a"`})},
		{`case @x in main) show 1;; "@y") show 2;; *) show 3;; esac`, words},
		{`echo a > out-@x; cat < out-@x`, []string{"main", "7"}},
		{`set -u; if [ -n "@x" ]; then show "@y"; else show none; fi`, quotedValues},
		{"f() { show \"@x\" \"$1\"; }; f '@y'; show \"@x\\\nb\"", quotedValues},
	}
)

const showWords = "show() { for w in \"$@\"; do printf '<%s>' \"$w\"; done; echo; }\n"

var withTags = strings.NewReplacer("@x", "{{inputs.parameters.x}}", "@y", "{{=inputs.parameters.y}}")

type container struct {
	Command []string   `json:"command" yaml:"command"`
	Source  string     `json:"source,omitempty" yaml:"source,omitempty"`
	Env     []variable `json:"env,omitempty" yaml:"env,omitempty"`
}

type variable struct{ Name, Value string }

type podTemplate struct {
	Inputs    any        `json:"inputs" yaml:"inputs"`
	Script    *container `json:"script,omitempty" yaml:"script,omitempty"`
	Container *container `json:"container,omitempty" yaml:"container,omitempty"`
}

type workflowTemplate struct {
	APIVersion string `json:"apiVersion" yaml:"apiVersion"`
	Kind       string `json:"kind" yaml:"kind"`
	Spec       struct {
		Templates []podTemplate `json:"templates" yaml:"templates"`
	} `json:"spec" yaml:"spec"`
}

// run pastes a value into each field, as Argo does, and starts the shell as the pod would.
func (p podTemplate) run(t *testing.T, dir, value string) (output string, err error) {
	t.Helper()
	paste := strings.NewReplacer(withTags.Replace("@x"), value, withTags.Replace("@y"), value).Replace
	c := p.Container
	var arguments []string
	if c == nil {
		c = p.Script
		write(t, dir, "script", paste(c.Source))
		arguments = []string{"script"}
	} else {
		arguments = []string{"-c", paste(c.Command[2])}
	}
	cmd := exec.CommandContext(t.Context(), c.Command[0], arguments...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=/home/nobody"}
	for _, entry := range c.Env {
		cmd.Env = append(cmd.Env, entry.Name+"="+paste(entry.Value))
	}
	out, err := cmd.Output()
	return string(out), err
}

func TestFixedScriptsGiveTheSameWords(t *testing.T) {
	t.Parallel()
	inputs := map[string]any{"parameters": []map[string]string{{"name": "x"}, {"name": "y"}}}
	before := workflowTemplate{APIVersion: "argoproj.io/v1alpha1", Kind: "WorkflowTemplate"}
	for _, script := range scripts {
		text := showWords + withTags.Replace(script.text) + "\n"
		before.Spec.Templates = append(
			before.Spec.Templates,
			podTemplate{Inputs: inputs, Script: &container{Command: []string{"sh"}, Source: text}},
			podTemplate{Inputs: inputs, Container: &container{Command: []string{"bash", "-c", text}}},
		)
	}
	for name, marshal := range map[string]func(any) ([]byte, error){"w.yaml": yaml.Marshal, "w.json": json.Marshal} {
		dir := t.TempDir()
		text, err := marshal(before)
		if err != nil {
			t.Fatal(err)
		}
		write(t, dir, name, string(text))
		fix(t, dir)
		if left := findingsIn(t, dir); len(left) > 0 {
			t.Errorf("%s: these have no fix: %v", name, left)
		}
		var after workflowTemplate
		if text, err = os.ReadFile(filepath.Join(dir, name)); err == nil {
			err = yaml.Unmarshal(text, &after)
		}
		if err != nil || name == "w.json" && !json.Valid(text) {
			t.Fatalf("%s does not read back: %v\n%s", name, err, text)
		}
		write(t, dir, "a.txt", "")
		write(t, dir, "b.txt", "")
		for i, fixed := range after.Spec.Templates {
			compareScripts(t, dir, before.Spec.Templates[i], fixed, scripts[i/2].values)
		}
	}
}

func compareScripts(t *testing.T, dir string, before, after podTemplate, values []string) {
	t.Helper()
	for _, value := range values {
		want, err := before.run(t, dir, value)
		if err != nil || want == "" {
			t.Errorf("with %q, %+v %+v fails as it was written: %v", value, before.Script, before.Container, err)
		}
		if got, err := after.run(t, dir, value); got != want || err != nil {
			t.Errorf("with %q, %+v %+v gives %q and not %q (%v)", value, after.Script, after.Container, got, want, err)
		}
	}
	// The script may well fail on these values. It must not run them.
	for _, value := range []string{"$(touch ran)", "'; touch ran; '", `"; touch ran; "`, "`touch ran`"} {
		_, _ = after.run(t, dir, value)
		if os.Remove(filepath.Join(dir, "ran")) == nil {
			t.Errorf("%+v %+v still runs %q", after.Script, after.Container, value)
		}
	}
}
