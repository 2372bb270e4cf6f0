#include "twins.h"

PROBED void pass(struct ctx *p, struct list *list, struct secret *secret)
{
	sink = (long)p + list->length + (long)secret;
}
