/* Compares the static build's UTF-8 decoder with the C library's. It is linked with --wrap. */
#include <locale.h>
#include <stdio.h>
#include <wchar.h>

size_t library_decode(wchar_t *code, const char *text, size_t length,
		      mbstate_t *state) __asm__("__real_mbrtowc");

/* The library goes beyond Unicode's last character, and ftctl refuses what lies there. */
static int decodes_alike(const char *text, size_t length)
{
	wchar_t ours = 0, theirs = 0;
	size_t size = mbrtowc(&ours, text, length, &(mbstate_t){ 0 });
	size_t wanted = library_decode(&theirs, text, length, &(mbstate_t){ 0 });

	if (wanted > length || theirs > 0x10ffff)
		return size > length;
	return size == wanted && ours == theirs;
}

int main(void)
{
	static const unsigned char edges[] = { 0, 0x7f, 0x80, 0xbf, 0xc0, 0xff };
	const size_t count = sizeof(edges);

	if (!setlocale(LC_CTYPE, "C.UTF-8"))
		return 2;
	for (size_t i = 0; i < 0x10000 * count * count; i++) {
		const unsigned char bytes[] = { i & 0xff, i >> 8 & 0xff, edges[(i >> 16) % count],
						edges[(i >> 16) / count] };

		for (size_t length = 0; length <= sizeof(bytes); length++) {
			if (decodes_alike((const char *)bytes, length))
				continue;
			printf("%zu bytes of %02x %02x %02x %02x differ\n", length, bytes[0],
			       bytes[1], bytes[2], bytes[3]);
			return 1;
		}
	}
	return 0;
}
