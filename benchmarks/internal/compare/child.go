package compare

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

// Collector time and resident memory belong to a whole process, so each
// contender gets one in which nothing else lives: this program, run again with
// childVariable set. It reads a charter and then requests from its standard
// input, replies to each with a Sample, and ends when the input does.

const childVariable = "FPBENCH_CHILD"

type charter struct {
	KeyType   string
	Contender contender.Name
	Config    contender.Config
}

type verb uint8

const (
	verbSet     verb = iota // set Entries
	verbCollect             // time a collection
	verbRelease             // give all garbage back to the system
	verbClone               // CloneAndSet Entries
	verbStream              // run Stream
)

type request[K any] struct {
	Verb    verb
	Entries []contender.Entry[K]
	Stream  stream
}

// ServeIfChild does not return in a process that a workload has started. A
// program that calls Run must call it first.
func ServeIfChild() {
	if os.Getenv(childVariable) == "" {
		return
	}
	if err := serveCharter(gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serveCharter(in *gob.Decoder, out *gob.Encoder) error {
	var c charter
	if err := in.Decode(&c); err != nil {
		return fmt.Errorf("%s is set, but no charter came: %w", childVariable, err)
	}
	switch c.KeyType {
	case contender.Uint32.Name:
		return serve(contender.Uint32, c, in, out)
	case contender.Uint64.Name:
		return serve(contender.Uint64, c, in, out)
	case contender.Int64.Name:
		return serve(contender.Int64, c, in, out)
	case contender.Float64.Name:
		return serve(contender.Float64, c, in, out)
	case contender.String.Name:
		return serve(contender.String, c, in, out)
	case contender.Bytes.Name:
		return serve(contender.Bytes, c, in, out)
	case contender.UUID.Name:
		return serve(contender.UUID, c, in, out)
	case contender.Rows.Name:
		return serve(contender.Rows, c, in, out)
	}
	return fmt.Errorf("unknown key type %q", c.KeyType)
}

func serve[K any](keys contender.KeyType[K], c charter, in *gob.Decoder, out *gob.Encoder) error {
	kind, err := keys.Contender(c.Contender, c.Config)
	if err != nil {
		return err
	}
	// The first reply comes before there is a store: the parent weighs the empty process.
	if err := out.Encode(measure.Sample{}); err != nil {
		return err
	}
	var store contender.Store[K]
	for {
		var r request[K]
		if err := in.Decode(&r); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if store == nil {
			if store, err = kind.Open(); err != nil {
				return err
			}
		}
		var sample measure.Sample
		if err := guarded(func() error { sample = obey(store, r); return store.Settle() }); err != nil {
			return err
		}
		if err := out.Encode(sample); err != nil {
			return err
		}
	}
	if store == nil {
		return nil
	}
	return store.Close()
}

func obey[K any](store contender.Store[K], r request[K]) (sample measure.Sample) {
	switch r.Verb {
	case verbSet:
		store.Set(r.Entries)
	case verbCollect:
		start := time.Now()
		runtime.GC()
		sample.Value = float64(time.Since(start)) / float64(time.Millisecond)
	case verbRelease:
		debug.FreeOSMemory()
	case verbClone:
		sample.Answer = store.(contender.Cloner[K]).CloneAndSet(r.Entries)
	case verbStream:
		sample.Answer = r.Stream.run(any(store).(contender.Store[uint64]))
	}
	return sample
}
