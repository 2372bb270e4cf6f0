#include "ftctl/base/errno_names.h"

#include "ftctl/base/number.h"
#include "ftctl/base/suggest.h"
#include "ftctl/base/text.h"

#define LAST_NAMED 531

/* What the C library does not name: the kernel's own codes, and then second names. */
static const struct {
	int code;
	const char *name;
} others[] = {
	{ 512, "ERESTARTSYS" },
	{ 513, "ERESTARTNOINTR" },
	{ 514, "ERESTARTNOHAND" },
	{ 515, "ENOIOCTLCMD" },
	{ 516, "ERESTART_RESTARTBLOCK" },
	{ 517, "EPROBE_DEFER" },
	{ 518, "EOPENSTALE" },
	{ 519, "ENOPARAM" },
	{ 521, "EBADHANDLE" },
	{ 522, "ENOTSYNC" },
	{ 523, "EBADCOOKIE" },
	{ 524, "ENOTSUPP" },
	{ 525, "ETOOSMALL" },
	{ 526, "ESERVERFAULT" },
	{ 527, "EBADTYPE" },
	{ 528, "EJUKEBOX" },
	{ 529, "EIOCBQUEUED" },
	{ 530, "ERECALLCONFLICT" },
	{ LAST_NAMED, "ENOGRACE" },
	{ EAGAIN, "EWOULDBLOCK" },
	{ EDEADLK, "EDEADLOCK" },
	{ EOPNOTSUPP, "ENOTSUP" },
};

const char *errno_name(int64_t code)
{
	const char *name;

	if (code <= 0 || code > LAST_NAMED)
		return NULL;
	name = strerrorname_np((int)code);
	for (size_t i = 0; !name && i < ARRAY_COUNT(others); i++)
		if (others[i].code == code)
			name = others[i].name;
	return name;
}

int errno_find(const char *name)
{
	if (*name != 'E')
		return 0;
	for (size_t i = 0; i < ARRAY_COUNT(others); i++)
		if (text_equal(name, others[i].name))
			return others[i].code;
	for (int code = 1; code <= LAST_NAMED; code++)
		if (text_equal(name, strerrorname_np(code) ?: ""))
			return code;
	return 0;
}

struct error *errno_parse(const char *name, int *code)
{
	struct suggestions suggestions = { .wanted = name };

	*code = errno_find(name);
	if (*code)
		return NULL;
	for (int known = 1; known <= LAST_NAMED; known++)
		if (errno_name(known))
			suggest_offer(&suggestions, errno_name(known));
	return suggest_hint(error_new("there is no error code %s", name), &suggestions);
}

int errno_of_result(uint64_t result, unsigned int bits)
{
	int64_t number = (int64_t)number_extend(result, bits, true);

	return number < 0 && number >= -ERRNO_MAX ? (int)-number : 0;
}
