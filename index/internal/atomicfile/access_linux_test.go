package atomicfile

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

type access struct {
	owner, group int
	mode         fs.FileMode
	list         []byte
}

const service, staff, member, membersOwn, guest = 2001, 2002, 2003, 2004, 2005

// guestsList lets the guest read, and not the group, although the mode shows 0640.
func guestsList() []byte {
	const version, owner, user, group, mask, others, noID = 2, 0x01, 0x02, 0x04, 0x10, 0x20, 1<<32 - 1
	list := binary.LittleEndian.AppendUint32(nil, version)
	for _, entry := range [][3]uint32{{owner, 6, noID}, {user, 4, guest}, {group, 0, noID}, {mask, 4, noID}, {others, 0, noID}} {
		list = binary.LittleEndian.AppendUint32(list, entry[0]|entry[1]<<16)
		list = binary.LittleEndian.AppendUint32(list, entry[2])
	}
	return list
}

func giveList(t *testing.T, path, attribute string, list []byte) {
	err := unix.Setxattr(path, attribute, list, 0)
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip("the file system has no access lists")
	}
	require.NoError(t, err)
}

func accessOf(t *testing.T, path string) access {
	var info unix.Stat_t
	require.NoError(t, unix.Stat(path, &info))
	list, err := accessListOf(path)
	require.NoError(t, err)
	return access{int(info.Uid), int(info.Gid), modeOf(t, path), list}
}

func TestAccessListIsKeptAndNoneIsGained(t *testing.T) {
	path := oldFile(t)
	require.NoError(t, os.Chmod(path, 0o640))
	giveList(t, filepath.Dir(path), "system.posix_acl_default", guestsList())
	require.NoError(t, Save(path, writing("new")))
	assert.Nil(t, accessOf(t, path).list)

	giveList(t, path, accessListAttribute, guestsList())
	require.NoError(t, Save(path, writing("new")))
	assert.Equal(t, guestsList(), accessOf(t, path).list)
	assert.EqualValues(t, 0o640, modeOf(t, path))
}

func TestOwnerAndGroupAreKept(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can make another user's file")
	}
	for name, c := range map[string]struct {
		saver         int
		before, after access
	}{
		"root":              {0, access{service, staff, 0o600, nil}, access{service, staff, 0o600, nil}},
		"root-list":         {0, access{service, staff, 0o640, guestsList()}, access{service, staff, 0o640, guestsList()}},
		"owner":             {member, access{member, staff, 0o640, nil}, access{member, staff, 0o640, nil}},
		"member":            {member, access{service, staff, 0o640, nil}, access{member, staff, 0o640, nil}},
		"outsider":          {member, access{member, service, 0o664, nil}, access{member, membersOwn, 0o644, nil}},
		"outsider-shut-out": {member, access{member, service, 0o604, nil}, access{member, membersOwn, 0o600, nil}},
		"outsider-list":     {member, access{member, service, 0o640, guestsList()}, access{member, membersOwn, 0o600, nil}},
	} {
		t.Run(name, func(t *testing.T) {
			if path := os.Getenv(childPathVariable); path != "" {
				t.Chdir(filepath.Dir(path)) // the directories above it are root's alone
				require.NoError(t, errors.Join(syscall.Setgroups([]int{staff}), syscall.Setegid(membersOwn), syscall.Seteuid(c.saver)))
				assert.NoError(t, Save("map", writing("new")))
				require.NoError(t, syscall.Seteuid(0))
				return
			}
			path := oldFile(t)
			require.NoError(t, os.Chmod(filepath.Dir(path), 0o777))
			require.NoError(t, errors.Join(os.Chown(path, c.before.owner, c.before.group), os.Chmod(path, c.before.mode)))
			if c.before.list != nil {
				giveList(t, path, accessListAttribute, c.before.list)
			}
			output, err := child(t, path).CombinedOutput()
			require.NoError(t, err, "%s", output)
			assert.Equal(t, "new", contents(t, path))
			assert.Equal(t, c.after, accessOf(t, path))
		})
	}
}
