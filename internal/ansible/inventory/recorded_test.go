package inventory

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/varfile"
)

func decode(t *testing.T, n *yaml.Node) (value any) {
	t.Helper()
	if err := n.Decode(&value); err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func flatten(t *testing.T, sets []*varfile.Set) map[string]any {
	t.Helper()
	vars := map[string]any{}
	for _, set := range sets {
		for _, v := range set.All() {
			vars[v.Name] = decode(t, v.Value)
		}
	}
	return vars
}

func hostNames(hosts []*Host) []string {
	names := []string{}
	for _, h := range hosts {
		names = append(names, h.Name)
	}
	return names
}

func groupNames(groups []*Group) (names []string) {
	for _, g := range groups {
		names = append(names, g.Name)
	}
	return names
}

func TestAgreesWithRecordedAnsible(t *testing.T) {
	type entity struct {
		Name            string
		Groups          []string
		Depth, Priority int
		Vars            map[string]any
	}
	var want struct {
		Hosts, Groups      []entity
		Patterns, Literals []struct {
			Text  string
			Hosts []string
			Value any
			Float bool
		}
	}
	text, err := os.ReadFile("testdata/recorded.json")
	if err == nil {
		err = json.Unmarshal(text, &want)
	}
	if err != nil {
		t.Fatal(err)
	}
	loaded, errs := Load(varfile.NewLoader(nil), []string{"testdata/site", "listed:24, moved,"}, Ignored{})
	if errs != nil {
		t.Fatal(errs)
	}
	for _, inv := range []*Inventory{loaded, loaded.Clone()} {
		var got []entity
		for _, h := range inv.Hosts() {
			got = append(got, entity{Name: h.Name, Groups: groupNames(h.Groups()), Vars: flatten(t, h.Vars)})
		}
		for _, g := range inv.Groups() {
			got = append(got, entity{Name: g.Name, Depth: g.Depth, Priority: g.Priority, Vars: flatten(t, g.Vars)})
		}
		if all := slices.Concat(want.Hosts, want.Groups); !reflect.DeepEqual(got, all) {
			t.Errorf("got  %v\nwant %v", got, all)
		}
		for _, p := range want.Patterns {
			if got := hostNames(inv.Match(p.Text)); !slices.Equal(got, p.Hosts) {
				t.Errorf("%s matches %v, want %v", p.Text, got, p.Hosts)
			}
		}
	}
	for _, l := range want.Literals {
		n := literal(l.Text)
		isFloat := n.Style == 0 && strings.Contains(n.Value, ".")
		if got := decode(t, n); !reflect.DeepEqual(got, l.Value) || isFloat != l.Float {
			t.Errorf("%s is %#v (float: %v), want %#v", l.Text, got, isFloat, l.Value)
		}
	}
}
