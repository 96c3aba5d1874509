package compare

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/machine"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

const (
	mebibyte     = 1 << 20
	onePage      = 4096.0 / mebibyte // stands in, as a divisor, for a size of 0
	residentPoll = 2 * time.Millisecond
)

// A process is the parent's end of a child that holds one store.
type process[K any] struct {
	command  *exec.Cmd
	stdin    io.Closer
	requests *gob.Encoder
	replies  *gob.Decoder
	stderr   strings.Builder
}

func startProcess[K any](ctx context.Context, keys contender.KeyType[K], name contender.Name, config contender.Config) (*process[K], error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process[K]{command: exec.CommandContext(ctx, self)}
	p.command.Env = append(os.Environ(), childVariable+"=1")
	p.command.Stderr = &p.stderr
	stdin, err := p.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := p.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	p.stdin, p.requests, p.replies = stdin, gob.NewEncoder(stdin), gob.NewDecoder(stdout)
	if err := p.requests.Encode(charter{keys.Name, name, config}); err != nil {
		return nil, errors.Join(err, p.stop())
	}
	if err := p.replies.Decode(new(measure.Sample)); err != nil {
		return nil, errors.Join(err, p.stop())
	}
	return p, nil
}

// ask sends a request and waits for it to be done. If the child fails, stop says why.
func (p *process[K]) ask(r request[K]) (sample measure.Sample, err error) {
	if err = p.requests.Encode(r); err == nil {
		err = p.replies.Decode(&sample)
	}
	return sample, err
}

// askWatching is ask, with the child's peak anonymous memory meanwhile as the sample's value.
func (p *process[K]) askWatching(r request[K]) (sample measure.Sample, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		sample, err = p.ask(r)
	}()
	ticker := time.NewTicker(residentPoll)
	defer ticker.Stop()
	peak := 0.0
	for finished := false; !finished; {
		select {
		case <-done:
			finished = true
		case <-ticker.C:
		}
		// This fails only once the child has died, which ask reports.
		resident, _ := p.resident()
		peak = max(peak, resident)
	}
	sample.Value = peak
	return sample, err
}

// resident returns the child's anonymous memory in MiB.
func (p *process[K]) resident() (float64, error) {
	size, err := machine.AnonymousBytes(p.command.Process.Pid)
	return float64(size) / mebibyte, err
}

func (p *process[K]) stop() error {
	closeErr := p.stdin.Close()
	if err := p.command.Wait(); err != nil {
		return fmt.Errorf("child process: %w: %s", err, strings.TrimSpace(p.stderr.String()))
	}
	return closeErr
}
