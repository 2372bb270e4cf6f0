/*
 * Extra arguments that ftctl adds to its probes, so that a record says how to read it. Their
 * names are in the event's format, so any later reader finds them. Probes outlive the ftctl
 * that made them: add to this scheme, but never change what is here.
 */
#pragma once

#include <stdint.h>

#define ANNOTATION_PREFIX "_ft"

/* The task's name. It is the last string, so that every other string has one after it. */
#define ANNOTATION_COMM ANNOTATION_PREFIX "comm"

/*
 * A numeric read that fails leaves stale bytes and no mark. So a guard reads the same memory as
 * a pointer, and then a string at an address made invalid. If the first read fails, the kernel
 * (6.1, 6.12) leaves the string's descriptor as it prepared it: a length, and the offset that
 * the next string also gets. If it succeeds, the length is 0.
 */
#define ANNOTATION_GUARD ANNOTATION_PREFIX "g_"
#define GUARD_DISPLACEMENT "-2147483647"
/*
 * Before Linux 6.5 every string that fails gets the length 0, but for an element of an array, which
 * in updates of 5.10 keeps its length unless its pointer could not be read. So there the guard is
 * an array of one string, and has tripped if its length is 0.
 */
#define ANNOTATION_ARRAY_GUARD ANNOTATION_PREFIX "a_"
/*
 * Where neither serves, each pointer on the way to the value is fetched too, so that the reader can
 * at least tell a null one. A letter from 'a' on and a '_' come between this and the field's name.
 */
#define ANNOTATION_POINTER ANNOTATION_PREFIX "p"
/* A uprobe's last read gives zeros if it fails, so this guard matters only for a zero value. */
#define ANNOTATION_ZERO_GUARD ANNOTATION_PREFIX "z_"

/*
 * A kprobe or eprobe gives a program's empty string the length 0, as if the read had failed. So it
 * also reads the first byte, under a guard.
 */
#define ANNOTATION_FIRST_BYTE ANNOTATION_PREFIX "e_"

/* A constant, which may differ by site, for what the kernel's types cannot say. */
#define ANNOTATION_MARK ANNOTATION_PREFIX "k_"
/* More bytes of the field just before it, since a kernel array has at most 64 elements. */
#define ANNOTATION_MORE ANNOTATION_PREFIX "m"
/* "_ftl3": the length of the text just before it, which no NUL ends. It may have its own guard. */
#define ANNOTATION_LENGTH ANNOTATION_PREFIX "l"
/* At a function's entry its caller has no frame yet, so a user stack needs this. Elsewhere 0. */
#define ANNOTATION_CALLER ANNOTATION_PREFIX "caller"

/* The probe stands in for an event, so its site is not shown. */
#define ANNOTATION_STAND_IN ANNOTATION_PREFIX "event"
/* "_ftsame_skbaddr": what a companion takes for that field of its event. See assembler.h. */
#define ANNOTATION_SAME ANNOTATION_PREFIX "same_"
/* "_ftn1_0": the first field of the block for the second CPU. See assembler.h. */
#define ANNOTATION_BLOCK ANNOTATION_PREFIX "n"

/* "_fttask_pid": in no format, but in the notes of recordings. See task_fields.h. */
#define ANNOTATION_TASK ANNOTATION_PREFIX "task_"
/* At a switch or a wake-up: the task that is not the running one. */
#define ANNOTATION_OTHER_TASK ANNOTATION_PREFIX "other"

/* "_ftye_ret": in a lasting probe, the letter of that field's notation. See notation.h. */
#define ANNOTATION_NOTATION ANNOTATION_PREFIX "y"
/* "_ftx3": the base or the index of the value before it, which fails if this does. */
#define ANNOTATION_OPERAND ANNOTATION_PREFIX "x"

/* Where the probe fired, and returned to, that has computed an address for this one. */
#define ANNOTATION_SITE ANNOTATION_PREFIX "site"
#define ANNOTATION_RETURN_SITE ANNOTATION_PREFIX "return"

/* "_ftwn3": a step of the walk up from the dentry before it. See probe/path.h. */
#define ANNOTATION_WALK ANNOTATION_PREFIX "w"

enum walk_step {
	WALK_FILESYSTEM = 's', /* the name of the first dentry's */
	WALK_NAMESPACE = 'a',  /* that the first mount is attached to */
	WALK_MOUNT = 'm',      /* starts the steps within that mount */
	WALK_ROOT = 'r',       /* of that mount */
	WALK_DENTRY = 'd', /* the parent of the last one; or first the last mount's mount point */
	WALK_NAME = 'n',   /* of that dentry */
};

/* A value that only a filter needs. */
#define ANNOTATION_HIDDEN ANNOTATION_PREFIX "h"

enum mark_kind {
	MARK_NONE,
	MARK_SIGNED, /* the next four come with the number of bits that count */
	MARK_UNSIGNED,
	MARK_HEX,
	MARK_FLOAT,
	MARK_TEXT, /* comes with the length of its C array, or 0 for an open string */
	MARK_UNAVAILABLE,
};

#define MARK_AMOUNT_MAX 0xffff

static inline uint32_t mark_make(enum mark_kind kind, uint32_t amount)
{
	return (uint32_t)kind << 16 | amount;
}

static inline enum mark_kind mark_kind(uint64_t mark)
{
	return (enum mark_kind)(mark >> 16 & 0xff);
}

static inline uint32_t mark_amount(uint64_t mark)
{
	return mark & MARK_AMOUNT_MAX;
}
