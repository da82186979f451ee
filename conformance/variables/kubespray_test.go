package variables

import (
	"encoding/json"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

var kubespray = flag.String("kubespray", "", "a checkout of kubernetes-sigs/kubespray, which is only read")

const sampleInventory = "inventory/sample/inventory.ini"

// sampleHosts is added to the sample inventory. The playbooks would make k8s_cluster with a task.
const sampleHosts = `
[kube_control_plane]
node1 ip=10.3.0.1 etcd_member_name=etcd1
[kube_node]
node2 ip=10.3.0.2 kube_log_level=4
[k8s_cluster:children]
kube_control_plane
kube_node
[all:vars]
ansible_connection=local
`

func probedKubespray(t *testing.T) projects.Project {
	t.Helper()
	if *kubespray == "" {
		t.Skip("needs -kubespray")
	}
	p := probedCopy(t, *kubespray)
	p.Files[sampleInventory] += sampleHosts
	return p
}

func TestKubesprayInventory(t *testing.T) {
	dir := probedKubespray(t).Write(t)
	var count tally
	for _, host := range []string{"node1", "node2"} {
		cmd := ansible.Command(t, "ansible-inventory", "-i", sampleInventory, "--host", host)
		cmd.Dir = dir
		var vars map[string]any
		out, err := cmd.Output()
		if err == nil {
			err = json.Unmarshal(out, &vars)
		}
		if err != nil {
			t.Fatalf("ansible-inventory: %v", err)
		}
		// ansible-inventory leaves templates as they are, so those are resolved by a play.
		var templated []any
		for _, name := range slices.Sorted(maps.Keys(vars)) {
			if strings.Contains(encode(t, vars[name]), "{{") {
				templated = append(templated, probe("inventory", name))
			} else {
				count.check(t, dir, []any{vars[name]}, name, "-i", sampleInventory, "--host", host)
			}
		}
		play := projects.Project{
			Files: map[string]string{
				"play.yml": encode(t, []mapping{{"hosts": host, "gather_facts": false, "tasks": templated}}),
			},
		}
		for _, q := range questions(projects.Run(t, dir, "-i", sampleInventory, play.Write(t)+"/play.yml")) {
			count.check(t, dir, q.values, variableOf(q.probe), "-i", sampleInventory, "--host", host)
		}
	}
	count.require(t, 95)
}

func TestKubesprayRoles(t *testing.T) {
	p := probedKubespray(t)
	p.Files[projects.Playbook] = "- import_playbook: playbooks/cluster.yml\n"
	p.Args = []string{"-i", sampleInventory}
	dir := p.Write(t)
	var count tally
	names := map[string]bool{}
	for _, q := range questions(projects.Run(t, dir, append(p.Args, projects.Playbook)...)) {
		names[variableOf(q.probe)] = true
		count.check(
			t,
			dir,
			q.values,
			variableOf(q.probe),
			"-i",
			sampleInventory,
			"--playbook",
			projects.Playbook,
			"--host",
			q.host,
			"--task",
			q.probe,
		)
	}
	t.Logf("%d variables", len(names))
	if len(names) < 20 {
		t.Error("too few probes ran")
	}
	count.require(t, 90)
}
