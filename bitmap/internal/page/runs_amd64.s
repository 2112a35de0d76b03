//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// The numbers from 0 to 15, in two bytes each.
DATA lanes<>+0(SB)/8, $0x0003000200010000
DATA lanes<>+8(SB)/8, $0x0007000600050004
DATA lanes<>+16(SB)/8, $0x000b000a00090008
DATA lanes<>+24(SB)/8, $0x000f000e000d000c
GLOBL lanes<>(SB), RODATA|NOPTR, $32

// SPREAD puts the four bytes v in every lane of y, by way of x.
#define SPREAD(v, x, y) \
	MOVL         v, AX \
	VMOVQ        AX, x \
	VPBROADCASTD x, y

// func listRunsAVX2(dst *uint16, room int, runs []uint16, from uint16) int
TEXT ·listRunsAVX2(SB), NOSPLIT, $0-56
	MOVQ         dst+0(FP), DI
	MOVQ         room+8(FP), R8
	MOVQ         runs_base+16(FP), SI
	MOVQ         runs_len+24(FP), R9
	LEAQ         (SI)(R9*2), R9
	VMOVDQU      lanes<>(SB), Y1
	SPREAD($0x00100010, X2, Y2)
	XORQ         DX, DX
	VPBROADCASTW from+40(FP), Y0
	MOVWLZX      2(SI), BX
	ADDW         (SI), BX
	SUBW         from+40(FP), BX

	// Y0 has the first offset to list, and BX more follow it. Write 16, however
	// short the run. The next run overwrites the excess.
run:
	VPADDW  Y1, Y0, Y0
	VMOVDQU Y0, (DI)(DX*2)
	MOVQ    DX, CX
	LEAQ    1(DX)(BX*1), DX
	CMPL    BX, $const_vectorOffsets
	JAE     long

next:
	ADDQ         $4, SI
	CMPQ         DX, R8
	JAE          done
	CMPQ         SI, R9
	JAE          done
	MOVWLZX      2(SI), BX
	VPBROADCASTW (SI), Y0
	JMP          run

long:
	CMPQ    DX, R8
	CMOVQHI R8, DX
	ADDQ    $const_vectorOffsets, CX

more:
	VPADDW  Y2, Y0, Y0
	VMOVDQU Y0, (DI)(CX*2)
	ADDQ    $const_vectorOffsets, CX
	CMPQ    CX, DX
	JB      more
	JMP     next

done:
	VZEROUPPER
	MOVQ DX, ret+48(FP)
	RET

// SUM leaves in AX the sum of the eight numbers in Y7.
#define SUM \
	VEXTRACTI128 $1, Y7, X1    \
	VPADDD       X1, X7, X7    \
	VPSHUFD      $0x4e, X7, X1 \
	VPADDD       X1, X7, X7    \
	VPSHUFD      $0xb1, X7, X1 \
	VPADDD       X1, X7, X7    \
	VMOVD        X7, AX

// func scanRunsAVX2(runs []uint16) (count int, inOrder bool)
TEXT ·scanRunsAVX2(SB), NOSPLIT, $0-33
	MOVQ      runs_base+0(FP), SI
	MOVQ      runs_len+8(FP), DX
	SHRQ      $1, DX
	LEAQ      -1(DX), CX
	VPMOVZXWD lanes<>(SB), Y8
	VPXOR     Y9, Y9, Y9

	// Y7 adds up the second entry of each run, from the first run's on. A fault
	// is a negative number in Y6, such as the room after the last run.
	MOVWLZX 2(SI), AX
	VMOVD   AX, X7
	MOVWLZX (SI)(CX*4), AX
	MOVWLZX 2(SI)(CX*4), BX
	XORL    $const_MaxOffset, AX
	SUBL    BX, AX
	VMOVD   AX, X6

	// Take up to eight runs, and the run before each. Y2 is -1 where there is one.
loop:
	VMOVQ        CX, X2
	VPBROADCASTD X2, Y2
	VPCMPGTD     Y8, Y2, Y2
	VPMASKMOVD   4(SI), Y2, Y0
	VPMASKMOVD   (SI), Y2, Y1
	VPSRLD       $16, Y0, Y3
	VPBLENDW     $0xaa, Y9, Y0, Y0
	VPADDD       Y3, Y7, Y7
	VPSRLD       $16, Y1, Y3
	VPBLENDW     $0xaa, Y9, Y1, Y1
	VPSUBD       Y1, Y0, Y0
	VPSUBD       Y3, Y0, Y0
	VPADDD       Y2, Y2, Y2
	VPADDD       Y2, Y0, Y0
	VPOR         Y0, Y6, Y6
	ADDQ         $32, SI
	SUBQ         $8, CX
	JGT          loop

	SUM
	ADDL      DX, AX
	MOVQ      AX, count+24(FP)
	VMOVMSKPS Y6, AX
	TESTL     AX, AX
	SETEQ     inOrder+32(FP)
	VZEROUPPER
	RET

// func addFirstsAVX2(dst *uint16, src []uint16, sign int)
TEXT ·addFirstsAVX2(SB), NOSPLIT, $0-40
	MOVQ         dst+0(FP), DI
	MOVQ         src_base+8(FP), SI
	MOVQ         src_len+16(FP), CX
	SHRQ         $1, CX
	MOVQ         sign+32(FP), AX
	VMOVQ        AX, X0
	VPBROADCASTW X0, Y0
	VPMOVZXWD    lanes<>(SB), Y8

loop:
	VMOVQ        CX, X2
	VPBROADCASTD X2, Y2
	VPCMPGTD     Y8, Y2, Y2
	VPMASKMOVD   (SI), Y2, Y1
	VPSLLD       $16, Y1, Y2
	VPSIGNW      Y0, Y2, Y2
	VPADDW       Y2, Y1, Y1
	VMOVDQU      Y1, (DI)
	ADDQ         $32, SI
	ADDQ         $32, DI
	SUBQ         $8, CX
	JGT          loop

	VZEROUPPER
	RET

// LOAD puts in y up to eight of the n runs at p, and in last the end of the
// last of them. A run becomes (32767 - first, last - 32768), as signed numbers,
// so that one minimum gives both ends of an overlap. A missing run becomes one
// that overlaps nothing.
#define LOAD(p, n, y, last) \
	VMOVQ        n, X2      \
	VPBROADCASTD X2, Y2     \
	VPCMPGTD     Y8, Y2, Y2 \
	VPMASKMOVD   (p), Y2, y \
	VPSLLD       $16, y, Y5 \
	VPADDW       Y5, y, y   \
	VPXOR        Y9, y, y   \
	VPAND        Y2, y, y   \
	VPXOR        Y10, y, y  \
	MOVL         $8, last   \
	CMPQ         n, last    \
	CMOVQLT      n, last    \
	LEAQ         -4(p)(last*4), R11 \
	MOVWLZX      (R11), last \
	ADDW         2(R11), last

// MEET adds to Y7 the overlap, less two, of each run in Y0 with that in y.
#define MEET(y) \
	VPMINSW  y, Y0, Y3   \
	VPMADDWD Y11, Y3, Y3 \
	VPMAXSD  Y12, Y3, Y3 \
	VPADDD   Y3, Y7, Y7

// TURNS meets Y0 with the four turns of each half of Y1.
#define TURNS \
	MEET(Y1)              \
	VPSHUFD $0x39, Y1, Y4 \
	MEET(Y4)              \
	VPSHUFD $0x4e, Y1, Y4 \
	MEET(Y4)              \
	VPSHUFD $0x93, Y1, Y4 \
	MEET(Y4)

// func overlapAVX2(a, b []uint16) int
TEXT ·overlapAVX2(SB), NOSPLIT, $0-56
	MOVQ      a_base+0(FP), SI
	MOVQ      a_len+8(FP), R8
	MOVQ      b_base+24(FP), DI
	MOVQ      b_len+32(FP), R9
	SHRQ      $1, R8
	SHRQ      $1, R9
	VPMOVZXWD lanes<>(SB), Y8
	SPREAD($0x0000ffff, X9, Y9)
	SPREAD($0x80008000, X10, Y10)
	SPREAD($0x00010001, X11, Y11)
	SPREAD($-2, X12, Y12)
	VPXOR     Y7, Y7, Y7
	XORQ      R10, R10

	// Meet eight runs of a with eight of b, in all 64 pairs.
loop:
	LOAD(SI, R8, Y0, AX)
	LOAD(DI, R9, Y1, BX)
	TURNS
	VPERMQ $0x4e, Y1, Y1
	TURNS
	ADDL   $(2*64), R10

	// Move on in the side whose eight end first, or in both.
	XORL  CX, CX
	XORL  DX, DX
	CMPL  AX, BX
	SETLS CX
	SETCC DX
	SHLL  $3, CX
	SHLL  $3, DX
	LEAQ  (SI)(CX*4), SI
	LEAQ  (DI)(DX*4), DI
	SUBQ  CX, R8
	JLE   done
	SUBQ  DX, R9
	JGT   loop

done:
	SUM
	ADDL R10, AX
	VZEROUPPER
	MOVQ AX, ret+48(FP)
	RET
