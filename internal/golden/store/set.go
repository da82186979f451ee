package store

import (
	"iter"
	"math/big"
	"math/bits"
)

// A Set holds indexes of hosts or plays. It never changes, and the zero Set is empty.
type Set struct{ bits *big.Int }

var noBits = new(big.Int)

// SetOf returns the set of some indexes.
func SetOf(indexes ...int) Set {
	all := new(big.Int)
	for _, i := range indexes {
		all.SetBit(all, i, 1)
	}
	return Set{all}
}

// firstOf returns the set of the indexes below n.
func firstOf(n int) Set {
	one := big.NewInt(1)
	return Set{new(big.Int).Sub(new(big.Int).Lsh(one, uint(n)), one)}
}

func (s Set) number() *big.Int {
	if s.bits == nil {
		return noBits
	}
	return s.bits
}

// Or returns the union.
func (s Set) Or(other Set) Set {
	if other.within(s) {
		return s
	}
	if s.within(other) {
		return other
	}
	return Set{new(big.Int).Or(s.number(), other.number())}
}

// And returns the intersection.
func (s Set) And(other Set) Set {
	if s.within(other) {
		return s
	}
	if other.within(s) {
		return other
	}
	return Set{new(big.Int).And(s.number(), other.number())}
}

// within reports whether all of a set is in another. It mostly is, and then a union or intersection needs no new set.
func (s Set) within(other Set) bool {
	wider := other.number().Bits()
	for i, word := range s.number().Bits() {
		if i >= len(wider) || word&^wider[i] != 0 {
			return false
		}
	}
	return true
}

// meets reports whether two sets have an index in common.
func (s Set) meets(other Set) bool {
	ours := s.number().Bits()
	theirs := other.number().Bits()
	for i := range min(len(ours), len(theirs)) {
		if ours[i]&theirs[i] != 0 {
			return true
		}
	}
	return false
}

// Minus returns the difference.
func (s Set) Minus(other Set) Set { return Set{new(big.Int).AndNot(s.number(), other.number())} }

// Has reports whether an index is in the set.
func (s Set) Has(i int) bool { return s.number().Bit(i) == 1 }

// Empty reports whether the set has no index.
func (s Set) Empty() bool { return s.number().Sign() == 0 }

// Equal reports whether two sets have the same indexes.
func (s Set) Equal(other Set) bool { return s.number().Cmp(other.number()) == 0 }

// Key is the same for equal sets.
func (s Set) Key() string { return string(s.number().Bytes()) }

// Len counts the indexes.
func (s Set) Len() (n int) {
	for _, word := range s.number().Bits() {
		n += bits.OnesCount(uint(word))
	}
	return n
}

// All yields the indexes in order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s.number().Bits() {
			for rest := uint(word); rest != 0; rest &= rest - 1 {
				if !yield(i*bits.UintSize + bits.TrailingZeros(rest)) {
					return
				}
			}
		}
	}
}

// Pick returns the items whose indexes are in a set.
func Pick[T any](items []T, s Set) []T {
	picked := make([]T, 0, s.Len())
	for i := range s.All() {
		picked = append(picked, items[i])
	}
	return picked
}
