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

// COUNT adds the bits that are set in each byte of Y1 to that byte of Y10.
#define COUNT \
	VPSRLW  $4, Y1, Y2   \
	VPAND   Y8, Y1, Y1   \
	VPAND   Y8, Y2, Y2   \
	VPSHUFB Y1, Y7, Y1   \
	VPSHUFB Y2, Y7, Y2   \
	VPADDB  Y1, Y10, Y10 \
	VPADDB  Y2, Y10, Y10

// EIGHT takes a step, which counts, for each of the eight vectors from index
// CX. It adds their count to Y0, and moves CX on.
#define EIGHT(step) \
	VPXOR   Y10, Y10, Y10 \
	step(0)               \
	step(32)              \
	step(64)              \
	step(96)              \
	step(128)             \
	step(160)             \
	step(192)             \
	step(224)             \
	VPSADBW Y9, Y10, Y10  \
	VPADDQ  Y10, Y0, Y0   \
	ADDQ    $256, CX

// SUM adds the four counts in Y0 and leaves the total in AX.
#define SUM \
	VEXTRACTI128 $1, Y0, X1 \
	VPADDQ       X1, X0, X0 \
	VPSRLDQ      $8, X0, X1 \
	VPADDQ       X1, X0, X0 \
	VMOVQ        X0, AX

// COMBINE applies an instruction to a vector of a, at BX, and one of b, at SI.
#define COMBINE(with, at) \
	VMOVDQU at(SI)(CX*1), Y1     \
	with    at(BX)(CX*1), Y1, Y1 \
	VMOVDQU Y1, at(DI)(CX*1)     \
	COUNT

#define AND(at) COMBINE(VPAND, at)
#define OR(at) COMBINE(VPOR, at)
#define XOR(at) COMBINE(VPXOR, at)
#define ANDNOT(at) COMBINE(VPANDN, at)

// BLOCK takes a step for every vector of the block, and then goes to done.
#define BLOCK(loop, step) \
loop:                          \
	EIGHT(step)                \
	CMPQ CX, $const_blockBytes \
	JB   loop                  \
	JMP  done

// func combineAVX2(dst, a, b *words, op sorted.Op) int
TEXT ·combineAVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), BX
	MOVQ b+16(FP), SI
	START
	CMPB op+24(FP), $const_and
	JEQ  and
	CMPB op+24(FP), $const_or
	JEQ  or
	CMPB op+24(FP), $const_xor
	JEQ  xor
	BLOCK(andNot, ANDNOT)
	BLOCK(and, AND)
	BLOCK(or, OR)
	BLOCK(xor, XOR)

done:
	SUM
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET

// KEEP writes the vector y to dst, at DI, and counts it.
#define KEEP(y, at) \
	VMOVDQU y, at(DI)(CX*1) \
	VMOVDQA y, Y1           \
	COUNT

// func uniteWordsAVX2(dst *words, sources []*words) int
TEXT ·uniteWordsAVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ sources_base+8(FP), SI
	START

	// Gather four vectors from each source in Y3 to Y6.
loop:
	VPXOR Y3, Y3, Y3
	VPXOR Y4, Y4, Y4
	VPXOR Y5, Y5, Y5
	VPXOR Y6, Y6, Y6
	MOVQ  sources_len+16(FP), DX

source:
	MOVQ -8(SI)(DX*8), BX
	PREFETCHT0 512(BX)(CX*1)
	PREFETCHT0 576(BX)(CX*1)
	VPOR (BX)(CX*1), Y3, Y3
	VPOR 32(BX)(CX*1), Y4, Y4
	VPOR 64(BX)(CX*1), Y5, Y5
	VPOR 96(BX)(CX*1), Y6, Y6
	DECQ DX
	JNE  source

	VPXOR   Y10, Y10, Y10
	KEEP(Y3, 0)
	KEEP(Y4, 32)
	KEEP(Y5, 64)
	KEEP(Y6, 96)
	VPSADBW Y9, Y10, Y10
	VPADDQ  Y10, Y0, Y0
	ADDQ    $128, CX
	CMPQ    CX, $const_blockBytes
	JB      loop

	SUM
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET

#define SHARED(at) \
	VMOVDQU at(DI)(CX*1), Y1     \
	VPAND   at(SI)(CX*1), Y1, Y1 \
	COUNT

// func andCountAVX2(a, b *words) int
TEXT ·andCountAVX2(SB), NOSPLIT, $0-24
	MOVQ a+0(FP), DI
	MOVQ b+8(FP), SI
	START

loop:
	EIGHT(SHARED)
	CMPQ CX, $const_blockBytes
	JB   loop

	SUM
	VZEROUPPER
	MOVQ AX, ret+16(FP)
	RET

// A run starts at each set bit that follows a clear one. Y11 carries the last
// bit of each vector to the next.
#define STARTS(at) \
	VMOVDQU  at(DI)(CX*1), Y1 \
	VPSRLQ   $63, Y1, Y3      \
	VPERMQ   $0x93, Y3, Y3    \
	VPBLENDD $3, Y11, Y3, Y2  \
	VMOVDQA  Y3, Y11          \
	VPADDQ   Y1, Y1, Y3       \
	VPOR     Y3, Y2, Y2       \
	VPANDN   Y1, Y2, Y1       \
	COUNT

// func countBitRunsAVX2(w *words, enough int) int
TEXT ·countBitRunsAVX2(SB), NOSPLIT, $0-24
	MOVQ  w+0(FP), DI
	START
	VPXOR Y11, Y11, Y11

loop:
	EIGHT(STARTS)
	SUM
	VMOVQ AX, X0
	CMPQ  AX, enough+8(FP)
	JAE   done
	CMPQ  CX, $const_blockBytes
	JB    loop

done:
	VZEROUPPER
	MOVQ AX, ret+16(FP)
	RET

// LIST writes at DI the offsets of the set bits in byte i of the word at SI, and
// whatever fills the vector. X0 has the offset of the byte's first bit.
#define LIST(i) \
	MOVBLZX   i(SI), AX      \
	VPMOVZXBW (BX)(AX*8), X1 \
	POPCNTL   AX, AX         \
	VPADDW    X0, X1, X1     \
	VMOVDQU   X1, (DI)       \
	VPADDW    X2, X0, X0     \
	LEAQ      (DI)(AX*2), DI

// LOWEST takes the lowest set bit from AX, and writes its offset i places after
// DI. R9 has the offset of the word's first bit.
#define LOWEST(i) \
	TZCNTQ AX, R10 \
	BLSRQ  AX, AX  \
	ADDL   R9, R10 \
	MOVW   R10, (2*i)(DI)

// func listBitsAVX2(dst *uint16, room int, w []uint64, first uint16) int
TEXT ·listBitsAVX2(SB), NOSPLIT, $0-56
	MOVQ         dst+0(FP), DI
	MOVQ         room+8(FP), DX
	LEAQ         (DI)(DX*2), DX
	MOVQ         w_base+16(FP), SI
	MOVQ         w_len+24(FP), CX
	LEAQ         (SI)(CX*8), CX
	MOVWLZX      first+40(FP), R9
	VPBROADCASTW first+40(FP), X0
	MOVL         $8, AX
	VMOVQ        AX, X2
	VPBROADCASTW X2, X2
	VPSLLW       $3, X2, X3
	LEAQ         ·bitPlaces(SB), BX

	// A word with up to four bits is quicker to list by bits than by bytes.
loop:
	MOVQ    (SI), AX
	POPCNTQ AX, R8
	CMPL    R8, $4
	JA      bytes
	LOWEST(0)
	LOWEST(1)
	LOWEST(2)
	LOWEST(3)
	LEAQ    (DI)(R8*2), DI
	VPADDW  X3, X0, X0
	JMP     next

bytes:
	LIST(0)
	LIST(1)
	LIST(2)
	LIST(3)
	LIST(4)
	LIST(5)
	LIST(6)
	LIST(7)

next:
	ADDQ $8, SI
	ADDL $64, R9
	CMPQ DI, DX
	JAE  done
	CMPQ SI, CX
	JB   loop

done:
	SUBQ dst+0(FP), DI
	SHRQ $1, DI
	MOVQ DI, ret+48(FP)
	RET
