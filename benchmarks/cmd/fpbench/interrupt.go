package main

import (
	"context"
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
