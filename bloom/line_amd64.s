//go:build !purego && !race

#include "go_asm.h"
#include "textflag.h"

DATA one<>(SB)/8, $1
GLOBL one<>(SB), RODATA|NOPTR, $8
DATA low6<>(SB)/8, $63
GLOBL low6<>(SB), RODATA|NOPTR, $8

#define CONSTANTS \
	VPBROADCASTQ one<>(SB), Y6; \
	VPBROADCASTQ low6<>(SB), Y7

// MASKS spreads the two halves of a probe's bits into eight one-bit words, in Y0 and Y1.
#define MASKS(lo, hi) \
	VPMOVZXBQ lo, Y0; \
	VPMOVZXBQ hi, Y1; \
	VPAND     Y7, Y0, Y0; \
	VPAND     Y7, Y1, Y1; \
	VPSLLVQ   Y0, Y6, Y0; \
	VPSLLVQ   Y1, Y6, Y1

// TEST loads the line at AX into Y2 and Y3, and sets the zero flag if it has every bit of the masks.
#define TEST \
	VMOVDQU (AX), Y2; \
	VMOVDQU 32(AX), Y3; \
	VPANDN  Y0, Y2, Y4; \
	VPANDN  Y1, Y3, Y5; \
	VPOR    Y4, Y5, Y4; \
	VPTEST  Y4, Y4

// STORE follows TEST, and adds the masks to the line. It keeps the flags.
#define STORE \
	VPOR    Y0, Y2, Y2; \
	VPOR    Y1, Y3, Y3; \
	VMOVDQU Y2, (AX); \
	VMOVDQU Y3, 32(AX)

// TEST512 is MASKS and TEST in one register, Z16. A rotation ignores all but six
// bits of its count, and registers from Z16 up need no VZEROUPPER.
#define TEST512(bits) \
	VPMOVZXBQ    bits, Z16; \
	VPBROADCASTQ one<>(SB), Z17; \
	VPROLVQ      Z16, Z17, Z16; \
	VPTESTNMQ    (AX), Z16, K1; \
	KORTESTW     K1, K1

// func has(l *line, bits uint64) bool
TEXT ·has(SB), NOSPLIT, $0-17
	MOVQ  l+0(FP), AX
	CMPB  ·useAVX512(SB), $0
	JEQ   narrow
	TEST512(bits+8(FP))
	SETEQ ret+16(FP)
	RET

narrow:
	CMPB  ·useAVX2(SB), $0
	JEQ   plain
	LEAQ  bits+8(FP), SI
	CONSTANTS
	MASKS((SI), 4(SI))
	TEST
	SETEQ ret+16(FP)
	VZEROUPPER
	RET

plain:
	JMP ·hasPlain(SB)

// func hasShared(l *line, bits uint64) bool
TEXT ·hasShared(SB), NOSPLIT, $0-17
	CMPB ·useAVX2(SB), $0
	JEQ  plain
	JMP  ·has(SB)

plain:
	JMP ·hasAtomic(SB)

// func set(l *line, bits uint64) bool
TEXT ·set(SB), NOSPLIT, $0-17
	MOVQ      l+0(FP), AX
	CMPB      ·useAVX512(SB), $0
	JEQ       narrow
	TEST512(bits+8(FP))
	VPORQ     (AX), Z16, Z16
	VMOVDQU64 Z16, (AX)
	SETNE     ret+16(FP)
	RET

narrow:
	CMPB  ·useAVX2(SB), $0
	JEQ   plain
	LEAQ  bits+8(FP), SI
	CONSTANTS
	MASKS((SI), 4(SI))
	TEST
	STORE
	SETNE ret+16(FP)
	VZEROUPPER
	RET

plain:
	JMP ·setPlain(SB)

// func hasEach(probes []probe, found []bool)
TEXT ·hasEach(SB), NOSPLIT, $0-48
	CMPB ·useAVX2(SB), $0
	JEQ  plain
	MOVQ probes_base+0(FP), SI
	MOVQ probes_len+8(FP), CX
	MOVQ found_base+24(FP), DI
	CONSTANTS
	JMP  next

loop:
	MOVQ  probe_line(SI), AX
	MASKS(probe_bits(SI), (probe_bits+4)(SI))
	TEST
	SETEQ (DI)
	ADDQ  $probe__size, SI
	INCQ  DI

next:
	DECQ CX
	JGE  loop
	VZEROUPPER
	RET

plain:
	JMP ·hasEachPlain(SB)

// func setEach(probes []probe, changed []bool)
TEXT ·setEach(SB), NOSPLIT, $0-48
	CMPB ·useAVX2(SB), $0
	JEQ  plain
	MOVQ probes_base+0(FP), SI
	MOVQ probes_len+8(FP), CX
	MOVQ changed_base+24(FP), DI
	CONSTANTS
	JMP  next

loop:
	MOVQ  probe_line(SI), AX
	MASKS(probe_bits(SI), (probe_bits+4)(SI))
	TEST
	STORE
	SETNE (DI)
	ADDQ  $probe__size, SI
	INCQ  DI

next:
	DECQ CX
	JGE  loop
	VZEROUPPER
	RET

plain:
	JMP ·setEachPlain(SB)
