/* Builds the scripts in tools/ into the program. */
#include "ftctl/script/script.h"
#include "tool_stamp.h"

#define EMBED(name)                                                                                \
	__asm__(".pushsection .rodata\ntool_" #name ": .incbin \"" TOOLS_FOLDER "/" #name          \
		".bt\"\n.byte 0\n.popsection");                                                    \
	extern const char tool_##name[] __attribute__((visibility("hidden")));
#define ENTRY(name) { #name, tool_##name },
#define TOOLS(X)                                                                                   \
	X(disksnoop) X(execsnoop) X(irqcount) X(opensnoop) X(runqlat) X(synctiming) X(tcpconnect)

TOOLS(EMBED)

const struct script_tool script_tools[] = { TOOLS(ENTRY){ 0 } };
