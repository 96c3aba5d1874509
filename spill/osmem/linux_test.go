//go:build linux

package osmem

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// flagsAt returns the kernel's flags for the mapping that holds an address.
func flagsAt(t *testing.T, address *byte) []string {
	smaps, err := os.ReadFile("/proc/self/smaps")
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(`(?ms)^([0-9a-f]+-[0-9a-f]+) .*?^VmFlags:(.*?)$`).FindAllStringSubmatch(string(smaps), -1) {
		var from, to uintptr
		_, err := fmt.Sscanf(match[1], "%x-%x", &from, &to)
		require.NoError(t, err)
		if at := uintptr(unsafe.Pointer(address)); from <= at && at < to {
			return strings.Fields(match[2])
		}
	}
	return nil
}

func requireHugePageAdvice(t *testing.T) {
	probe, err := mapAnonymous(SlabBytes)
	require.NoError(t, err)
	if unix.Madvise(probe, unix.MADV_NOHUGEPAGE) != nil || !slices.Contains(flagsAt(t, &probe[0]), "nh") {
		t.Skip("this kernel, or emulator, takes no advice on huge pages")
	}
}

func TestKernelMakesNoHugePagesInSlabs(t *testing.T) {
	requireHugePageAdvice(t)
	slab, err := Pages.Reserve(SlabBytes)
	require.NoError(t, err)
	require.Contains(t, flagsAt(t, &slab[0]), "nh")
}

func TestOpenBSDIsNotMapped(t *testing.T) {
	f, err := createScratch(t.TempDir())
	require.NoError(t, err)
	for goos, maps := range map[string]bool{"openbsd": false, "freebsd": true} {
		mapped, err := asScratchOn(goos, f).Map(0, os.Getpagesize())
		require.NoError(t, err)
		require.Equal(t, maps, mapped != nil, goos)
	}
	require.NoError(t, f.Close())
}
