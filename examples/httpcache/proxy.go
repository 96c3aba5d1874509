package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"time"

	"github.com/fpbtree/fpbtree/index/cache"
)

const (
	pageTTL      = time.Minute
	maxPageBytes = 1 << 20
)

// A page is a response of the origin.
type page struct {
	status      int
	contentType string
	body        []byte
}

// A proxy answers GET from a cache of the origin's pages, keyed by path and
// query. PURGE invalidates every page that begins with the request's path.
//
// It forwards no headers, so it suits only pages that are the same for everyone.
type proxy struct {
	origin   string
	client   *http.Client
	pages    *cache.Cache[string, page]
	savePath string
}

// startProxy begins with the pages that an earlier proxy saved at savePath, if any.
func startProxy(origin string, client *http.Client, savePath string) (*proxy, error) {
	pages, err := cache.New(cache.Config[string, page]{
		MaxCost:   16 << 20,
		EntryCost: func(uri string, p page) int64 { return int64(len(uri) + len(p.body)) },
	})
	if err != nil {
		return nil, err
	}
	// A cache can do without its file, so no error here is fatal.
	if err := pages.Load(savePath); err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Printf("some pages start cold: %v", err)
	}
	return &proxy{origin, client, pages, savePath}, nil
}

// stop saves the pages for the next proxy.
func (p *proxy) stop() error { return errors.Join(p.pages.Save(p.savePath), p.pages.Close()) }

func (p *proxy) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", p.get)
	mux.HandleFunc("PURGE /", p.purge)
	return mux
}

func (p *proxy) get(w http.ResponseWriter, r *http.Request) {
	// Requests that miss together share one fetch.
	page, err := p.pages.GetOrLoad(r.Context(), r.URL.RequestURI(), p.fetch)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Type", page.contentType)
	w.WriteHeader(page.status)
	_, _ = w.Write(page.body) // fails only if the client has gone
}

func (p *proxy) purge(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/plain")
	fmt.Fprintf(w, "%d purged", p.pages.Prefix(r.URL.EscapedPath()).Clear())
}

func (p *proxy) fetch(ctx context.Context, uri string) (page, time.Duration, error) {
	fetched, err := request(ctx, p.client, http.MethodGet, p.origin+uri)
	if fetched.status != http.StatusOK {
		return fetched, -1, err // passed on, but not stored
	}
	return fetched, pageTTL, err
}

func request(ctx context.Context, client *http.Client, method, url string) (page, error) {
	req, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return page{}, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return page{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(http.MaxBytesReader(nil, resp.Body, maxPageBytes))
	return page{resp.StatusCode, resp.Header.Get("Content-Type"), body}, err
}
