package spill

import (
	"fmt"
	"os"

	"github.com/fpbtree/fpbtree/spill/osmem"
)

// lastingTempDir is kept across restarts, and so is on a disk where the
// temporary directory is not. Tests replace it.
var lastingTempDir = "/var/tmp"

// createFile makes the file in dir or, if that is "", in a temporary directory.
// It picks none that is in memory, where spilling would save nothing.
func createFile(dir string) (osmem.File, error) {
	if dir != "" {
		return createIn(dir)
	}
	temp := os.TempDir()
	f, err := createIn(temp)
	if err != nil || !osmem.InMemory(temp) {
		return f, err
	}
	_ = f.Close() // it is empty
	if osmem.InMemory(lastingTempDir) {
		return nil, fmt.Errorf("SpillDir must be set to a directory on a disk: %s and %s are both in memory", temp, lastingTempDir)
	}
	f, err = osmem.CreateScratch(lastingTempDir)
	if err != nil {
		return nil, fmt.Errorf("SpillDir must be set to a directory on a disk: %s is in memory, and %s cannot be written: %w", temp, lastingTempDir, err)
	}
	return f, nil
}

// createIn also makes the directory, if it is missing.
func createIn(dir string) (f osmem.File, err error) {
	err = os.MkdirAll(dir, 0o700)
	if err == nil {
		f, err = osmem.CreateScratch(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("SpillDir %q must be a directory that can be written: %w", dir, err)
	}
	return f, nil
}
