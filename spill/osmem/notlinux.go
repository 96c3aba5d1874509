//go:build !linux

package osmem

import "os"

func probe(*os.File, int64) Residence { return Unknown }
