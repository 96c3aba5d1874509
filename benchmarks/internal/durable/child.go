package durable

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/numbered"
)

// jobVariable holds a job as JSON in the environment of a child.
const jobVariable = "FPBENCH_FILE_JOB"

// A job is the part of a workload that needs a process of its own: to be killed, or to have its memory counted.
type job struct {
	Plan     Plan
	Workload Workload
	Who      contender.Name
	Round    int
}

// runChild starts this program again, and kills it when it has lived so long
// after printing a line. It returns the line.
func (b *bench[K, V]) runChild(who contender.Name, round int, life time.Duration) (string, error) {
	if os.Getenv(jobVariable) != "" {
		return "", errors.New("a child would start another: the program did not call ExitIfChild")
	}
	program, programErr := os.Executable()
	encoded, encodeErr := json.Marshal(job{b.Plan, b.workload, who, round})
	var complaint strings.Builder
	child := exec.CommandContext(b.ctx, program)
	child.Env, child.Stderr = append(os.Environ(), jobVariable+"="+string(encoded)), &complaint
	_, stdinErr := child.StdinPipe() // held open, so that the child can tell if this process dies
	stdout, stdoutErr := child.StdoutPipe()
	if err := errors.Join(programErr, encodeErr, stdinErr, stdoutErr); err != nil {
		return "", err
	}
	if err := child.Start(); err != nil {
		return "", err
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err == nil {
		time.Sleep(life)
	}
	_ = child.Process.Kill() // it fails only if the child has ended, which Wait tells
	if end := child.Wait(); err != nil || child.ProcessState.Exited() {
		return "", fmt.Errorf("the child ended early (%w): %s", errors.Join(err, end), strings.TrimSpace(complaint.String()))
	}
	return strings.TrimSpace(line), nil
}

// ExitIfChild returns at once, unless Run started this process. Then it does the
// job that Run gave it, and never returns. Call it first in main or TestMain.
func ExitIfChild() {
	encoded := os.Getenv(jobVariable)
	if encoded == "" {
		return
	}
	failed := make(chan error)
	go func() {
		_, err := io.Copy(io.Discard, os.Stdin)
		failed <- errors.Join(errors.New("the parent has gone"), err)
	}()
	go func() {
		var j job
		err := json.Unmarshal([]byte(encoded), &j)
		if err == nil && slices.Contains(onPairs, j.Workload) {
			err = doJob[uint64, uint64](j)
		} else if err == nil {
			err = doJob[recordKey, recordValue](j)
		}
		if err != nil {
			failed <- err
		}
	}()
	fmt.Fprintln(os.Stderr, <-failed)
	os.Exit(1)
}

func doJob[K numbered.Key, V numbered.Value](j job) error {
	b := bench[K, V]{Plan: j.Plan, ctx: context.Background(), workload: j.Workload}
	if j.Workload == "memory" {
		peak, err := b.watchMemory()
		if err == nil {
			fmt.Println(peak)
		}
		return err
	}
	s, err := b.open(j.Who, everySecond)
	if err != nil {
		return err
	}
	fmt.Println("writing")
	for rng := keygen.NewRand(b.seed(j.Round), 0); err == nil; {
		err = b.set(s, rng)
	}
	return err
}
