// Go passes arguments in other registers than C does, and has punctuation in its names.
package main

import (
	"os"
	"strconv"
)

type Counter struct{ total int }

//go:noinline
func (c *Counter) Add(amount int, times int) int {
	c.total += amount * times
	return c.total
}

func main() {
	amount, _ := strconv.Atoi(os.Args[1])
	counter := &Counter{total: 100}
	counter.Add(amount, 2)
}
