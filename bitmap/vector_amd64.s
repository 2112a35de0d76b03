//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// The number of bits set in each of the 16 nibbles.
DATA nibbleCounts<>+0(SB)/8, $0x0302020102010100
DATA nibbleCounts<>+8(SB)/8, $0x0403030203020201
GLOBL nibbleCounts<>(SB), RODATA|NOPTR, $16

// START clears the index CX and the four counts in Y0, and loads what COUNT
// needs into Y7 to Y9.
#define START \
	XORQ           CX, CX                 \
	VPXOR          Y0, Y0, Y0             \
	VBROADCASTI128 nibbleCounts<>(SB), Y7 \
	MOVL           $0x0f, AX              \
	VMOVQ          AX, X8                 \
	VPBROADCASTB   X8, Y8                 \
	VPXOR          Y9, Y9, Y9

// COUNT adds the bits that are set in Y1 to the counts in Y0.
#define COUNT \
	VPSRLW  $4, Y1, Y2 \
	VPAND   Y8, Y1, Y1 \
	VPAND   Y8, Y2, Y2 \
	VPSHUFB Y1, Y7, Y1 \
	VPSHUFB Y2, Y7, Y2 \
	VPADDB  Y2, Y1, Y1 \
	VPSADBW Y9, Y1, Y1 \
	VPADDQ  Y1, Y0, Y0

// SUM adds the four counts in Y0 and leaves the total in AX.
#define SUM \
	VEXTRACTI128 $1, Y0, X1 \
	VPADDQ       X1, X0, X0 \
	VPSRLDQ      $8, X0, X1 \
	VPADDQ       X1, X0, X0 \
	VMOVQ        X0, AX     \
	VZEROUPPER

// func combineAVX2(dst, src *[blockWords]uint64, left, right, shared int) int
TEXT ·combineAVX2(SB), NOSPLIT, $0-48
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	VPBROADCASTQ left+16(FP), Y4
	VPBROADCASTQ right+24(FP), Y5
	VPBROADCASTQ shared+32(FP), Y6
	VPXOR        Y4, Y6, Y6
	VPXOR        Y5, Y6, Y6
	START

	// The result is dst&left ^ src&right ^ dst&src&(left^right^shared).
loop:
	VMOVDQU (DI)(CX*1), Y1
	VMOVDQU (SI)(CX*1), Y2
	VPAND   Y6, Y2, Y3
	VPXOR   Y4, Y3, Y3
	VPAND   Y3, Y1, Y1
	VPAND   Y5, Y2, Y2
	VPXOR   Y2, Y1, Y1
	VMOVDQU Y1, (DI)(CX*1)
	COUNT
	ADDQ    $32, CX
	CMPQ    CX, $const_blockBytes
	JB      loop

	SUM
	MOVQ AX, ret+40(FP)
	RET

// func andCountAVX2(a, b *[blockWords]uint64) int
TEXT ·andCountAVX2(SB), NOSPLIT, $0-24
	MOVQ a+0(FP), DI
	MOVQ b+8(FP), SI
	START

loop:
	VMOVDQU (DI)(CX*1), Y1
	VPAND   (SI)(CX*1), Y1, Y1
	COUNT
	ADDQ    $32, CX
	CMPQ    CX, $const_blockBytes
	JB      loop

	SUM
	MOVQ AX, ret+16(FP)
	RET

// All ones in the last of 16 offsets.
DATA lastOffset<>+24(SB)/8, $0xffff000000000000
GLOBL lastOffset<>(SB), RODATA|NOPTR, $32

// func insertAVX2(s *uint16, n int, off uint16) (isNew bool)
TEXT ·insertAVX2(SB), NOSPLIT, $0-25
	MOVQ         s+0(FP), DI
	MOVQ         n+8(FP), DX
	MOVWLZX      off+16(FP), SI
	VMOVQ        SI, X0
	VPBROADCASTW X0, Y0
	SUBQ         $const_vectorOffsets, DX

	// Both loops step down from the last 16 offsets. The first 16, which the
	// last step may overlap, are handled apart.
	VPCMPEQW (DI), Y0, Y1
	MOVQ     DX, CX

search:
	VPCMPEQW (DI)(CX*2), Y0, Y2
	VPOR     Y2, Y1, Y1
	SUBQ     $const_vectorOffsets, CX
	JG       search

	VPTEST Y1, Y1
	SETEQ  isNew+24(FP)
	JNE    done

	// s[i+1] = min(s[i+1], max(s[i], off)), with s[n] taken as the largest
	// offset. Offsets below off stay, those above it move up, and off lands
	// between them.
	VPMAXUW (DI), Y0, Y3
	VPMINUW 2(DI), Y3, Y3
	VMOVDQU lastOffset<>(SB), Y4

shift:
	VPMAXUW (DI)(DX*2), Y0, Y1
	VPOR    2(DI)(DX*2), Y4, Y2
	VPMINUW Y2, Y1, Y1
	VMOVDQU Y1, 2(DI)(DX*2)
	VPXOR   Y4, Y4, Y4
	SUBQ    $const_vectorOffsets, DX
	JG      shift

	MOVWLZX (DI), AX
	CMPL    SI, AX
	CMOVLCS SI, AX
	MOVW    AX, (DI)
	VMOVDQU Y3, 2(DI)

done:
	VZEROUPPER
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
