//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// SUM adds the eight counts in Z0 and leaves the total in AX.
#define SUM \
	VEXTRACTI64X4 $1, Z0, Y1 \
	VPADDQ        Y1, Y0, Y0 \
	VEXTRACTI128  $1, Y0, X1 \
	VPADDQ        X1, X0, X0 \
	VPSRLDQ       $8, X0, X1 \
	VPADDQ        X1, X0, X0 \
	VMOVQ         X0, AX     \
	VZEROUPPER

// func combineAVX512(dst, src *[blockWords]uint64, left, right, shared int) int
TEXT ·combineAVX512(SB), NOSPLIT, $0-48
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         left+16(FP), AX
	VPBROADCASTQ AX, Z4
	MOVQ         right+24(FP), AX
	VPBROADCASTQ AX, Z5
	MOVQ         shared+32(FP), AX
	VPBROADCASTQ AX, Z6
	VPXORQ       Z0, Z0, Z0
	XORQ         CX, CX

loop:
	// The table 0xCA picks each bit as last operand ? middle : first.
	VMOVDQU64  (DI)(CX*1), Z1
	VMOVDQU64  (SI)(CX*1), Z2
	VPANDQ     Z2, Z5, Z3        // where dst is 0: src & right
	VPTERNLOGQ $0xCA, Z4, Z6, Z2 // where dst is 1: src ? shared : left
	VPTERNLOGQ $0xCA, Z3, Z2, Z1
	VMOVDQU64  Z1, (DI)(CX*1)
	VPOPCNTQ   Z1, Z1
	VPADDQ     Z1, Z0, Z0
	ADDQ       $64, CX
	CMPQ       CX, $const_blockBytes
	JB         loop

	SUM
	MOVQ AX, ret+40(FP)
	RET

// func andCountAVX512(a, b *[blockWords]uint64) int
TEXT ·andCountAVX512(SB), NOSPLIT, $0-24
	MOVQ   a+0(FP), DI
	MOVQ   b+8(FP), SI
	VPXORQ Z0, Z0, Z0
	XORQ   CX, CX

loop:
	VMOVDQU64 (DI)(CX*1), Z1
	VPANDQ    (SI)(CX*1), Z1, Z1
	VPOPCNTQ  Z1, Z1
	VPADDQ    Z1, Z0, Z0
	ADDQ      $64, CX
	CMPQ      CX, $const_blockBytes
	JB        loop

	SUM
	MOVQ AX, ret+16(FP)
	RET

// LEFT sets one low bit of AX for each offset from index CX to the end, and
// copies the low 32 to K1.
#define LEFT \
	MOVQ  DX, BX     \
	SUBQ  CX, BX     \
	BZHIQ BX, R8, AX \
	KMOVD AX, K1

// func insertAVX512(s *uint16, n int, off uint16) (isNew bool)
TEXT ·insertAVX512(SB), NOSPLIT, $0-25
	MOVQ         s+0(FP), DI
	MOVQ         n+8(FP), DX
	MOVWLZX      off+16(FP), SI
	VPBROADCASTW SI, Z0
	MOVQ         $-1, R8
	XORQ         CX, CX

search:
	LEFT
	VPCMPEQW (DI)(CX*2), Z0, K1, K2
	KORTESTD K2, K2
	JNZ      found
	ADDQ     $const_lineOffsets, CX
	CMPQ     CX, DX
	JB       search

	// From the top down, s[i+1] = min(s[i+1], max(s[i], off)). Offsets below
	// off stay, those above it move up, and off lands between them.
shift:
	SUBQ      $const_lineOffsets, CX
	LEFT
	SHRQ      $1, AX
	KMOVD     AX, K2 // s[n] is left out of the min
	VPMAXUW.Z (DI)(CX*2), Z0, K1, Z1
	VPMINUW   2(DI)(CX*2), Z1, K2, Z1
	VMOVDQU16 Z1, K1, 2(DI)(CX*2)
	TESTQ     CX, CX
	JNZ       shift

	MOVWLZX (DI), AX
	CMPL    SI, AX
	CMOVLCS SI, AX
	MOVW    AX, (DI)
	VZEROUPPER
	MOVB    $1, isNew+24(FP)
	RET

found:
	VZEROUPPER
	MOVB $0, isNew+24(FP)
	RET

// MATCH marks in X1 which of the eight offsets from index i equal X0. It looks
// no further on than index DX, so the last eight may be compared again.
#define MATCH(i) \
	MOVL    $i, AX         \
	CMPL    AX, DX         \
	CMOVLGT DX, AX         \
	MOVOU   (DI)(AX*2), X2 \
	PCMPEQW X0, X2         \
	POR     X2, X1

// func hasSSE2(s *uint16, n int, off uint16) bool
TEXT ·hasSSE2(SB), NOSPLIT, $0-25
	MOVQ     s+0(FP), DI
	MOVQ     n+8(FP), DX
	SUBL     $8, DX
	MOVWLZX  off+16(FP), AX
	MOVQ     AX, X0
	PSHUFLW  $0, X0, X0
	PSHUFD   $0, X0, X0
	MOVOU    (DI), X1
	MOVOU    (DI)(DX*2), X2
	PCMPEQW  X0, X1
	PCMPEQW  X0, X2
	POR      X2, X1
	MATCH(8)
	MATCH(16)
	PMOVMSKB X1, AX
	TESTL    AX, AX
	SETNE    ret+24(FP)
	RET
