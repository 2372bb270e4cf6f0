/* ftctl's own code has no unwind tables here, so nothing can use those of its libraries. */
SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT BEFORE .text;
