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
