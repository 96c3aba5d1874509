package compare

import (
	"math"
	"math/rand/v2"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// A ycsbMix is a core workload of the Yahoo! Cloud Serving Benchmark (Cooper and others, SoCC 2010).
type ycsbMix struct {
	read, write contender.OpKind
	writeShare  float64
	inserts     bool // writes add keys, where others overwrite
	latest      bool // the newest keys are the most read
}

var (
	ycsbA = ycsbMix{read: contender.OpGet, write: contender.OpSet, writeShare: 0.5}
	ycsbB = ycsbMix{read: contender.OpGet, write: contender.OpSet, writeShare: 0.05}
	ycsbC = ycsbMix{read: contender.OpGet}
	ycsbD = ycsbMix{read: contender.OpGet, write: contender.OpSet, writeShare: 0.05, inserts: true, latest: true}
	ycsbE = ycsbMix{read: contender.OpScan, write: contender.OpSet, writeShare: 0.05, inserts: true}
	ycsbF = ycsbMix{read: contender.OpGet, write: contender.OpAdd, writeShare: 0.5}
)

const (
	ycsbSkew        = 0.99
	ycsbLongestScan = 100
)

// zipfRank draws a rank below n by inverting a continuous Zipf distribution.
// math/rand's Zipf needs an exponent above 1.
func zipfRank(rng *rand.Rand, n int) int {
	const e = 1 - ycsbSkew
	x := math.Pow(1+rng.Float64()*(math.Pow(float64(n+1), e)-1), 1/e)
	return min(max(int(x)-1, 0), n-1)
}

// A script is one round of a mix.
type script[K any] struct {
	ops      []contender.Op[K]
	inserted []contender.Entry[K]
}

func (b *bench[K]) script(rng *rand.Rand, mix ycsbMix, n int) script[K] {
	stored := b.shuffled()
	var fresh []contender.Entry[K]
	if mix.inserts {
		fresh = b.stretch(rng, b.absent(), n)
	}
	ops, inserted := make([]contender.Op[K], n), 0
	for i := range ops {
		op := contender.Op[K]{Kind: mix.read, Length: uint8(1 + rng.IntN(ycsbLongestScan))}
		writes := rng.Float64() < mix.writeShare
		if writes {
			op.Kind = mix.write
		}
		switch rank := zipfRank(rng, len(stored)); {
		case writes && inserted < len(fresh):
			op.Key = fresh[inserted].Key
			inserted++
		case writes && mix.inserts: // few keys are free, and they have run out
			op.Kind, op.Key = mix.read, stored[rank].Key
		case !mix.latest:
			op.Key = stored[rank].Key
		case rank < inserted:
			op.Key = fresh[inserted-1-rank].Key
		default:
			op.Key = stored[len(stored)-1-(rank-inserted)].Key
		}
		op.Key, op.Value = b.Type.Copy(op.Key), rng.Uint64()
		ops[i] = op
	}
	return script[K]{ops, fresh[:inserted]}
}

func ycsb[K any](mix ycsbMix) func(*bench[K], string) error {
	return func(b *bench[K], name string) error {
		contenders, n := b.chosen, b.writes()
		if mix.read == contender.OpScan {
			contenders, n = b.able(ordered), b.part(5)
		}
		scripts := perRound(b, name, func(rng *rand.Rand) script[K] { return b.script(rng, mix, n) })
		return b.raceShared(name, report.NsPerOp, contenders, func(e entrant[K], round int) measure.Sample {
			s := scripts(round)
			defer e.Delete(keysOf(s.inserted))
			return timeSettled(e.Store, n, func() measure.Answer { return e.Mix(s.ops) })
		})
	}
}
