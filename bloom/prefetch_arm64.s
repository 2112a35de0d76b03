//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func prefetch(probes []probe)
TEXT ·prefetch(SB), NOSPLIT, $0-24
	MOVD probes_base+0(FP), R0
	MOVD probes_len+8(FP), R1
	B    next

loop:
	MOVD probe_line(R0), R2
	PRFM (R2), PLDL1KEEP
	ADD  $probe__size, R0

next:
	SUBS $1, R1
	BGE  loop
	RET
