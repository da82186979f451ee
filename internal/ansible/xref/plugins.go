package xref

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
)

func (x *Index) addPlugins(run *plan.Run) {
	for _, plugin := range vars.PluginsOf(run) {
		x.Incomplete = true
		if !slices.Contains(x.Plugins, plugin) {
			x.Plugins = append(x.Plugins, plugin)
		}
	}
}

// PluginMayGive reports whether a read of a name may get a vars plugin's value. A task's result beats that.
func (x *Index) PluginMayGive(name string) bool {
	return len(x.Plugins) > 0 && x.Levels[name] != Of(vars.Register)
}
