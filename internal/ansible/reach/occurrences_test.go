package reach_test

import (
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
)

// Each of these playbooks comes to the same play after one that the analysis may take for another's.
func TestAPlayFindsWhatEachPlaybookSetsBeforeIt(t *testing.T) {
	const imported = "- import_playbook: shared.yml\n"
	after := func(task string) string { return "- {hosts: all, tasks: [" + task + "]}\n" + imported }
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"a-unrelated.yml": after("{set_fact: {other: 1}}"),
		"b-unrelated.yml": after("{command: id, register: other}"),
		"c-sets.yml":      after("{set_fact: {inner: 1}}"),
		"d-sets.yml":      after("{set_fact: {inner: 2}}"),
		"e-registers.yml": after("{command: id, register: inner}"),
		"f-loads.yml":     after("{include_vars: vars/loaded.yml}"),
		"g-passes.yml":    imported + "  vars: {inner: 3}\n",
		"h-later.yml":     imported + "- {hosts: all, tasks: [{set_fact: {inner: 4}}]}\n",
		"vars/loaded.yml": "inner: 5\n",
		"shared.yml":      "- {hosts: all, vars: {outer: '{{ inner }}'}, tasks: [{debug: {msg: '{{ outer }}'}}]}\n",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	project, err := ansible.Open(".", ansible.Options{})
	if err != nil {
		t.Fatal(err)
	}
	analysis, fault := reach.Analyse(project)
	if fault != nil {
		t.Fatal(fault)
	}
	var found []string
	for _, definition := range analysis.ReadsOf(analysis.AllReads("inner")[0].Site)[0].MayFind() {
		found = append(found, definition.File.Path)
	}
	slices.Sort(found)
	want := []string{"c-sets.yml", "d-sets.yml", "e-registers.yml", "g-passes.yml", "vars/loaded.yml"}
	if !slices.Equal(slices.Compact(found), want) {
		t.Errorf("inner may come from %v, want %v", found, want)
	}
}
