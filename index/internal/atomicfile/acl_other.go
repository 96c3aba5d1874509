//go:build unix && !linux

package atomicfile

import "os"

// These systems offer their access lists through C libraries.

func accessListOf(string) ([]byte, error)  { return nil, nil }
func setAccessList(*os.File, []byte) error { return nil }
