//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func prefetch(probes []probe)
TEXT ·prefetch(SB), NOSPLIT, $0-24
	MOVQ probes_base+0(FP), SI
	MOVQ probes_len+8(FP), CX
	JMP  next

loop:
	MOVQ       probe_line(SI), AX
	PREFETCHT0 (AX)
	ADDQ       $probe__size, SI

next:
	DECQ CX
	JGE  loop
	RET
