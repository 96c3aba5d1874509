package vfs

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// syncData leaves out the file's times, which would cost a commit of the journal.
func syncData(f *os.File) error {
	for {
		if err := unix.Fdatasync(int(f.Fd())); !errors.Is(err, unix.EINTR) {
			return os.NewSyscallError("fdatasync", err)
		}
	}
}

func writeBack(f *os.File, offset, length int64) error {
	err := unix.SyncFileRange(int(f.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE_AND_WAIT)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINTR) || errors.Is(err, unix.EPERM) { // the last from a sandbox
		return nil
	}
	return os.NewSyscallError("sync_file_range", err)
}
