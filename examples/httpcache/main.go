// Httpcache puts an HTTP response cache in front of a small origin server, both
// on loopback, and invalidates its pages by path prefix. It plays a series of
// requests, restarts the cache from a saved file, checks every answer, and exits.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// origin numbers its responses, which shows whether one came from the cache.
type origin struct{ responses atomic.Int64 }

func (o *origin) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/plain")
	if strings.HasPrefix(r.URL.Path, "/missing") {
		w.WriteHeader(http.StatusNotFound)
	}
	fmt.Fprintf(w, "response %d", o.responses.Add(1))
}

// A step is a request, sent by one or more clients at once.
type step struct {
	clients            int
	method, path, want string
	note               string
}

var coldScript = []step{
	{1, "GET", "/products/1", "response 1", "fetched"},
	{1, "GET", "/products/1", "response 1", "cached"},
	{1, "GET", "/products/1?lang=fr", "response 2", "fetched"},
	{20, "GET", "/about", "response 3", "20 clients at once, one fetch"},
	{1, "PURGE", "/products/", "2 purged", "invalidated by prefix"},
	{1, "GET", "/products/1", "response 4", "fetched again"},
	{1, "GET", "/about", "response 3", "still cached"},
	{1, "GET", "/missing", "response 5", "a 404"},
	{1, "GET", "/missing", "response 6", "which was not stored"},
}

var warmScript = []step{
	{1, "GET", "/about", "response 3", "from the saved file"},
	{1, "GET", "/products/1", "response 4", "from the saved file"},
	{1, "GET", "/missing", "response 7", "fetched"},
}

func (s step) play(server *httptest.Server) error {
	var clients errgroup.Group
	for range s.clients {
		clients.Go(func() error {
			got, err := request(context.Background(), server.Client(), s.method, server.URL+s.path)
			if err == nil && string(got.body) != s.want {
				err = fmt.Errorf("%s %s: got %q, want %q", s.method, s.path, got.body, s.want)
			}
			return err
		})
	}
	return clients.Wait()
}

// serve starts a proxy, plays a script through it, and stops it.
func serve(originServer *httptest.Server, savePath string, script []step) (err error) {
	p, err := startProxy(originServer.URL, originServer.Client(), savePath)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.stop()) }()
	proxyServer := httptest.NewServer(p.handler())
	defer proxyServer.Close()

	for _, s := range script {
		if err := s.play(proxyServer); err != nil {
			return err
		}
		fmt.Printf("%-5s %-20s %-11s %s\n", s.method, s.path, s.want, s.note)
	}

	cached, want := slices.Collect(p.pages.Keys()), []string{"/about", "/products/1"}
	if !slices.Equal(cached, want) {
		return fmt.Errorf("the cache holds %q, want %q", cached, want)
	}
	fmt.Println("in the cache:", strings.Join(cached, " "))
	return nil
}

func run() (err error) {
	originServer := httptest.NewServer(new(origin))
	defer originServer.Close()
	dir, err := os.MkdirTemp("", "httpcache")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	savePath := filepath.Join(dir, "pages")
	if err := serve(originServer, savePath, coldScript); err != nil {
		return err
	}
	fmt.Println("restarting")
	return serve(originServer, savePath, warmScript)
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
