package arch

import (
	"math"
	"os"
)

// MaxNodeLines is the widest node, in lines.
const MaxNodeLines = 64

const (
	// Fetching w lines together costs firstLine + (w-1)*nextLine. Only the
	// ratio matters; nextLine is for 64 bytes and scales with the line.
	firstLine = 100.0
	nextLine  = 2.0
	// tolerance is how much search cost a wider node may add. Width buys
	// fewer levels, less overhead and faster scans.
	tolerance = 1.10

	minGroupBytes = 16 << 10
	minGroupNodes = 8
)

// NodeLines returns the width, in lines of lineSize bytes, of a node whose
// entries take entryBytes each: the widest power of two whose search cost is
// within 10% of the least.
func NodeLines(lineSize, entryBytes int) int {
	least := math.Inf(1)
	for w := 1; w <= MaxNodeLines; w *= 2 {
		least = min(least, searchCost(w, lineSize, entryBytes))
	}
	w := MaxNodeLines
	for searchCost(w, lineSize, entryBytes) > least*tolerance {
		w /= 2
	}
	return w
}

// searchCost is proportional to the time of a descent through nodes of w
// lines: the cost of one node times the number of levels.
func searchCost(w, lineSize, entryBytes int) float64 {
	fanOut := float64(w*lineSize) / float64(entryBytes)
	if fanOut < 2 {
		return math.Inf(1)
	}
	return (firstLine + float64(w-1)*nextLine*float64(lineSize)/64) / math.Log(fanOut)
}

// GroupBytes returns the size of a page group for nodes of nodeBytes: wanted,
// or the model's choice if that is 0, rounded up to whole OS pages that hold
// at least two nodes.
func GroupBytes(nodeBytes, wanted int) int {
	if wanted == 0 {
		wanted = max(minGroupBytes, minGroupNodes*nodeBytes)
	}
	page := os.Getpagesize()
	return (max(wanted, 2*nodeBytes) + page - 1) / page * page
}
