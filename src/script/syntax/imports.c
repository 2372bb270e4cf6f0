/*
 * import "PATH"; takes in a script, a C header, or a folder of those. The path starts from the
 * folder of the file that has it. Each file is read once, and its probes come where it is imported.
 */
#include <libgen.h>
#include <sys/stat.h>

#include "ftctl/base/file.h"
#include "ftctl/base/text.h"
#include "parser.h"

#define IMPORT_LIMIT 256

static struct error *script_import(struct program *program, const char *path)
{
	struct script_source *source = arena_make(program->arena, struct script_source);
	size_t size;
	char *text;

	TRY(file_read(program->arena, path, &text, &size));
	TRY(source_open(program->arena, path, text, size, source));
	source->next = program->source.next;
	program->source.next = source;
	return items_parse(program, source, &program->macros);
}

/* As if there were an #include of its whole path. */
static struct error *header_import(struct lexer *lexer, const char *path)
{
	struct lexer line = *lexer;

	if (!lexer->includes)
		return NULL;
	line.at = arena_printf(lexer->arena, "\"%s\"", path);
	TRY(lexer->includes->take(lexer->includes, &line));
	lexer->defines = line.defines;
	return NULL;
}

/* `name` is where the script asks for it. Of a folder, other files are left out. */
static struct error *path_import(struct parser *parser, const struct token *name, const char *path,
				 bool is_in_folder)
{
	struct program *program = parser->program;
	struct arena *arena = program->arena;
	auto_free char *real = realpath(path, NULL);
	struct stat status;
	string_list names;

	if (!real || stat(real, &status) != 0)
		return source_blame(&program->source, name->at,
				    error_errno("cannot import %s", path));
	if (!map_add(arena, &program->imported, arena_strdup(arena, real)))
		return NULL;
	if (program->imported.count > IMPORT_LIMIT)
		return source_error(&program->source, name->at, "a script may import %d files",
				    IMPORT_LIMIT);
	if (S_ISDIR(status.st_mode) && !is_in_folder) {
		TRY(file_list(arena, path, &names));
		vector_each(entry, &names)
			TRY(path_import(parser, name, arena_printf(arena, "%s/%s", path, *entry),
					true));
		return NULL;
	}
	if (S_ISREG(status.st_mode) && text_before(arena, path, ".bt"))
		return script_import(program, path);
	if (S_ISREG(status.st_mode) && text_before(arena, path, ".h"))
		return header_import(&parser->lexer, real);
	if (text_before(arena, path, ".bpf.c"))
		return source_error(&program->source, name->at,
				    "%s cannot be run: it is a program for eBPF", path);
	if (is_in_folder)
		return NULL;
	return source_error(&program->source, name->at,
			    "import takes a .bt file, a .h file or a folder");
}

/* The script itself has been read too, if it is a file. */
static void script_mark(struct program *program)
{
	auto_free char *real = realpath(program->source.name, NULL);

	if (real)
		map_add(program->arena, &program->imported, arena_strdup(program->arena, real));
}

void import_parse(struct parser *parser)
{
	struct arena *arena = parser->program->arena;
	const char *folder = dirname(arena_strdup(arena, parser->lexer.source->name));
	struct token name = parser->token;
	const char *path = name.text;

	if (name.kind != TOKEN_STRING) {
		parser_expected(parser, "the path of a file, in quotes");
		return;
	}
	script_mark(parser->program);
	if (*path != '/' && !text_equal(folder, "."))
		path = arena_printf(arena, "%s/%s", folder, path);
	/* All of the standard library is always there. */
	if (!text_equal(name.text, "stdlib") && !text_after(name.text, "stdlib/"))
		parser_try(parser, path_import(parser, &name, path, false));
	parser_advance(parser);
	parser_expect(parser, ";");
}
