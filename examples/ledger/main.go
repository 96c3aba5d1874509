// Ledger moves money between accounts that live in a file. Kill it at any moment, and run it
// again: it goes on from the last transfer, and no money has been made or lost.
//
//	go run ./examples/ledger bank.fpb
//
// With no path it does that to itself three times, on a temporary file.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/fpbtree/fpbtree/index"
)

const (
	accounts, opening = 1000, 100
	// progress lies in the same map as the balances, so that one transaction changes both.
	progress = "transfers"
)

func account(n int64) string { return fmt.Sprintf("account/%03d", n%accounts) }

func main() {
	var err error
	switch paths := os.Args[1:]; len(paths) {
	case 0:
		err = killThreeTimes()
	case 1:
		err = transferUntilKilled(paths[0])
	default:
		err = errors.New("usage: ledger [FILE]")
	}
	if err != nil {
		log.Fatal(err)
	}
}

func transferUntilKilled(path string) (err error) {
	bank, err := index.OpenFile(path, index.Options[string, int64]{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, bank.Close()) }()

	if bank.Len() == 0 {
		err = bank.Transact(func(tx *index.Tx[string, int64]) error {
			for n := range int64(accounts) {
				tx.Set(account(n), opening)
			}
			return nil
		})
	}
	if err == nil {
		err = audit(bank)
	}
	for err == nil {
		err = bank.Transact(transfer)
	}
	return err
}

func transfer(tx *index.Tx[string, int64]) error {
	n, _ := tx.Get(progress)
	payer, payee := account(n*7), account(n*13+1)
	balance, _ := tx.Get(payer)
	amount := min(balance, n%50)
	tx.Set(payer, balance-amount)
	balance, _ = tx.Get(payee)
	tx.Set(payee, balance+amount)
	tx.Set(progress, n+1)
	return nil
}

func audit(bank *index.Map[string, int64]) error {
	var total int64
	for balance := range bank.Prefix("account/").Values() {
		total += balance
	}
	if total != accounts*opening {
		return fmt.Errorf("the accounts hold %d, not %d", total, accounts*opening)
	}
	done, _ := bank.Get(progress)
	fmt.Printf("going on after %d transfers; the accounts hold %d\n", done, total)
	return nil
}

func killThreeTimes() (err error) {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "ledger")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	for range 3 {
		writer := exec.Command(self, filepath.Join(dir, "bank.fpb"))
		writer.Stdout, writer.Stderr = os.Stdout, os.Stderr
		if err := writer.Start(); err != nil {
			return err
		}
		kill := time.AfterFunc(500*time.Millisecond, func() { _ = writer.Process.Kill() })
		if err := writer.Wait(); kill.Stop() {
			return fmt.Errorf("the writer ended by itself: %w", err)
		}
		fmt.Println("killed")
	}
	return nil
}
