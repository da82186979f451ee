package report

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/golden"
)

// places lists where the files, tasks and values change, or may.
func places(r *golden.Report) []golden.Where {
	return slices.Concat(
		mapped(r.Files, whereOfFile),
		mapped(r.Tasks, whereOfTask),
		mapped(r.Values, whereOfValue),
		mapped(r.Unknown, whereOfUnknown),
	)
}

// counted gives a phrase for a number that is not zero.
func counted(n int, noun string) []string {
	if n == 0 {
		return nil
	}
	return []string{count(n, noun)}
}

// summary gives the sentences that a report starts with. They hold no text of the user's.
func (g goldenText) summary() (lines []string) {
	if g.NoSnapshots {
		return []string{"There are no snapshots: all are missing. " +
			"Run 'varmigrate golden update', or compare with a revision by --base."}
	}
	lines = append(lines, g.verdict())
	if unread := g.unread(); unread > 0 && len(places(g.Report))+len(g.Hosts) > 0 {
		lines = append(lines, count(unread, "file")+" could not be compared, so there may be more.")
	}
	if len(g.Hosts) > 0 && len(g.Files)+len(g.Tasks)+len(g.Values) > 0 {
		lines = append(lines, "It also changes which plays run on "+count(len(g.movedHosts()), "host")+".")
	}
	if g.Format1 {
		lines = append(lines, "Files and tasks were not compared, since snapshots of format 1 lack them.")
	}
	others := slices.Concat(
		counted(len(g.NewFindings), "new finding"),
		counted(len(g.ResolvedFindings), "resolved finding"),
	)
	if others != nil {
		lines = append(lines, "Lint has "+inWords(others)+".")
	}
	if g.Respelt > 0 {
		lines = append(lines, "Only respelt: "+count(g.Respelt, "expression")+".")
	}
	return append(lines, fmt.Sprintf("Values: %d compared, %d could not be known.", g.Compared, g.NotKnown))
}

// movedHosts lists those that an inventory or a play gains or loses.
func (g goldenText) movedHosts() (hosts []string) {
	for _, change := range g.Hosts {
		hosts = slices.Concat(hosts, change.Added, change.Removed)
	}
	return withoutRepeats(hosts)
}

// unread counts the files that were not compared, or could not be read at all.
func (g goldenText) unread() int {
	files := mapped(g.NotCompared, func(n golden.NotCompared) string { return n.File })
	for _, err := range g.Errors {
		files = append(files, err.File)
	}
	return len(withoutRepeats(files))
}

// verdict says that nothing changed only if all was compared.
func (g goldenText) verdict() string {
	changed := slices.Concat(
		counted(len(grouped(g.Files, destOf)), "file"),
		counted(len(grouped(g.tasks, taskOf)), "task"),
		counted(len(grouped(g.values, nameOfValue)), "value"),
	)
	if changed != nil {
		changed = append(changed, counted(len(g.expressions), "expression")...)
	}
	hosts := hostsIn(places(g.Report))
	if changed == nil {
		hosts = append(hosts, g.movedHosts()...)
	}
	onHosts := ""
	if len(hosts) > 0 {
		onHosts = " on " + count(len(withoutRepeats(hosts)), "host")
	}
	switch {
	case changed != nil:
		return "This changes " + inWords(changed) + onHosts + "."
	case len(g.Hosts) > 0:
		return "This changes which plays run" + onHosts + "."
	case len(g.Unknown) > 0:
		return "This may change " + count(len(g.Unknown), "value") + onHosts + ", which only a run can give."
	case g.unread() > 0:
		return "What this changes is not known: " + count(g.unread(), "file") + " could not be compared."
	case len(g.Expressions) > 0:
		return "This changes " + count(len(g.Expressions), "expression") +
			". No effect shows in what can be known without a run."
	case g.Format1:
		return "No value changed."
	}
	return "No file, task or value changed."
}

func (g goldenText) advice() string {
	files := len(g.Missing) + len(g.Outdated) + len(g.Stale)
	if files == 0 || g.NoSnapshots {
		return ""
	}
	return count(files, "snapshot") +
		" out of date. If the change is meant, run 'varmigrate golden update' and commit the result."
}
