//go:build !purego

#include "textflag.h"
#include "go_asm.h"

#define FILTER AX
#define AT     BX  // the first of the 32 windows in hand
#define HITS   CX  // a bit for each of them
#define TEXT0  R8  // the text, from the offset of each probe
#define TEXT1  R9
#define TEXT2  R10
#define TEXT3  R11

#define LOW0    Y0 // the tables of each probe, in both halves of a register
#define HIGH0   Y1
#define LOW1    Y2
#define HIGH1   Y3
#define LOW2    Y4
#define HIGH2   Y5
#define LOW3    Y6
#define HIGH3   Y7
#define NIBBLE  Y8 // 15 in every byte
#define ZERO    Y9
#define LOWS    Y10
#define HIGHS   Y11
#define BUCKETS Y12 // for each window, those that the probes so far agree on
#define MORE    Y13 // those of the latest probe

DATA nibble<>+0(SB)/1, $15
GLOBL nibble<>(SB), RODATA|NOPTR, $1

// LOAD sets up probe i, given the start of the text in text.
#define LOAD(i, text, low, high) \
	ADDQ           (Filter_offsets+8*i)(FILTER), text    \
	VBROADCASTI128 (Filter_nibbles+32*i)(FILTER), low    \
	VBROADCASTI128 (Filter_nibbles+32*i+16)(FILTER), high

// PROBE puts in out the buckets that one probe gives for each window.
#define PROBE(text, low, high, out) \
	VMOVDQU (text)(AT*1), LOWS   \
	VPSRLW  $4, LOWS, HIGHS      \
	VPAND   NIBBLE, LOWS, LOWS   \
	VPAND   NIBBLE, HIGHS, HIGHS \
	VPSHUFB LOWS, low, LOWS      \
	VPSHUFB HIGHS, high, HIGHS   \
	VPAND   LOWS, HIGHS, out

// func lastWindowAVX2(f *Filter, text *byte, n int) int
TEXT ·lastWindowAVX2(SB), NOSPLIT, $0-32
	MOVQ         f+0(FP), FILTER
	MOVQ         text+8(FP), TEXT0
	MOVQ         n+16(FP), AT
	MOVQ         TEXT0, TEXT1
	MOVQ         TEXT0, TEXT2
	MOVQ         TEXT0, TEXT3
	LOAD(0, TEXT0, LOW0, HIGH0)
	LOAD(1, TEXT1, LOW1, HIGH1)
	LOAD(2, TEXT2, LOW2, HIGH2)
	LOAD(3, TEXT3, LOW3, HIGH3)
	VPBROADCASTB nibble<>(SB), NIBBLE
	VPXOR        ZERO, ZERO, ZERO
	SUBQ         $const_vectorBytes, AT

step:
	PROBE(TEXT0, LOW0, HIGH0, BUCKETS)
	PROBE(TEXT1, LOW1, HIGH1, MORE)
	VPAND     MORE, BUCKETS, BUCKETS
	PROBE(TEXT2, LOW2, HIGH2, MORE)
	VPAND     MORE, BUCKETS, BUCKETS
	PROBE(TEXT3, LOW3, HIGH3, MORE)
	VPAND     MORE, BUCKETS, BUCKETS
	VPCMPEQB  ZERO, BUCKETS, BUCKETS
	VPMOVMSKB BUCKETS, HITS
	XORL      $-1, HITS
	JNZ       found
	SUBQ      $const_vectorBytes, AT
	JGE       step

	// If windows are left, take the first 32. Those that this takes for a second
	// time had no hit.
	CMPQ AT, $-const_vectorBytes
	JEQ  none
	XORL AT, AT
	JMP  step

none:
	MOVQ $-1, ret+24(FP)
	VZEROUPPER
	RET

found:
	BSRL HITS, HITS
	ADDQ HITS, AT
	MOVQ AT, ret+24(FP)
	VZEROUPPER
	RET
