package cache_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/fpbtree/fpbtree/index/cache"
)

func Example() {
	c, err := cache.New(cache.Config[string, int]{MaxCost: 1000})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = c.Close() }()

	c.Set("tenant/7/users", 12)
	c.Set("tenant/8/users", 3)
	c.SetWithTTL("tenant/7/orders", 40, time.Hour)
	fmt.Println(c.Get("tenant/7/users"))

	fmt.Println(c.Prefix("tenant/7/").Clear(), "invalidated")
	for key, n := range c.All() {
		fmt.Println(key, n)
	}
	// Output:
	// 12 true
	// 2 invalidated
	// tenant/8/users 3
}

func ExampleCache_GetOrLoad() {
	c, err := cache.New(cache.Config[string, string]{
		MaxCost: 1 << 20,
		Cost:    func(page string) int64 { return int64(len(page)) },
	})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = c.Close() }()

	render := func(_ context.Context, name string) (string, time.Duration, error) {
		fmt.Println("rendering", name)
		return strings.ToUpper(name), time.Minute, nil
	}
	for range 2 {
		fmt.Println(c.GetOrLoad(context.Background(), "home", render))
	}
	// Output:
	// rendering home
	// HOME <nil>
	// HOME <nil>
}

func ExampleCache_Leading() {
	type key struct {
		User  int
		Query string
	}
	c, err := cache.New(cache.Config[key, int]{MaxCost: 1000})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = c.Close() }()

	for i, k := range []key{{1, "cart"}, {1, "orders"}, {1, "profile"}, {2, "cart"}} {
		c.Set(k, i)
	}
	user := c.Leading(key{User: 1}, 1)
	for k := range user.Above(key{1, "cart"}).Keys() { // the page after "cart"
		fmt.Println(k.Query)
	}
	fmt.Println(user.Clear(), "invalidated,", c.Len(), "left")
	// Output:
	// orders
	// profile
	// 3 invalidated, 1 left
}

func ExampleDisk() {
	c, err := cache.New(cache.Config[int, string]{
		MaxCost: 10, // entries in memory
		Disk:    cache.Disk{MaxBytes: 64 << 20},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = c.Close() }()

	for k := range 1000 {
		c.Set(k, fmt.Sprint("value ", k))
	}
	fmt.Println(c.Len())
	fmt.Println(c.Get(500))
	// Output:
	// 1000
	// value 500 true
}

func ExampleConfig_onRemove() {
	c, err := cache.New(cache.Config[string, int]{
		MaxCost:  1000,
		OnRemove: func(key string, n int, why cache.Reason) { fmt.Println(key, n, why) },
	})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = c.Close() }()

	c.Set("users", 1)
	c.Set("users", 2)
	c.Delete("users")
	c.Wait()
	// Output:
	// users 1 Replaced
	// users 2 Deleted
}
