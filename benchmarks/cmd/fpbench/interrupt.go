package main

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"
)

// windDown is how long an interrupted command gets to close what it has open.
const windDown = time.Second

// interruptibly runs work, but gives up on it soon after ctx is done: work may
// be waiting for standard input, or deep in a loop that is too hot to poll ctx.
func interruptibly(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(windDown):
	}
	return ctx.Err()
}

// A scratch is a temporary directory, made on first use and removed however the command ends.
type scratch struct {
	mu      sync.Mutex
	path    string
	removed bool
}

func (s *scratch) dir() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.removed {
		return "", errors.New("the command has ended")
	}
	var err error
	if s.path == "" {
		s.path, err = os.MkdirTemp("", "fpbench-")
	}
	return s.path, err
}

func (s *scratch) remove() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.removed = true
	return os.RemoveAll(s.path)
}
