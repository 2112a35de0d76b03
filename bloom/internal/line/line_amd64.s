//go:build !purego && !race

#include "go_asm.h"
#include "textflag.h"

// A line is two vectors. SHIFT0 and SHIFT1 hold the number of the key's bit in
// each word of them.
#define LINE   AX
#define HALF0  Y2
#define HALF1  Y3
#define SHIFT0 Y0
#define SHIFT1 Y1
#define ONES   Y4

DATA one<>(SB)/8, $1
GLOBL one<>(SB), RODATA|NOPTR, $8

// SPREAD fills SHIFT0, SHIFT1 and ONES.
#define SPREAD(bits) \
	MOVQ         $0x3f3f3f3f3f3f3f3f, BX; \
	ANDQ         bits, BX; \
	VMOVQ        BX, X0; \
	VPSRLQ       $32, X0, X1; \
	VPMOVZXBQ    X0, SHIFT0; \
	VPMOVZXBQ    X1, SHIFT1; \
	VPBROADCASTQ one<>(SB), ONES

// HAS sets the carry flag if LINE has all eight bits.
#define HAS \
	VMOVDQU (LINE), HALF0; \
	VMOVDQU 32(LINE), HALF1; \
	VPSRLVQ SHIFT0, HALF0, Y5; \
	VPSRLVQ SHIFT1, HALF1, Y6; \
	VPAND   Y5, Y6, Y5; \
	VPTEST  ONES, Y5

// func Has(l *Line, bits uint64) bool
TEXT ·Has(SB), NOSPLIT, $0-17
	CMPB  ·useAVX2(SB), $0
	JEQ   plain
	MOVQ  l+0(FP), LINE
	SPREAD(bits+8(FP))
	HAS
	SETCS ret+16(FP)
	VZEROUPPER
	RET

plain:
	JMP ·hasPlain(SB)

// func HasShared(l *Line, bits uint64) bool
TEXT ·HasShared(SB), NOSPLIT, $0-17
	CMPB ·useAVX2(SB), $0
	JEQ  plain
	JMP  ·Has(SB)

plain:
	JMP ·hasSharedPlain(SB)

// func Set(l *Line, bits uint64) bool
TEXT ·Set(SB), NOSPLIT, $0-17
	CMPB    ·useAVX2(SB), $0
	JEQ     plain
	MOVQ    l+0(FP), LINE
	SPREAD(bits+8(FP))
	HAS
	SETCC   ret+16(FP)
	VPSLLVQ SHIFT0, ONES, Y5
	VPSLLVQ SHIFT1, ONES, Y6
	VPOR    Y5, HALF0, HALF0
	VPOR    Y6, HALF1, HALF1
	VMOVDQU HALF0, (LINE)
	VMOVDQU HALF1, 32(LINE)
	VZEROUPPER
	RET

plain:
	JMP ·setPlain(SB)

#define FIRST  SI
#define COLUMN CX
#define H1     DX
#define FOUND  DI

// func Candidates(columns []Column, h1, h2 uint64) uint64
TEXT ·Candidates(SB), NOSPLIT, $0-48
	CMPB   ·useAVX2(SB), $0
	JEQ    plain
	MOVQ   columns_base+0(FP), FIRST
	MOVQ   columns_len+8(FP), COLUMN
	IMULQ  $Column__size, COLUMN
	ADDQ   FIRST, COLUMN
	MOVQ   h1+24(FP), H1
	SPREAD(h2+32(FP))
	XORL   FOUND, FOUND
	JMP    next

	PCALIGN $64

loop: // from the last column, whose bit is shifted furthest
	SUBQ  $Column__size, COLUMN
	MULXQ Column_Rows(COLUMN), BX, LINE // times H1; the high half is the row
	IMULQ Column_RowBytes(COLUMN), LINE
	ADDQ  Column_Words(COLUMN), LINE
	HAS
	ADCQ  FOUND, FOUND

next:
	CMPQ COLUMN, FIRST
	JNE  loop
	MOVQ FOUND, ret+40(FP)
	VZEROUPPER
	RET

plain:
	JMP ·candidatesPlain(SB)
