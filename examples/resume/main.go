// Resume builds an index that is larger than its memory budget, and saves it.
// Each later run loads the file and goes on from where the last one stopped.
//
//	go run ./examples/resume orders.fpb
//
// With no path it makes two such runs on a temporary file.
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/fpbtree/fpbtree/index"
)

const (
	ordersPerRun = 100_000
	budget       = 2 << 20
)

// Order is plain data, so it needs no codec to spill or to be saved.
type Order struct {
	Customer string
	Items    []string
	Cents    int64
}

func orderOf(id uint64) Order {
	return Order{fmt.Sprint("customer ", id%5000), []string{"tea", fmt.Sprint("item ", id%300)}, int64(id % 9000)}
}

func main() {
	var err error
	switch paths := os.Args[1:]; len(paths) {
	case 0:
		err = runTwice()
	case 1:
		err = run(paths[0])
	default:
		err = errors.New("usage: resume [FILE]")
	}
	if err != nil {
		log.Fatal(err)
	}
}

func runTwice() (err error) {
	dir, err := os.MkdirTemp("", "resume")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	path := filepath.Join(dir, "orders.fpb")
	if err := run(path); err != nil {
		return err
	}
	return run(path)
}

func run(path string) (err error) {
	orders, err := index.Open(index.Options[uint64, Order]{MemoryBudget: budget})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, orders.Close()) }()

	// Only a missing file means a first run. To go on after any other error would replace the file.
	if err := orders.Load(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lastID, last, found := orders.Max()
	if found {
		fmt.Printf("loaded %d orders; the last is %d, %v\n", orders.Len(), lastID, last)
	}

	for id := lastID + 1; id <= lastID+ordersPerRun; id++ {
		if _, _, err := orders.TrySet(id, orderOf(id)); err != nil {
			return err
		}
	}
	if err := orders.Save(path); err != nil {
		return err
	}
	s := orders.Stats()
	fmt.Printf("saved %d orders, with %d KiB in memory and %d KiB spilled\n", s.Len, s.MemoryBytes>>10, s.SpillBytes>>10)
	return nil
}
