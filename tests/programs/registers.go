// Parameters that Go spreads over registers, and those that it leaves on the stack.
package main

type Array struct {
	x [3]int
	y int
}

type Padded struct {
	a int8
	b int64
	c int16
	f float64
	d int32
}

//go:noinline
func array(n int, f Array, m int) { println(n, f.x[1], f.y, m) }

//go:noinline
func padded(n int8, p Padded, m int) { println(n, p.a, p.b, p.c, p.f, p.d, m) }

//go:noinline
func many(a, b, c, d, e, f, g, h int, s string, i, j int) { println(a, b, c, d, e, f, g, h, s, i, j) }

func main() {
	array(1, Array{[3]int{2, 3, 4}, 5}, 6)
	padded(1, Padded{2, 3, 4, 5, 6}, 9)
	many(1, 2, 3, 4, 5, 6, 7, 8, "abc", 9, 10)
}
