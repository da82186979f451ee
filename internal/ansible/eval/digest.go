package eval

import (
	"hash/maphash"
	"math/bits"
)

// A Digest stands for an answer, within one process. It is only ever compared with other answers to the same question
// at the same point of one evaluation, so 64 bits are ample.
type Digest uint64

var seed = maphash.MakeSeed()

// Of digests a value. A pointer counts by its address, so what it points to must outlive the store.
func Of[T comparable](value T) Digest { return Digest(maphash.Comparable(seed, value)) }

// OfTexts digests some texts, in order.
func OfTexts(texts []string) Digest {
	digest := Of(len(texts))
	for _, text := range texts {
		digest = digest.Then(Of(text))
	}
	return digest
}

// Then digests one thing after another.
func (d Digest) Then(next Digest) Digest {
	const odd = 0x9e3779b97f4a7c15 // so that multiplying by it loses nothing
	return Digest(bits.RotateLeft64(uint64(d)*odd+1, 29)*odd) ^ next
}
