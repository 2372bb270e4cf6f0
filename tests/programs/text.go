// `query` is called with q = "select" and d.name = "orders". `show` gets the harder strings.
package main

import "strings"

type DB struct {
	id   int
	name string
}

type Label string

//go:noinline
func query(d *DB, q string) int { return len(q) + len(d.name) }

//go:noinline
func show(d *DB, s Label) int {
	if d == nil {
		return len(s)
	}
	return len(s) + d.id
}

// The stack grows several times during its 101 calls.
//
//go:noinline
func deep(n int) int {
	var room [100]int
	if n > 0 {
		room[n%100] = deep(n - 1)
	}
	return room[1] + n
}

func main() {
	println(query(&DB{1, "orders"}, "select 1"[:6]))
	show(&DB{2, ""}, "")
	show(nil, "ab\x00cd")
	show(&DB{3, "abc"[:2]}, Label("abc"[:2]))
	show(&DB{4, "12345678"}, Label(strings.Repeat("x", 600)))
	deep(100)
}
