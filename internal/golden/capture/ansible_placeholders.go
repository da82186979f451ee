package capture

import (
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/source"
)

type ownValue struct{ name, text string }

// ownValues lists the texts that a placeholder may stand for, longest first.
func (r *resolver) ownValues(host string) []ownValue {
	short, _, _ := strings.Cut(host, ".")
	texts := map[string]string{}
	for _, own := range r.world.OwnVariables(host) {
		text := source.Text(own.Value)
		if secret.Shaped(text) {
			continue
		}
		if len(text) > 2 && !source.IsVaulted(own.Value) && !r.mask.Covers(own.Name) &&
			word().FindString(own.Name) == own.Name {
			texts[own.Name] = text
		}
	}
	delete(texts, store.HostName)
	delete(texts, store.ShortName)
	all := []ownValue{{store.HostName, host}, {store.ShortName, short}}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		all = append(all, ownValue{name, texts[name]})
	}
	slices.SortStableFunc(all, func(a, b ownValue) int { return len(b.text) - len(a.text) })
	return all
}

func (r *resolver) withPlaceholders(cell store.Cell, host int, own []ownValue) store.Cell {
	name := r.values.Hosts[host]
	if folder, file, ok := strings.Cut(cell.From, "host_vars/"); ok && strings.HasPrefix(file, name) {
		cell.From = folder + "host_vars/" + store.Placeholder(store.HostName) + file[len(name):]
	}
	if cell.Kind == store.Doubt || strings.HasPrefix(cell.Text, "(") && !strings.Contains(cell.Name, prefixEnd) {
		return cell
	}
	var pairs []string
	for _, value := range own {
		if value.text != "" && strings.Contains(cell.Text, value.text) {
			pairs = append(pairs, value.text, store.Placeholder(value.name))
		}
	}
	cell.Text = strings.NewReplacer(pairs...).Replace(cell.Text)
	for _, value := range own {
		if value.name != store.HostName && value.name != store.ShortName &&
			strings.Contains(cell.Text, store.Placeholder(value.name)) {
			r.values.setOwn(host, value.name, value.text)
		}
	}
	return cell
}
