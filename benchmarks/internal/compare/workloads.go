package compare

// A usage says when and how a workload runs.
type usage uint8

const (
	usualInMemory usage = 1 << iota
	usualUnderBudget
	usualBySize
	crowded // in a table by size, a small size is measured on a contender.Crowd

	onRequest usage = 0
	usual           = usualInMemory | usualUnderBudget
)

type workload[K any] struct {
	name string
	use  usage
	run  func(b *bench[K], name string) error
}

// workloads lists the workloads in the order in which they run. They share one
// full store for each contender, and the order keeps that sound.
func workloads[K any]() []workload[K] {
	return []workload[K]{
		// These build stores, which the rest then need not.
		{"set", usualInMemory | usualBySize | crowded, (*bench[K]).set},
		{"set-ascending", usualInMemory, (*bench[K]).setAscending},
		{"streams", onRequest, (*bench[K]).streams},
		{"load", usual, (*bench[K]).load},

		// These leave every value as it was, so a store that is built late still agrees with the others.
		{"get", usual | usualBySize | crowded, (*bench[K]).get},
		{"get-many", usual, (*bench[K]).getMany},
		{"scan", usual | usualBySize | crowded, (*bench[K]).scan},
		{"seek", usual | usualBySize | crowded, seek[K](10, 2)},
		{"range", usual | crowded, seek[K](1000, 100)},
		{"concurrent-get", usualInMemory, (*bench[K]).concurrentGet},
		{"concurrent-mix", usualInMemory, (*bench[K]).concurrentMix},

		// These change the shared stores, and then drop them.
		{"update", usualUnderBudget, (*bench[K]).update},
		{"modify", onRequest, (*bench[K]).modify},
		{"versions", onRequest, (*bench[K]).versions},
		{"delete", usualInMemory | usualBySize | crowded, (*bench[K]).delete},

		// These have stores of their own.
		{"memory", usualInMemory, (*bench[K]).memory},
		{"footprint", onRequest, (*bench[K]).footprint},
	}
}

// WorkloadNames lists the workloads in the order in which they run.
func WorkloadNames() []string {
	var names []string
	for _, w := range workloads[uint64]() {
		names = append(names, w.name)
	}
	return names
}
