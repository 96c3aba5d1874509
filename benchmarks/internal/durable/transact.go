package durable

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/numbered"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

// transactions has a small map too, where no cache miss hides what a transaction costs.
func (b *bench[K, V]) transactions() error {
	for _, n := range slices.Compact([]int{min(b.Entries, 1000), min(b.Entries, 1_000_000)}) {
		ints, texts := make([]uint64, n), make([]string, n)
		for i := range ints {
			ints[i] = keygen.Mix(b.seed(0) + uint64(i))
			texts[i] = fmt.Sprintf("%016x", ints[i])
		}
		intRow, intErr := timeTransfers(b, ints)
		textRow, textErr := timeTransfers(b, texts)
		if err := errors.Join(intErr, textErr); err != nil {
			return err
		}
		b.section.Rows = append(b.section.Rows, intRow, textRow)
	}
	return nil
}

// timeTransfers moves a unit between random keys, with and without a transaction.
// Each way has a map of its own, so that their answers must agree.
func timeTransfers[T uint64 | string, K numbered.Key, V numbered.Value](b *bench[K, V], keys []T) (report.Row, error) {
	row := report.Row{Name: fmt.Sprintf("%s/key=%T/n=%d", b.workload, keys[0], len(keys)), Unit: report.NsPerOp}
	transfers := min(b.Entries, 500_000)
	var trials []measure.Trial
	for _, way := range []string{"transact", "four-calls"} {
		m, err := index.Open(index.Options[T, uint64]{Concurrent: true})
		if err != nil {
			return row, err
		}
		for i, k := range keys {
			m.Set(k, uint64(i))
		}
		transact := way == "transact"
		trials = append(trials, measure.Trial{Name: way, Run: func(round int) (sample measure.Sample, err error) {
			rng := keygen.NewRand(b.seed(round), 0)
			sample = measure.Time(transfers, func() (answer measure.Answer) {
				for i := 0; i < transfers && err == nil; i++ {
					from, to := keys[rng.IntN(len(keys))], keys[rng.IntN(len(keys))]
					// The two ways share no code or variables, so that neither pays for an interface or the other's closure.
					if transact {
						var payer, payee uint64
						err = m.Transact(func(tx *index.Tx[T, uint64]) error {
							payer, _ = tx.Get(from)
							payee, _ = tx.Get(to)
							tx.Set(from, payer-1)
							tx.Set(to, payee+1)
							return nil
						})
						answer = answer.With(payer).With(payee)
					} else {
						payer, _ := m.Get(from)
						payee, _ := m.Get(to)
						m.Set(from, payer-1)
						m.Set(to, payee+1)
						answer = answer.With(payer).With(payee)
					}
				}
				return answer
			})
			return sample, err
		}})
	}
	var err error
	row.Series, err = b.runner.Run(b.ctx, row.Name, trials)
	return row, err
}
