//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func Prefetch(probes []Probe)
TEXT ·Prefetch(SB), NOSPLIT, $0-24
	MOVD probes_base+0(FP), R0
	MOVD probes_len+8(FP), R1
	B    next

loop:
	MOVD Probe_Line(R0), R2
	PRFM (R2), PLDL1KEEP
	ADD  $Probe__size, R0

next:
	SUBS $1, R1
	BGE  loop
	RET
