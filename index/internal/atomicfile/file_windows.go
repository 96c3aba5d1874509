package atomicfile

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// Open opens a file for reading, in a way that lets Save replace it meanwhile.
func Open(path string) (*os.File, error) {
	return openShared(path, windows.GENERIC_READ, windows.OPEN_EXISTING, nil)
}

// OpenToWrite opens a file for reading and writing, in a way that lets it be renamed meanwhile.
func OpenToWrite(path string) (*os.File, error) {
	return openShared(path, windows.GENERIC_READ|windows.GENERIC_WRITE, windows.OPEN_EXISTING, nil)
}

// Unlock does nothing, since no other process gets a copy of the handle.
func Unlock(*os.File) {}

// createPrivate gives the file an access list of one user, as Windows ignores a mode.
func createPrivate(dir *os.Root, name string) (*os.File, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	// P: inherit nothing from the directory. A, FA: allow all access.
	private, err := windows.SecurityDescriptorFromString("D:P(A;;FA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return nil, err
	}
	const access = windows.GENERIC_READ | windows.GENERIC_WRITE | windows.WRITE_DAC | windows.WRITE_OWNER
	return openShared(filepath.Join(dir.Name(), name), access, windows.CREATE_NEW, &windows.SecurityAttributes{
		Length: uint32(mem.Size[windows.SecurityAttributes]()), SecurityDescriptor: private,
	})
}

// openShared, unlike os.OpenFile, lets the file be renamed or replaced while it is open.
func openShared(path string, access, disposition uint32, security *windows.SecurityAttributes) (*os.File, error) {
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	var handle windows.Handle
	wide, err := windows.UTF16PtrFromString(path)
	if err == nil {
		handle, err = windows.CreateFile(wide, access, share, security, disposition, windows.FILE_ATTRIBUTE_NORMAL, 0)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

// TryLock takes a lock that lasts until file is closed or its process dies.
func TryLock(file *os.File) error {
	// A locked byte cannot be read, so it is one far past the end.
	at := windows.Overlapped{OffsetHigh: math.MaxInt32}
	err := windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &at)
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return ErrLocked
	}
	return err
}

// keepAccess gives file the access list of the one at path, and its owner and
// group if the process may.
func keepAccess(file *os.File, path string) error {
	const owner, group, list = windows.OWNER_SECURITY_INFORMATION, windows.GROUP_SECURITY_INFORMATION, windows.DACL_SECURITY_INFORMATION
	old, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, owner|group|list)
	if errors.Is(err, errors.ErrUnsupported) || err == nil && old == nil { // a file system without access lists
		return nil
	}
	if err != nil {
		return err
	}
	handle := windows.Handle(file.Fd())
	_ = windows.SetKernelObjectSecurity(handle, owner|group, old) // giving a file away takes a privilege
	return windows.SetKernelObjectSecurity(handle, list, old)
}

// syncName makes a file's name durable. Windows cannot sync a directory that is
// open for reading, but syncing a file also writes its metadata.
func syncName(_ *os.Root, file *os.File) error { return syncFile(file) }
