#include "ftctl/event/data_model.h"

#include "ftctl/base/number.h"
#include "ftctl/event/merge.h"

struct error *word_size_parse(const char *header_page, unsigned int *word_size)
{
	const char *commit = strstr(header_page, " commit;");
	uint64_t size = number_after(commit, "size:");
	uint64_t start = number_after(strstr(header_page, " data;"), "offset:");

	if (!commit)
		return NULL;
	if ((size != 4 && size != 8) || start != page_data_offset(size))
		return error_new("header_page gives words of %" PRIu64
				 " bytes and records from byte "
				 "%" PRIu64 " on, and ftctl knows no such pages",
				 size, start);
	*word_size = size;
	return NULL;
}
