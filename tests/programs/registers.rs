// Parameters in Rust's own convention. The body starts with a loop, yet it is entered once.
#![allow(dead_code, unused_variables)]

#[derive(Clone, Copy)]
struct Big { a: u64, b: u64, c: u64 }
struct Small { a: u8, b: u16, c: u8 }

fn many(flag: bool, big: Big, small: Small, real: f64, text: &str, sixth: u8, late: Big, mut n: u32) -> u64 {
    loop {
        n -= 1;
        if n == 0 {
            break big.b + late.c;
        }
    }
}

fn main() {
    let big = Big { a: 1, b: 2, c: 3 };
    many(true, big, Small { a: 4, b: 5, c: 6 }, 0.5, "four", 6, big, 4);
}
