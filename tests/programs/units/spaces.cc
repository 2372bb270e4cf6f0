// Classes of one name in several scopes. Built twice, it gives dwz something to share.
#define PROBED __attribute__((noinline, used))

volatile long sink;

struct Node {
	long id;
};

struct Owned {
	long value;
	~Owned()
	{
		sink = value;
	}
};

namespace net
{
struct Node {
	long port, id;
	struct Link {
		long from, to, id;
	} * link;
};

PROBED void visit(void *opaque, Node *node)
{
	sink = ((Node *)opaque)->id + node->link->id;
}
} // namespace net

namespace disk
{
struct Link {
	long id;
} link;
} // namespace disk

// The result and the class both travel by pointer, so n is in the third register.
PROBED Owned renew(Owned old, long n, Node *node)
{
	return Owned{ old.value + n + node->id };
}

int main(int count, char **)
{
	net::Node::Link link = { 1, 2, 3 };
	net::Node node = { 4, 5, &link };
	Node plain = { VARIANT };

	net::visit(&node, &node);
	return renew(Owned{ count }, 7, &plain).value + disk::link.id;
}
