/* nested DEPTH: descend() calls itself that often, and each level sleeps for 40 ms. */
#include <stdlib.h>
#include <unistd.h>

static void leaf(void)
{
	usleep(40000);
}

static void descend(long depth)
{
	if (depth > 1)
		descend(depth - 1);
	leaf();
}

int main(int count, char **words)
{
	descend(count > 1 ? strtol(words[1], NULL, 10) : 1);
	return 0;
}
