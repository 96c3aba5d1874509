package atomicfile

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
)

// A turn is one save's right to replace a file. The file is known by its
// directory's identity, which is the same however a path is spelled.
type turn struct {
	dir   fs.FileInfo
	name  string
	ended chan struct{}
}

// turns holds the saves that are running or waiting, oldest first.
var turns struct {
	sync.Mutex
	queue []*turn
}

// awaitTurn returns once every earlier save to the file has ended.
func awaitTurn(dir fs.FileInfo, name string) *turn {
	t := &turn{dir, name, make(chan struct{})}
	turns.Lock()
	earlier := slices.Clone(turns.queue)
	turns.queue = append(turns.queue, t)
	turns.Unlock()
	for _, other := range earlier {
		// Some file systems fold case. On the others, a needless wait does no harm.
		if strings.EqualFold(other.name, name) && os.SameFile(other.dir, dir) {
			<-other.ended
		}
	}
	return t
}

func (t *turn) end() {
	turns.Lock()
	defer turns.Unlock()
	turns.queue = slices.DeleteFunc(turns.queue, func(other *turn) bool { return other == t })
	close(t.ended)
}
