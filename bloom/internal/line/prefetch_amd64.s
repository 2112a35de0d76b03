//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func Prefetch(probes []Probe)
TEXT ·Prefetch(SB), NOSPLIT, $0-24
	MOVQ probes_base+0(FP), SI
	MOVQ probes_len+8(FP), CX
	JMP  next

loop:
	MOVQ       Probe_Line(SI), AX
	PREFETCHT0 (AX)
	ADDQ       $Probe__size, SI

next:
	DECQ CX
	JGE  loop
	RET
