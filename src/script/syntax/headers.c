#include "headers.h"

#include <libgen.h>
#include <sys/stat.h>

#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "header_text.h"
#include "parser.h"

#define SYSTEM_FOLDERS "arpa asm asm-generic bits generated linux net netinet scsi sys trace uapi"
#define INCLUDE_DEPTH_MAX 32

struct includer {
	struct include_handler handler;
	struct program *program;
	const struct script_request *request;
	struct map seen; /* by path, as each is read once */
	unsigned int depth;
};

/* Those of the compiler's own names by which headers choose a layout. */
static const char predefined[] = "#define __linux__ 1\n"
#ifdef __LP64__
				 "#define __LP64__ 1\n"
#endif
#ifdef __x86_64__
				 "#define __x86_64__ 1\n"
#endif
#ifdef __aarch64__
				 "#define __aarch64__ 1\n"
#endif
	;

static bool is_system_header(struct arena *arena, const char *name)
{
	const char *slash = strchr(name, '/');

	return text_equal(name, "vmlinux.h") ||
	       (slash && word_is_among(arena_strndup(arena, name, slash - name), SYSTEM_FOLDERS));
}

static const char *path_in(struct arena *arena, const char *folder, const char *name)
{
	const char *path = name;
	struct stat status;

	if (*name != '/' && !text_equal(folder, "."))
		path = arena_printf(arena, "%s/%s", folder, name);
	return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? path : NULL;
}

/* `near` is the file whose folder comes first, and then the current one; or NULL. */
static const char *header_find(const struct includer *includer, const char *near, const char *name)
{
	struct arena *arena = includer->program->arena;
	const char *path = NULL;

	if (near || *name == '/')
		path = path_in(arena, dirname(arena_strdup(arena, near ?: "")), name)
			       ?: path_in(arena, ".", name);
	vector_each(folder, &includer->request->include_folders)
		path = path ?: path_in(arena, *folder, name);
	return path;
}

/* What follows a definition, as in "struct point { ... } origin;", is a variable. */
static struct error *definitions_parse(struct parser *parser)
{
	parser_advance(parser);
	while (parser->token.kind != TOKEN_END) {
		definition_parse(parser);
		if (parser->token.kind == TOKEN_NAME && text_after(parser->token.text, "__"))
			parser_fail(parser, parser->token.at,
				    "this attribute may change the layout, and is not understood");
		while (parser->token.kind != TOKEN_END && !parser_accept(parser, ";"))
			parser_advance(parser);
	}
	return parser->error;
}

static struct error *text_read(struct includer *includer, struct lexer *outer, const char *name,
			       const char *text, size_t size)
{
	struct arena *arena = outer->arena;
	struct program *header = arena_copy(arena, includer->program, sizeof(*header));
	struct parser parser = { header };
	struct error *error;
	const char *pragma;

	TRY(source_open(arena, name, text, size, &header->source));
	header->source.text = header_text_thin(arena, header->source.text);
	pragma = strstr(header->source.text, "pragma pack");
	if (pragma)
		return error_hint(
			source_error(&header->source, pragma, "#pragma pack is not obeyed"),
			"write __attribute__((packed)) after each struct");
	lexer_start(&parser.lexer, arena, &header->source);
	parser.lexer.defines = outer->defines;
	parser.lexer.includes = &includer->handler;
	includer->depth++;
	error = definitions_parse(&parser);
	includer->depth--;
	outer->defines = parser.lexer.defines;
	return error;
}

static struct error *header_read(struct includer *includer, struct lexer *outer, const char *path)
{
	auto_free char *real = realpath(path, NULL);
	size_t size;
	char *text;

	if (!map_add(outer->arena, &includer->seen, arena_strdup(outer->arena, real ?: path)))
		return NULL;
	if (includer->depth == INCLUDE_DEPTH_MAX)
		return error_new("headers may include one another %d deep", INCLUDE_DEPTH_MAX);
	TRY(file_read(outer->arena, path, &text, &size));
	return text_read(includer, outer, path, text, size);
}

/* The lexer is just after the word "include". */
static struct error *include_take(struct include_handler *handler, struct lexer *lexer)
{
	struct includer *includer = container_of(handler, struct includer, handler);
	const struct program *program = includer->program;
	const char *open = lexer->at + strspn(lexer->at, " \t"), *name, *path;
	struct error *error;

	if (*open != '"' && *open != '<')
		return NULL;
	name = arena_strndup(program->arena, open + 1, strcspn(open + 1, "\">\n"));
	path = header_find(includer, *open == '"' ? lexer->source->name : NULL, name);
	if (!path || is_system_header(program->arena, name))
		return NULL;
	error = header_read(includer, lexer, path);
	/* With no option that asks for headers, a script may well do without this one. */
	if (!error || includer->request->include_folders.count || includer->request->includes.count)
		return error;
	report_note(includer->request->reporter, "%s; the rest of the header is skipped",
		    error->message);
	error_free(error);
	return NULL;
}

static struct error *first_header_read(struct includer *includer, struct lexer *lexer,
				       const char *name)
{
	struct arena *arena = includer->program->arena;
	const char *path = header_find(includer, "", name);

	if (is_system_header(arena, name) || (!path && path_in(arena, "/usr/include", name)))
		return NULL;
	if (!path)
		return error_hint(error_new("--include: there is no header %s", name),
				  "give its path, or its folder with -I");
	return header_read(includer, lexer, path);
}

static struct error *includes_start(struct include_handler *handler, struct lexer *lexer)
{
	struct includer *includer = container_of(handler, struct includer, handler);
	string_list names;

	lexer->includes = handler;
	TRY(text_read(includer, lexer, "the compiler's names", predefined, strlen(predefined)));
	vector_each(folder, &includer->request->include_folders)
		TRY(error_prefix(file_list(lexer->arena, *folder, &names), "-I"));
	vector_each(name, &includer->request->includes)
		TRY(first_header_read(includer, lexer, *name));
	return NULL;
}

struct include_handler *headers_handler_new(struct program *program,
					    const struct script_request *request)
{
	return &arena_init(program->arena, struct includer, { includes_start, include_take },
			   program, request)
			->handler;
}
