/* Completes what follows a probe's target: fields, members, types and the filter. */
#include "complete.h"
#include "ftctl/base/text.h"
#include "ftctl/event/task_fields.h"
#include "ftctl/probe/lookup.h"
#include "ftctl/probe/probe.h"

struct scope {
	struct completion *completion;
	struct probe_context *context;
	struct target *target;
	field_spec_list fields; /* that the probe names */
};

/* The filter is left out, as it may be half written. */
static bool spec_parse(struct arena *arena, const char *probe, struct probe_spec *spec)
{
	const char *filter = strstr(probe, " if ") ?: strchr(probe, '\0');

	return !error_drop(
		probe_spec_parse(arena, arena_strndup(arena, probe, filter - probe), spec));
}

static bool scope_open(struct completion *completion, const char *probe, struct scope *scope)
{
	struct arena *arena = completion->arena;
	struct probe_spec spec;
	target_list targets;

	*scope = (struct scope){ completion, &completion->session->context };
	if (!spec_parse(arena, probe, &spec) ||
	    error_drop(targets_resolve(scope->context, &spec, &targets)) || !targets.count)
		return false;
	scope->target = targets.items;
	scope->target->wants_types = true;
	error_drop(probe_spec_fields(arena, &spec, &scope->fields));
	return scope->target->sites.count;
}

/* NULL if it is not known. An expression may start from a field that the probe has named. */
static const struct type *type_find(const struct scope *scope, const char *start, const char *end)
{
	const struct site *site = scope->target->sites.items;
	const struct expr *root;
	struct place place;
	struct expr expr;

	if (error_drop(expr_parse(scope->completion->arena, start, 0, end - start, &expr)))
		return NULL;
	root = &expr;
	vector_each(field, &scope->fields)
		if (field->name && text_equal(field->name, expr.root))
			root = &field->expr;
	if (error_drop(site_evaluate(scope->context, scope->target, site, root, &place)) ||
	    (root != &expr && error_drop(place_walk(scope->context, site->file, &expr, 0, &place))))
		return NULL;
	return place.type;
}

/* Where the C path starts that ends at `end`. */
static const char *path_start(const char *start, const char *end)
{
	for (int depth = 0; end > start; end--) {
		char c = end[-1];

		if (!depth && c == '>' && end - 1 > start && end[-2] == '-')
			end--;
		else if (c == ')' || c == ']')
			depth++;
		else if (depth)
			depth -= c == '(' || c == '[';
		else if (c != '.' && c != '$' && identifier_start(end - 1, end) == end)
			break;
	}
	return end;
}

/* What has members is first completed to its name, which is a field too, and then to its "->". */
static void value_offer(struct completion *completion, const char *at, const char *name,
			const struct type *type)
{
	const char *description = type ? type_spelling(completion->arena, type) : NULL;
	bool is_pointer = type && type->kind == TYPE_POINTER;

	if (!type || !type_is_aggregate(is_pointer ? type->target : type))
		offer(completion, at, name, description);
	else if (is_pointer && strlen(at) < strlen(name))
		offer_open(completion, at, name, description);
	else
		offer_open(completion, at,
			   arena_printf(completion->arena, "%s%s", name, is_pointer ? "->" : "."),
			   description);
}

static void members_offer(const struct scope *scope, const char *at, const struct type *type)
{
	struct arena *arena = scope->completion->arena;
	struct member member;
	string_list names;

	if (type && type->kind == TYPE_POINTER)
		type = type->target;
	if (!type || !type_is_aggregate(type))
		return;
	names = type_member_names(arena, type);
	vector_each(name, &names)
		if (!error_drop(type_member_find(arena, type, *name, &member)))
			value_offer(scope->completion, at, *name, member.type);
}

static void roots_offer(const struct scope *scope, const char *at)
{
	struct arena *arena = scope->completion->arena;
	struct target *target = scope->target;
	string_list names = target_field_names(scope->context, target);

	vector_each(variable, &target->sites.items->variables)
		if (!variable->place.unavailable)
			vector_push(arena, &names, variable->name);
	vector_each(field, &scope->fields)
		if (field->name)
			vector_push(arena, &names, field->name);
	vector_each(name, &names)
		if (text_after(*name, at) || text_after(at, *name))
			value_offer(scope->completion, at, *name,
				    type_find(scope, *name, strchr(*name, '\0')));
}

static const char *signs_start(const char *start, const char *end, const char *signs)
{
	while (end > start && strchr(signs, end[-1]))
		end--;
	return end;
}

/* Where the operator before `end` starts, with its blanks; NULL if it is no comparison. */
static const char *comparison_start(const char *start, const char *end)
{
	const char *signs = signs_start(start, signs_start(start, end, BLANKS), "=!<>~&");

	if (signs == end || text_after(signs, "&&") ||
	    !(strchr("=<>~&", *signs) || text_after(signs, "!=")))
		return NULL;
	return signs_start(start, signs, BLANKS);
}

/* Where the "->" or "." starts that ends at `end`; or NULL. */
static const char *member_operator_start(const char *start, const char *end)
{
	if (end - start >= 2 && text_after(end - 2, "->"))
		return end - 2;
	return end > start && end[-1] == '.' ? end - 1 : NULL;
}

/* The names that a tracepoint's print format has for the values of a field. */
static void format_names_offer(const struct scope *scope, const char *at, const char *operand)
{
	const struct event_field *field = NULL;

	if (scope->target->type)
		field = event_field_find(scope->target->type, operand);
	if (!field || !field->notation.names)
		return;
	vector_each(entry, &field->notation.names->all)
		if (text_is_identifier(entry->name))
			offer(scope->completion, at, entry->name, NULL);
	vector_each(entry, &field->notation.names->unvalued)
		if (text_is_identifier(entry->name))
			offer(scope->completion, at, entry->name, NULL);
}

static void expression_offer(struct completion *completion, const char *at, const char *probe,
			     const char *builtins, bool is_filter)
{
	const char *end = strchr(at, '\0'), *left;
	const char *name = identifier_start(at, end - (end > at && end[-1] == '-'));
	const char *link = member_operator_start(at, name);
	const struct type *type;
	struct scope scope;

	if (name > at && name[-1] == ':') {
		offer_each(completion, name, TYPE_NAMES);
		return;
	}
	if (!scope_open(completion, probe, &scope))
		return;
	if (link) {
		members_offer(&scope, name, type_find(&scope, path_start(at, link), link));
	} else if (is_filter && (left = comparison_start(at, name))) {
		type = type_find(&scope, path_start(at, left), left);
		if (type)
			vector_each(enumerator, &type->enumerators)
				offer(completion, name, enumerator->name, NULL);
		format_names_offer(&scope, name,
				   arena_strndup(completion->arena, path_start(at, left),
						 left - path_start(at, left)));
	} else {
		roots_offer(&scope, name);
		offer_each(completion, name, builtins);
	}
}

void offer_fields(struct completion *completion, const char *at, const char *probe)
{
	expression_offer(completion, at, probe, "", false);
}

void offer_probe_rest(struct completion *completion, const char *at, const char *probe)
{
	bool is_filter = strstr(probe, " if ") != NULL;
	const char *blank = strrchr(at, ' ');

	expression_offer(completion, at, probe,
			 is_filter ? "comm cpu tid " TASK_FIELD_LABELS : "comm " TASK_FIELD_LABELS,
			 is_filter);
	if (!is_filter && blank && blank[1])
		offer_open(completion, blank + 1, "if ", "a filter");
}

void offer_probe(struct completion *completion, const char *at)
{
	struct probe_spec spec;

	if (spec_parse(completion->arena, at, &spec) && spec.fields_start < strlen(at))
		offer_probe_rest(completion, at, at);
	else if (spec_parse(completion->arena, arena_printf(completion->arena, "%s*", at), &spec) &&
		 spec.head)
		offer_kernel_functions(completion, text_last_part(at, ' '));
	else
		offer_targets(completion, at);
}
