package hiera

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var (
	hierarchies = flag.Int("hierarchies", 80, "how many random hierarchies to try")
	seed        = flag.Uint64("seed", 1, "the seed of the random hierarchies")
)

var generatedKeys = []string{"app::a", "app::b", "app::c", "plain", "app::a.h"}

func TestRandomHierarchiesAgreeWithPuppet(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(*seed, 0))}
	var archives []string
	for range *hierarchies {
		archives = append(archives, g.environment())
	}
	compare(t, archives, func(string) []string { return generatedKeys })
}

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

var levelForms = []struct {
	location string
	files    []string
}{
	{`path: "nodes/%{trusted.certname}.yaml"`, []string{"nodes/web1.example.com.yaml", "nodes/other.yaml"}},
	{
		`paths: ["os/%{facts.os.name}-%{facts.os.major}.yaml", "os/%{::os.name}.yaml"]`,
		[]string{"os/Debian-12.yaml", "os/Debian.yaml"},
	},
	{`glob: "conf/**/*.yaml"`, []string{"conf/a.yaml", "conf/a/z.yaml", "conf/B.yaml", "conf/.hidden.yaml"}},
	{`globs: ["{y,x}/*.yaml", "%{role}?.yaml"]`, []string{"x/1.yaml", "y/1.yaml", "web1.yaml"}},
	{`mapped_paths: [services, s, "svc/%{s}.yaml"]`, []string{"svc/db.yaml", "svc/cache.yaml"}},
	{`path: "gap%{facts.missing}.yaml"`, []string{"gap.yaml"}},
	{`path: "%{environment}.yaml", datadir: "data/%{role}"`, []string{"web/production.yaml"}},
	{`path: common.yaml`, []string{"common.yaml"}},
}

func (g generator) environment() string {
	var out strings.Builder
	out.WriteString(`-- facts.json --
{"clientcert": "web1.example.com", "role": "web", "os": {"name": "Debian", "major": 12}, "services": ["db", "cache"], "letter": "a"}
`)
	// Values of one key mostly share a shape, or nearly every merge would be an error.
	shapes := map[string]int{}
	for _, key := range generatedKeys[:4] {
		shapes[key] = g.IntN(4)
	}
	g.layer(&out, "", shapes, "hierarchy")
	if g.IntN(2) == 0 {
		g.layer(&out, "modules/app/", shapes, []string{"hierarchy", "default_hierarchy"}[:1+g.IntN(2)]...)
	}
	return out.String()
}

func (g generator) layer(out *strings.Builder, dir string, shapes map[string]int, sections ...string) {
	config := "version: 5\n"
	order := g.Perm(len(levelForms))
	for _, section := range sections {
		count := 1 + g.IntN(4)
		config += section + ":\n"
		for _, i := range order[:count] {
			config += fmt.Sprintf("  - {name: level%d, %s}\n", i, levelForms[i].location)
			for _, file := range levelForms[i].files {
				if g.IntN(5) > 0 {
					fmt.Fprintf(out, "-- %sdata/%s --\n%s", dir, file, g.data(shapes, dir != ""))
				}
			}
		}
		order = order[count:]
	}
	fmt.Fprintf(out, "-- %shiera.yaml --\n%s", dir, config)
}

func (g generator) data(shapes map[string]int, inModule bool) string {
	text := "---\n"
	if g.IntN(2) == 0 {
		text += "lookup_options:\n"
		names := []string{"app::a", "app::b", "'^app::[bc]'", "'^app::'", "plain"}
		if inModule {
			names = names[:4]
		}
		for _, i := range g.Perm(len(names))[:1+g.IntN(3)] {
			text += fmt.Sprintf("  %s: {merge: %s}\n", names[i], g.merge())
		}
	}
	for _, key := range generatedKeys[:4] {
		if g.IntN(5) < 3 {
			text += fmt.Sprintf("%s: %s\n", key, g.value(shapes[key], key == "app::c"))
		}
	}
	return text
}

func (g generator) merge() string {
	if g.IntN(3) == 0 {
		return g.pick("first", "unique", "unique", "hash", "deep", "{strategy: hash}")
	}
	return "{strategy: deep" + g.pick(
		", knockout_prefix: '--'",
		", knockout_prefix: '--'",
		", knockout_prefix: '--'",
		", knockout_prefix: '-+'",
		"",
	) +
		g.pick(
			", sort_merged_arrays: true",
			"",
			"",
			"",
			"",
		) + g.pick(
		", merge_hash_arrays: true",
		"",
	) + "}"
}

// value makes an array at depth 0, hashes around one above that, and arrays of hashes at depth 3.
func (g generator) value(depth int, refers bool) string {
	var parts []string
	switch roll := g.IntN(14); {
	case roll == 0:
		return g.scalar(refers)
	case roll == 1:
		return g.value(g.IntN(3), refers)
	case depth == 0 || depth == 3:
		for range g.IntN(5) {
			if depth == 3 {
				parts = append(parts, g.value(1, refers))
			} else {
				parts = append(parts, g.scalar(refers))
			}
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	names := []string{"h", "l", g.pick("a", "'--h'", "'%{letter}'")}
	for _, i := range g.Perm(len(names))[:g.IntN(4)] {
		parts = append(parts, names[i]+": "+g.value(depth-1, refers))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (g generator) scalar(refers bool) string {
	switch roll := g.IntN(12); {
	case roll == 0:
		return g.pick("1", "2", "1.0", "'1'", "'--1'", "~", "false", "yes", "''", `"a\n--b"`, "[a]")
	case roll == 1:
		return g.pick(
			"'--'",
			"'%{letter}'",
			"'--%{facts.letter}'",
			"'%{services.1}'",
			`"%{literal('%')}{x}"`,
			"'%{os}'",
			"'%{nope}'",
		)
	case roll == 2 && refers:
		return g.pick(`"%{alias('app::b')}"`, `"<%{lookup('plain')}>"`, `"%{hiera('app::none')}"`)
	}
	return g.pick("a", "b", "c", "d", "e", "'--a'", "'--b'")
}
