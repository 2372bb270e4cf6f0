/* The smallest program with a USDT probe: app [NUMBER] [NUMBER] */
#include <stdlib.h>
#include <sys/sdt.h>

int main(int count, char **words)
{
	long big = count > 1 ? strtol(words[1], NULL, 0) : 1234567890123;
	int small = count > 2 ? (int)strtol(words[2], NULL, 0) : -42;

	DTRACE_PROBE2(test_app, test_probe, big + 0 * count, small);
	return 0;
}
