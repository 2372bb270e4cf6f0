// `names::add` is called with n = 7 and label = "total". The rest has generics, methods and strings.
struct Stack<T> {
    items: Vec<T>,
}

trait Pile {
    fn height(&self) -> usize;
}

impl<T> Stack<T> {
    #[inline(never)]
    fn put(&mut self, item: T) {
        self.items.push(item)
    }
}

impl<T> Pile for Stack<T> {
    #[inline(never)]
    fn height(&self) -> usize {
        self.items.len()
    }
}

struct Table<'a> {
    name: &'a str,
    owner: String,
}

#[inline(never)]
fn add(n: u32, label: &str) -> usize {
    n as usize + label.len()
}

#[inline(never)]
fn width<T>(_item: &T) -> usize {
    std::mem::size_of::<T>()
}

#[inline(always)]
fn twice(n: usize) -> usize {
    unsafe { std::ptr::read_volatile(&n) * 2 }
}

#[inline(never)]
fn open(table: &Table, title: &String) -> usize {
    table.name.len() + table.owner.len() + title.len()
}

fn main() {
    let mut bytes = Stack { items: vec![1u8] };
    let mut words = Stack { items: vec![1u64] };
    let mut owner = String::from("rootless");

    println!("{}", add(6 + std::env::args().count() as u32, "total"));
    bytes.put(2);
    words.put(2);
    words.put(3);
    owner.truncate(4);
    let table = Table { name: &"orders!"[..6], owner };
    let sum = bytes.height() + words.height() + width(&1u8) + width(&1u32);
    println!("{}", twice(twice(sum)) + open(&table, &String::from("h\u{e9}")));
}
