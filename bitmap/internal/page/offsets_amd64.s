//go:build !purego

#include "textflag.h"
#include "go_asm.h"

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

// func hasNearAVX2(s *uint16, n int, off uint16) (found, sure bool)
TEXT ·hasNearAVX2(SB), NOSPLIT, $0-26
	MOVQ         s+0(FP), DI
	MOVQ         n+8(FP), DX
	MOVWLZX      off+16(FP), SI
	VPBROADCASTW off+16(FP), Y0
	MOVL         SI, AX
	IMULL        DX, AX
	SHRL         $const_BlockBits, AX
	CMPL         DX, $(8*const_lineOffsets)
	JLE          line
	MOVWLZX      (DI)(AX*2), BX
	MOVL         SI, CX
	SUBL         BX, CX
	IMULL        DX, CX
	SARL         $const_BlockBits, CX
	ADDL         CX, AX

	// The line starts at AX, from 0 to DX.
line:
	XORL      CX, CX
	SUBL      $const_lineOffsets, DX
	SUBL      $(const_lineOffsets/2), AX
	CMOVLLT   CX, AX
	CMPL      AX, DX
	CMOVLGT   DX, AX
	VPCMPEQW  (DI)(AX*2), Y0, Y1
	VPCMPEQW  32(DI)(AX*2), Y0, Y2
	VPOR      Y2, Y1, Y1
	VPMOVMSKB Y1, BX
	VZEROUPPER
	TESTL     BX, BX
	SETNE     found+24(FP)

	// The guess was right if off is between the line's ends, BX and R8. A line at
	// an end of the page takes in all that lies beyond it.
	MOVWLZX (DI)(AX*2), BX
	MOVWLZX 62(DI)(AX*2), R8
	TESTL   AX, AX
	CMOVLEQ AX, BX
	MOVL    $const_MaxOffset, CX
	CMPL    AX, DX
	CMOVLEQ CX, R8
	SUBL    BX, SI
	SUBL    BX, R8
	CMPL    SI, R8
	SETLS   sure+25(FP)
	RET

// STEPS compares the 16 offsets from index CX with the ones after them. It
// marks in Y2 where they fail to rise, and sets two bits of AX where they rise
// by one. Y0 is all zeros and Y1 is all ones.
#define STEPS \
	VMOVDQU   2(SI)(CX*2), Y3    \
	VPSUBUSW  (SI)(CX*2), Y3, Y3 \
	VPCMPEQW  Y0, Y3, Y4         \
	VPOR      Y4, Y2, Y2         \
	VPADDW    Y1, Y3, Y3         \
	VPCMPEQW  Y0, Y3, Y3         \
	VPMOVMSKB Y3, AX

// func scanAVX2(offsets []uint16) (runs int, inOrder bool)
TEXT ·scanAVX2(SB), NOSPLIT, $0-33
	MOVQ     offsets_base+0(FP), SI
	MOVQ     offsets_len+8(FP), DX
	LEAQ     -17(DX), DI
	VPXOR    Y0, Y0, Y0
	VPCMPEQW Y1, Y1, Y1
	VPXOR    Y2, Y2, Y2
	XORQ     BX, BX
	XORQ     CX, CX

loop:
	STEPS
	POPCNTL AX, AX
	ADDQ    AX, BX
	ADDQ    $const_vectorOffsets, CX
	CMPQ    CX, DI
	JLT     loop

	// The last step overlaps the one before, whose bits are shifted out.
	MOVQ    CX, R8
	MOVQ    DI, CX
	STEPS
	SUBQ    DI, R8
	LEAQ    (R8)(R8*1), CX
	SHRQ    CX, AX
	POPCNTL AX, AX
	ADDQ    AX, BX
	SHRQ    $1, BX
	SUBQ    BX, DX
	MOVQ    DX, runs+24(FP)
	VPTEST  Y2, Y2
	SETEQ   inOrder+32(FP)
	VZEROUPPER
	RET

// Shuffles that reverse eight offsets, and that swap each pair of them.
DATA shuffles<>+0(SB)/8, $0x09080b0a0d0c0f0e
DATA shuffles<>+8(SB)/8, $0x0100030205040706
DATA shuffles<>+16(SB)/8, $0x0504070601000302
DATA shuffles<>+24(SB)/8, $0x0d0c0f0e09080b0a
GLOBL shuffles<>(SB), RODATA|NOPTR, $32

// KEEP writes at index R12 of DI those offsets of x whose bits are set in CX,
// and moves R12 on. R13 points to keepShuffles.
#define KEEP(x) \
	POPCNTL CX, AX             \
	SHLL    $4, CX             \
	VPSHUFB (R13)(CX*1), x, X3 \
	VMOVDQU X3, (DI)(R12*2)    \
	ADDQ    AX, R12

// WIDEN points p to a copy, at byte i of the frame, of the first and the last
// eight of the n offsets at p. It sets n to 16.
#define WIDEN(p, n, i) \
	VMOVDQU     (p), X1                 \
	VINSERTI128 $1, -16(p)(n*2), Y1, Y1 \
	LEAQ        i(SP), p                \
	VMOVDQU     Y1, (p)                 \
	MOVL        $const_vectorOffsets, n

// PAIR compares the two offsets at byte i of R14 with all of Y1, in Y6, and with
// all of Y2, in Y7.
#define PAIR(i) \
	VPBROADCASTD i(R14), Y10  \
	VPCMPEQW     Y10, Y1, Y11 \
	VPCMPEQW     Y10, Y2, Y10 \
	VPOR         Y11, Y6, Y6  \
	VPOR         Y10, Y7, Y7

// func intersectAVX2(dst *uint16, a, b []uint16) int
TEXT ·intersectAVX2(SB), NOSPLIT, $64-64
	MOVQ dst+0(FP), DI
	MOVQ a_base+8(FP), SI
	MOVQ a_len+16(FP), R8
	MOVQ b_base+32(FP), R14
	MOVQ b_len+40(FP), R9
	LEAQ ·keepShuffles(SB), R13

	// A short side is widened with repeats. Those of b do no harm. R15 has a bit
	// for each repeat in a, in the form of BX below.
	XORL R15, R15
	CMPQ R9, $const_vectorOffsets
	JGE  wideB
	WIDEN(R14, R9, 0)

wideB:
	CMPQ  R8, $const_vectorOffsets
	JGE   wideA
	MOVL  $0xffff, R15
	SHRXL R8, R15, R15
	SHLL  $16, R15
	WIDEN(SI, R8, 32)

wideA:
	LEAQ           -32(SI)(R8*2), R8
	LEAQ           -32(R14)(R9*2), R9
	XORQ           R12, R12
	VBROADCASTI128 shuffles<>+16(SB), Y9
	VPXOR          Y8, Y8, Y8
	VPXOR          Y12, Y12, Y12

	// Compare the 16 offsets at SI with the 16 at R14. Y2 has the first 16 with
	// each pair swapped, so that one load of two offsets serves for both.
loop:
	VMOVDQU      (SI), Y1
	VPSHUFB      Y9, Y1, Y2
	VPBROADCASTD (R14), Y10
	VPCMPEQW     Y10, Y1, Y6
	VPCMPEQW     Y10, Y2, Y7
	PAIR(4)
	PAIR(8)
	PAIR(12)
	PAIR(16)
	PAIR(20)
	PAIR(24)
	PAIR(28)
	VPSHUFB      Y9, Y7, Y7
	VPOR         Y7, Y6, Y6

	// The last 16 of a side overlap those before, so drop the matches below Y8:
	// an earlier step has found them. Each half of BX gets eight bits.
	VPMAXUW   Y8, Y1, Y7
	VPCMPEQW  Y7, Y1, Y7
	VPAND     Y7, Y6, Y6
	VPACKSSWB Y12, Y6, Y6
	VPMOVMSKB Y6, BX
	ANDNL     BX, R15, BX
	TESTQ     DI, DI
	JNE       keep
	POPCNTL   BX, BX
	ADDQ      BX, R12

	// Move on in the side whose 16 end first.
next:
	MOVWLZX 30(SI), AX
	MOVWLZX 30(R14), DX
	LEAQ    32(SI), R10
	LEAQ    32(R14), R11
	CMPQ    R10, R8
	JHI     nearEnd
	CMPQ    R11, R9
	JHI     nearEnd
	CMPL    AX, DX
	CMOVQLS R10, SI
	CMOVQHI R11, R14
	JMP     loop

	// Go no further than the last 16, and stop if those have just ended.
nearEnd:
	MOVQ         R8, BX
	SUBQ         SI, BX
	MOVQ         R9, CX
	SUBQ         R14, CX
	CMPQ         R10, R8
	CMOVQHI      R8, R10
	CMPQ         R11, R9
	CMOVQHI      R9, R11
	CMPL         AX, DX
	CMOVQLS      R10, SI
	CMOVQHI      R11, R14
	CMOVQHI      CX, BX
	CMOVLHI      DX, AX
	INCW         AX
	JEQ          done
	VMOVD        AX, X8
	VPBROADCASTW X8, Y8
	TESTQ        BX, BX
	JNE          loop

done:
	VZEROUPPER
	MOVQ R12, ret+56(FP)
	RET

	// Only offsets that are out of order can give more matches than a has.
keep:
	MOVBLZX      BX, CX
	KEEP(X1)
	VEXTRACTI128 $1, Y1, X1
	SHRL         $16, BX
	MOVL         BX, CX
	KEEP(X1)
	CMPQ         R12, a_len+16(FP)
	JLT          next
	MOVQ         a_len+16(FP), R12
	JMP          done

// ORDER compares each offset of x with its partner in X2. It keeps the greater
// where the mask has a bit, and the lesser elsewhere.
#define ORDER(x, mask) \
	VPMAXUW  X2, x, X3 \
	VPMINUW  X2, x, x  \
	VPBLENDW mask, X3, x, x

// SORT sorts the eight offsets of x, which rise and then fall or the reverse.
#define SORT(x) \
	VPSHUFD $0x4e, x, X2 \
	ORDER(x, $0xf0)      \
	VPSHUFD $0xb1, x, X2 \
	ORDER(x, $0xcc)      \
	VPSHUFB X9, x, X2    \
	ORDER(x, $0xaa)

// func uniteAVX2(dst *uint16, a, b []uint16) int
TEXT ·uniteAVX2(SB), NOSPLIT, $0-64
	MOVQ    dst+0(FP), DI
	MOVQ    a_base+8(FP), SI
	MOVQ    a_len+16(FP), R8
	MOVQ    b_base+32(FP), BX
	MOVQ    b_len+40(FP), R9
	LEAQ    -16(SI)(R8*2), R8
	LEAQ    -16(BX)(R9*2), R9
	XORQ    R12, R12
	LEAQ    ·keepShuffles(SB), R13
	VMOVDQU shuffles<>+0(SB), X8
	VMOVDQU shuffles<>+16(SB), X9
	VMOVDQU (SI), X0
	VMOVDQU (BX), X1
	ADDQ    $16, SI
	ADDQ    $16, BX

	// X7 ends with the last offset written. At first that is unlike the least.
	VPMINUW      X0, X1, X7
	VPBROADCASTW X7, X7
	VPCMPEQW     X5, X5, X5
	VPXOR        X5, X7, X7

	// Merge the eight that wait in X0 with eight new ones in X1. The greater
	// half waits again, and the lesser is written without its repeats.
loop:
	VPSHUFB   X8, X1, X1
	VPMINUW   X0, X1, X6
	VPMAXUW   X0, X1, X0
	SORT(X0)
	SORT(X6)
	VPALIGNR  $14, X7, X6, X2
	VPCMPEQW  X6, X2, X2
	VPACKSSWB X2, X2, X2
	VPMOVMSKB X2, CX
	NOTL      CX
	MOVBLZX   CX, CX
	KEEP(X6)
	VMOVDQA   X6, X7
	CMPQ      SI, R8
	JHI       done
	CMPQ      BX, R9
	JHI       done

	// The new ones come from the side whose next offset is less.
	MOVWLZX (SI), AX
	MOVWLZX (BX), DX
	LEAQ    16(SI), R10
	LEAQ    16(BX), R11
	MOVQ    BX, CX
	CMPL    AX, DX
	CMOVQLS SI, CX
	CMOVQLS R10, SI
	CMOVQHI R11, BX
	VMOVDQU (CX), X1
	JMP     loop

done:
	MOVQ R12, ret+56(FP)
	RET
