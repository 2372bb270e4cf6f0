#include "guesses.h"

#include "ftctl/base/text.h"
#include "ftctl/symbols/elf_symbols.h"

/* Of a word that more functions have, such as "bind", only those of the common layers are taken. */
#define NAMESAKE_LIMIT 90
#define COMMON_LAYERS "vfs_* do_* security_* sock_* inet* __inet* unix_* tcp_* udp_* dev_* tty_*"

#define MOUNT_CALLS "mount fsopen fsconfig fsmount fspick"
#define PATH_CALLS                                                                                 \
	"*mount open* creat *stat statx newfstatat *access* mkdir* mknod* rmdir unlink* link* "    \
	"symlink* rename* readlink* ch[dmor]* lchown fch*at* truncate exec* *etxattr utime*"
#define SOCKET_CALLS "socket* bind listen connect accept* ?etsockopt shutdown"

/* For the calls that some globs name: the functions that take one struct, and some more by name. */
static const struct family {
	const char *calls, *taken, *functions;
} families[] = {
	{ MOUNT_CALLS, "fs_context",
	  "__fs_parse fs_param_is_* fs_lookup_param lookup_bdev blkdev_get_by_path graft_tree "
	  "strndup_user "
	  "memdup_user" },
	{ PATH_CALLS, "nameidata",
	  "getname getname_flags user_path_at* kern_path filename_* __lookup_slow __lookup_hash "
	  "lookup_dcache lookup_one_qstr_excl __filename_parentat __d_lookup* try_to_unlazy* "
	  "inode_permission generic_permission may_open "
	  "may_delete security_inode_permission __check_object_size mnt_want_write" },
	{ "open* creat", NULL,
	  "do_sys_open* do_filp_open build_open_flags vfs_open do_dentry_open" },
	{ "ch[mo]* lchown fch* *truncate utime*", NULL,
	  "notify_change setattr_prepare *_setattr security_inode_need_killpriv" },
	{ SOCKET_CALLS, NULL, "sockfd_lookup_light __fdget move_addr_to_kernel" },
	{ "socket*", NULL,
	  "__sock_create sock_alloc inet_create inet6_create unix_create __request_module" },
	{ "unlinkat", NULL, "*_rmdir" },
	{ "ioctl", NULL, "__fdget" },
};

struct guesser {
	struct callees *callees;
	struct probe_context *context;
	struct arena *arena;
	const traceable_list *traceable;
	string_list names;
};

static bool globs_match(const string_list *globs, const char *name)
{
	return vector_any(glob, globs,
			  (**glob == *name || text_is_glob(*glob)) && text_matches(*glob, name));
}

/* "mkdirat" and "accept4" do the work of "mkdir" and "accept", and "fchownat" that of "chown". */
static const char *call_word(struct arena *arena, const char *call)
{
	const char *word = arena_strndup(arena, call, strcspn(call, "0123456789"));

	if (!text_matches("*stat", word) && !text_matches("*creat", word))
		word = text_before(arena, word, "at") ?: word;
	return text_after(word, "fch") ? word + 1 : word;
}

static bool has_word(const char *name, const char *word)
{
	for (const char *at = name; (at = strstr(at, word)); at++)
		if ((at == name || at[-1] == '_') && strchr("_.", at[strlen(word)]))
			return true;
	return false;
}

static void namesakes_add(struct guesser *guesser, const char *call)
{
	const char *word = call_word(guesser->arena, call);
	const char *own = arena_printf(guesser->arena, "do_%s", call);
	string_list layers = text_split(guesser->arena, COMMON_LAYERS, " "), found = { 0 };

	vector_push(guesser->arena, &guesser->names, own);
	strings_printf(guesser->arena, &guesser->names, "__sys_%s", call);
	strings_printf(guesser->arena, &guesser->names, "ksys_%s", call);
	strings_printf(guesser->arena, &guesser->names, "vfs_%s", word);
	strings_printf(guesser->arena, &guesser->names, "do_%sat", word);
	vector_each(function, guesser->traceable)
		if (has_word(function->name, word) && !text_matches("__*_sys_*", function->name))
			vector_push(guesser->arena, &found, function->name);
	vector_each(name, &found)
		if (found.count <= NAMESAKE_LIMIT || globs_match(&layers, *name))
			vector_push(guesser->arena, &guesser->names, *name);
}

static void family_add(struct guesser *guesser, const struct family *family)
{
	struct type_source *types = context_kernel_types(guesser->context);
	string_list globs = text_split(guesser->arena, family->functions, " ");
	const struct type *taken = NULL;
	function_list takers = { 0 };

	if (family->taken)
		taken = types->type_find(types, TAG_STRUCT, family->taken);
	if (taken)
		types->functions_taking(types, taken, &takers);
	vector_each(function, &takers)
		vector_push(guesser->arena, &guesser->names, function->name);
	vector_each(glob, &globs) {
		size_t fixed = strcspn(*glob, "*");

		vector_each(function, guesser->traceable)
			if (strncmp(function->name, *glob, fixed) == 0 &&
			    (text_matches(*glob, function->name) ||
			     symbol_is_clone_of(function->name, *glob)))
				vector_push(guesser->arena, &guesser->names, function->name);
	}
}

/* Of a name that is not traceable, the kernel would refuse the probe. */
static void function_add(struct guesser *guesser, const char *name, callee_list *functions)
{
	kernel_symbol_list symbols = { 0 };

	if (symbol_is_fragment(name) ||
	    !vector_any(function, guesser->traceable,
			*function->name == *name && text_equal(function->name, name)))
		return;
	error_drop(context_kernel_code(guesser->context, name, &symbols));
	vector_each(symbol, &symbols) {
		struct callee *callee = callee_at(guesser->callees, symbol->address);

		if (callee->result != RESULT_NONE &&
		    !vector_any(known, functions, *known == callee))
			vector_push(guesser->arena, functions, callee);
	}
}

void guesses_add(struct callees *callees, const struct root *root, size_t limit,
		 callee_list *functions)
{
	struct guesser guesser = { callees, callees->context, callees->context->arena };
	size_t end = functions->count + limit;

	if (!root->is_syscall ||
	    error_drop(catalog_traceable(guesser.context->catalog, &guesser.traceable)))
		return;
	namesakes_add(&guesser, root->title);
	for (size_t i = 0; i < ARRAY_COUNT(families); i++) {
		string_list calls = text_split(guesser.arena, families[i].calls, " ");

		if (globs_match(&calls, root->title))
			family_add(&guesser, &families[i]);
	}
	vector_each(name, &guesser.names)
		if (functions->count < end)
			function_add(&guesser, *name, functions);
	functions->count = MIN(functions->count, end);
}
