package inventory

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func loadText(t *testing.T, name, text string) (*Inventory, []error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return Load(varfile.NewLoader(nil), []string{path}, Ignored{})
}

func TestErrorsHaveTheirLineAndSpareTheRest(t *testing.T) {
	for _, c := range []struct {
		name, text string
		line       int
		message    string
	}{
		{"hosts", "ok\n[a:children]\nb\n[b:children]\na\n", 5, "cycle"},
		{"hosts", "ok\n[a:children]\nall\n", 3, "cycle"},
		{"hosts", "ok\n[a:children]\nb\n", 3, "not declared"},
		{"hosts", "ok\n[a:vars]\nx=1\n", 2, "not declared"},
		{"hosts", "[a:var]\nx=1\n[b]\nok\n", 1, "not :var"},
		{"hosts", "[a b]\nlost\n[b]\nok\n", 1, "no spaces"},
		{"hosts", "h x='1\nok\n", 1, "not closed"},
		{"hosts", "\r\nok x=a b\r\n", 2, "word 3"},
		{"hosts", "h[0:999][0:999]\nok\n", 1, "more than 100000"},
		{"hosts", "h[01:100] a=1\nok\n", 1, "same length"},
		{"hosts.yml", "a:\n  hosts: ok\n  children:\n    a:\n", 4, "cycle"},
		{"hosts.yml", "a:\n  hosts: [h]\nb:\n  hosts: ok\n", 2, "not a list"},
		{"hosts.yml", "a:\n  hosts: ok\n  x: 1\n", 3, "ignores x"},
	} {
		inv, errs := loadText(t, c.name, c.text)
		var placed *source.Error
		if len(errs) != 1 || !errors.As(errs[0], &placed) || placed.Line != c.line ||
			!strings.Contains(placed.Message, c.message) {
			t.Errorf("%q: got %v, want %q on line %d", c.text, errs, c.message, c.line)
		}
		if got := hostNames(inv.Hosts()); !slices.Equal(got, []string{"ok"}) {
			t.Errorf("%q: hosts %v", c.text, got)
		}
	}
}

func TestBrokenYAMLIsNotReadAsINI(t *testing.T) {
	inv, errs := loadText(t, "hosts.yml", "all:\n  hosts:\n\th1:\n")
	if len(errs) != 1 || len(inv.Hosts()) != 0 {
		t.Errorf("got %v and hosts %v", errs, hostNames(inv.Hosts()))
	}
}

func TestSavedForms(t *testing.T) {
	for _, text := range []string{"\uFEFF[web]\nh x=1\n", "[web]\r\nh x=1\r\n", "  [web] \n\th\tx=1"} {
		inv, errs := loadText(t, "hosts", text)
		if errs != nil || len(inv.Members("web")) != 1 || flatten(t, inv.Host("h").Vars)["x"] != 1.0 {
			t.Errorf("%q: errors %v, hosts %v", text, errs, hostNames(inv.Hosts()))
		}
	}
}

func TestDynamicSourcesAreOnlyListed(t *testing.T) {
	for name, text := range map[string]string{
		"ec2.py": "#!/bin/sh\nexit 1\n", "aws.yml": "plugin: aws_ec2\n", "hosts": "$ANSIBLE_VAULT;1.1;AES256\n6162\n", "binary": "\x7fELF\xff\xfe",
	} {
		inv, errs := loadText(t, name, text)
		if errs != nil || len(inv.Dynamic) != 1 || len(inv.Dirs) != 1 || len(inv.Hosts())+len(inv.Files) != 0 {
			t.Errorf("%s: errors %v, dynamic %v", name, errs, inv.Dynamic)
		}
	}
}

func TestChangesStayInTheClone(t *testing.T) {
	inv, _ := loadText(t, "hosts", "h\n")
	clone := inv.Clone()
	check := func(h *Host, want string) {
		t.Helper()
		if got := strings.Join(groupNames(h.Groups()), " "); got != want {
			t.Errorf("%s is in %s, want %s", h.Name, got, want)
		}
	}
	check(clone.Host("h"), "all ungrouped")
	check(clone.Join("h", "a"), "all a")
	clone.AddChild("z", "a")
	check(clone.Host("h"), "all z a")
	check(clone.Join("new"), "all ungrouped")
	check(inv.Host("h"), "all ungrouped")
	check(inv.Host("::1"), "all")
	if inv.Host("new") != nil || !inv.Host("localhost").implicit {
		t.Error("the original has a host that it does not name")
	}
}

func TestResembles(t *testing.T) {
	for _, c := range []struct {
		path, text string
		want       bool
	}{
		{"hosts", "web1\n", true},
		{"production", "[web]\nweb1\n", true},
		{"inventory.ini", "[web]\n# web1\n", true},
		{"lab.ini", "web1 ansible_host=10.0.0.1\n", true},
		{"inventories/eu", "[web]\nweb1\n", true},
		{"lab.yml", "web:\n  hosts:\n    web1:\n", true},
		{"hosts", "127.0.0.1 localhost\n", false},
		{"Makefile", "deploy:\n\tansible-playbook site.yml -e ansible_user=me\n", false},
		{"tox.ini", "[tox]\nenvlist=py3\n", false},
		{"production.ini", "[app]\ndebug=false\n", false},
		{"hosts.yml", "- hosts: all\n", false},
		{"values.yaml", "ingress:\n  hosts: [a]\n", false},
		{"group_vars/production", "web:\n  hosts:\n    web1:\n", false},
		{"inventory.j2", "[web:vars]\n", false},
		{"inventory/aws.yml", "plugin: aws_ec2\n", false},
		{"inventory/VERSION", "1.0\n", false},
	} {
		if got := Resembles(varfile.NewFile(source.New(c.path, c.text), "/project/"+c.path)); got != c.want {
			t.Errorf("%s with %q: got %v", c.path, c.text, got)
		}
	}
}

func TestAnyTextKeepsGroupsBelowTheirParents(t *testing.T) {
	pieces := rapid.SampledFrom(
		strings.Split(
			"[a:children]\n|[b:children]\n|[a:vars]\n|[all]\n|a\n|b\n|all\n|h|[|]|1|:| x=|'|\"|\\|#|{|}|(|,|\n|!|&|~",
			"|",
		),
	)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		inv := tryINI(varfile.NewFile(source.New("hosts", text), "")).inv
		inv.Match(text)
		for _, g := range inv.Groups() {
			for _, parent := range g.parents {
				if parent.Depth >= g.Depth {
					t.Fatalf("%s is not below %s", g.Name, parent.Name)
				}
			}
		}
	})
}
