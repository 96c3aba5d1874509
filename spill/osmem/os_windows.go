package osmem

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

const canAlloc = true

type scratch struct{ plainFile }

// asScratch maps only a local file: Windows promises of no other that a view shows a write.
func asScratch(f *os.File) File {
	var volume [windows.MAX_PATH + 1]uint16
	name, err := windows.UTF16PtrFromString(f.Name())
	if err == nil && windows.GetVolumePathName(name, &volume[0], uint32(len(volume))) == nil &&
		windows.GetDriveType(&volume[0]) == windows.DRIVE_REMOTE {
		return unmapped{plainFile{f}}
	}
	return scratch{plainFile{f}}
}

func (scratch) PinnedByMappings() bool { return true }

// createScratch shares the file with nobody, and has Windows delete it with its last handle.
func createScratch(dir string) (*os.File, error) {
	name := filepath.Join(dir, "fpbtree-"+rand.Text()+".spill")
	wide, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(wide, windows.GENERIC_READ|windows.GENERIC_WRITE, 0, nil,
		windows.CREATE_NEW, windows.FILE_ATTRIBUTE_TEMPORARY|windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
	if err != nil {
		return nil, &os.PathError{Op: "create", Path: name, Err: err}
	}
	return os.NewFile(uintptr(handle), name), nil
}

func (f scratch) Map(offset int64, length int) ([]byte, error) {
	end := offset + int64(length)
	// Only a writable section lengthens its file. The view is read-only all the same.
	section, err := windows.CreateFileMapping(windows.Handle(f.Fd()), nil, windows.PAGE_READWRITE, uint32(end>>32), uint32(end), nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = windows.CloseHandle(section) }() // the view keeps it alive
	address, err := windows.MapViewOfFile(section, windows.FILE_MAP_READ, uint32(offset>>32), uint32(offset), uintptr(length))
	return bytesAt(address, length, err)
}

func (scratch) Unmap(mapped []byte) error { return windows.UnmapViewOfFile(addressOf(mapped)) }

func (system) Reserve(length int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(length), windows.MEM_RESERVE, windows.PAGE_READWRITE)
	return bytesAt(address, length, err)
}

func (system) Commit(pages []byte) error {
	_, err := windows.VirtualAlloc(addressOf(pages), uintptr(len(pages)), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err
}

// Release decommits, since nothing less lowers the process's commit charge.
func (system) Release(pages []byte) {
	_ = windows.VirtualFree(addressOf(pages), uintptr(len(pages)), windows.MEM_DECOMMIT)
}

var prefetchVirtualMemory = windows.NewLazySystemDLL("kernel32.dll").NewProc("PrefetchVirtualMemory")

// WillNeed starts reading mapped pages.
func WillNeed(pages []byte) {
	if prefetchVirtualMemory.Find() == nil {
		span := [2]uintptr{addressOf(pages), uintptr(len(pages))}
		_, _, _ = prefetchVirtualMemory.Call(uintptr(windows.CurrentProcess()), 1, uintptr(unsafe.Pointer(&span)), 0)
	}
}

func addressOf(b []byte) uintptr { return uintptr(unsafe.Pointer(&b[0])) }

func bytesAt(address uintptr, length int, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), length), nil
}
