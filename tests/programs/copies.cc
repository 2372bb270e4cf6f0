// The compiler inlines, splits and clones these. Each comment says how often one is called.
volatile int sink, one = 1;

namespace shop
{
struct Till {
	int total;
	void add(int n)
	{
		sink = total += n;
	} // 2
};

int price(int n)
{
	return sink += n;
} // 2
int price(long n)
{
	return sink -= n;
} // 1
static void tidy(int n)
{
	sink ^= n;
} // 3

template <typename T> void weigh(T n)
{
	sink |= n;
} // 1 for int, and 1 for char
} // namespace shop

static void tidy(int n)
{
	sink &= n;
} // 1

int (*volatile pointer)(int) = shop::price;
void (*volatile other)(int) = shop::tidy;

int main()
{
	shop::Till till = { one };

	till.add(1);
	till.add(2);
	shop::price(3);
	pointer(4);
	shop::price(5L);
	shop::tidy(6);
	shop::tidy(7);
	other(8);
	tidy(9);
	shop::weigh(10);
	shop::weigh('a');
}
