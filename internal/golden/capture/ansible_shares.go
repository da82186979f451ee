package capture

import (
	"hash/crc32"
	"runtime"
	"slices"
)

// mostShares bounds how many resolvers work on one run, since each keeps its own values in memory.
const mostShares = 4

// A share is a part of the questions about some plays of a run. One resolver answers it.
type share struct {
	run   *storedRun
	plays []*storedPlay
	// number counts from 0, and of is how many shares the plays have.
	number, of int
	weight     int
}

// hasName reports whether the questions about a variable belong to the share.
func (s share) hasName(name string) bool {
	return s.of == 1 || int(crc32.ChecksumIEEE([]byte(name))%uint32(s.of)) == s.number
}

// tasksOf gives neighbours, since those depend on the same earlier steps.
func (s share) tasksOf(play *storedPlay) []taskStep {
	count := len(play.tasks)
	return play.tasks[count*s.number/s.of : count*(s.number+1)/s.of]
}

// sharesOf divides the wanted plays of some runs so that all cores have work until the end. The heaviest come first,
// and a run that is more than one core's part is split.
func sharesOf(runs []*storedRun, wanted func(*storedPlay) bool) (shares []share) {
	var wholes []share
	total := 0
	for _, run := range runs {
		whole := share{run: run}
		for _, play := range run.plays {
			if wanted(play) {
				whole.plays = append(whole.plays, play)
				whole.weight += play.End.Index - play.Start.Index + 1
			}
		}
		if len(whole.plays) > 0 {
			wholes = append(wholes, whole)
			total += whole.weight
		}
	}
	cores := runtime.GOMAXPROCS(0)
	for _, whole := range wholes {
		count := min((whole.weight*cores+total-1)/total, mostShares)
		for number := range count {
			shares = append(shares, share{whole.run, whole.plays, number, count, whole.weight / count})
		}
	}
	slices.SortStableFunc(shares, func(a, b share) int { return b.weight - a.weight })
	return shares
}
