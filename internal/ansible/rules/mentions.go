package rules

import (
	"iter"
	"math"
)

// bytePairs has a bit for each pair of bytes that follow each other in a text. A text that lacks one of a word's bits
// lacks the word, and that rules out most sites without a look at them.
type bytePairs [2]uint64

func pairsIn(text string) (pairs bytePairs) {
	const long = 1000
	if len(text) > long { // which has nearly all
		return bytePairs{math.MaxUint64, math.MaxUint64}
	}
	for i := 1; i < len(text); i++ {
		bit := (uint(text[i-1])*31 + uint(text[i])) % 128
		pairs[bit/64] |= 1 << (bit % 64)
	}
	return pairs
}

func (all bytePairs) hold(some bytePairs) bool { return some[0]&^all[0] == 0 && some[1]&^all[1] == 0 }

// sitesMentioning yields the wanted sites whose tags have one of some words.
func (w *wanted) sitesMentioning(words ...string) iter.Seq[*ansibleSite] {
	return func(yield func(*ansibleSite) bool) {
		needed := make([]bytePairs, len(words))
		for i, word := range words {
			needed[i] = pairsIn(word)
		}
		mentionsAny := func(site int) bool {
			for i, word := range words {
				if w.wantedPairs[site].hold(needed[i]) && w.wantedSites[site].Mentions(word) {
					return true
				}
			}
			return false
		}
		for i, site := range w.wantedSites {
			if mentionsAny(i) && !yield(site) {
				return
			}
		}
	}
}
