//go:build !purego && !race

#include "go_asm.h"
#include "textflag.h"

DATA ones<>+0(SB)/8, $1
DATA ones<>+8(SB)/8, $1
DATA ones<>+16(SB)/8, $1
DATA ones<>+24(SB)/8, $1
GLOBL ones<>(SB), RODATA|NOPTR, $32

// The macros follow murmur.Sum step by step. SI is the key and CX its length;
// AX and BX are h1 and h2; R8 and R9 are the next two words; R10 and R11 hold
// the multipliers.

#define MIX1 \
	IMULQ R10, R8; \
	ROLQ  $31, R8; \
	IMULQ R11, R8; \
	XORQ  R8, AX

#define MIX2 \
	IMULQ R11, R9; \
	ROLQ  $33, R9; \
	IMULQ R10, R9; \
	XORQ  R9, BX

// FOLD is h ^= h>>33, for both halves.
#define FOLD \
	SHRXQ DX, AX, R8; \
	SHRXQ DX, BX, R9; \
	XORQ  R8, AX; \
	XORQ  R9, BX

#define MULTIPLY(by) \
	MOVQ  by, R8; \
	IMULQ R8, AX; \
	IMULQ R8, BX

// SPREAD turns h2 into the number of the key's bit in each word of a line, in Y0 and Y1.
#define SPREAD \
	MOVQ      $0x3f3f3f3f3f3f3f3f, R8; \
	ANDQ      R8, BX; \
	VMOVQ     BX, X0; \
	VPSRLQ    $32, X0, X1; \
	VPMOVZXBQ X0, Y0; \
	VPMOVZXBQ X1, Y1

// HAS sets the carry flag if the line at AX has all those bits.
#define HAS \
	VMOVDQU (AX), Y2; \
	VMOVDQU 32(AX), Y3; \
	VPSRLVQ Y0, Y2, Y2; \
	VPSRLVQ Y1, Y3, Y3; \
	VPAND   Y2, Y3, Y2; \
	VPTEST  ones<>(SB), Y2

// LOCATE hashes the key for the filter at DI. It leaves the key's line in AX, and
// ends with SPREAD. RARE must follow.
#define LOCATE \
	MOVQ      $0x87c37b91114253d5, R10; \
	MOVQ      $0x4cf5ad432745937f, R11; \
	XORL      AX, AX; \
	XORL      BX, BX; \
	LEAQ      -16(SI)(CX*1), R12; \
	CMPQ      CX, $16; \
	JB        short; \
block: \
	MOVQ      (SI), R8; \
	MOVQ      8(SI), R9; \
	MIX1; \
	ROLQ      $27, AX; \
	ADDQ      BX, AX; \
	LEAQ      0x52dce729(AX)(AX*4), AX; \
	MIX2; \
	ROLQ      $31, BX; \
	ADDQ      AX, BX; \
	LEAQ      0x38495ab5(BX)(BX*4), BX; \
	ADDQ      $16, SI; \
	CMPQ      SI, R12; \
	JBE       block; \
	TESTB     $15, CX; \
	JNE       tail; \
finish: \
	XORQ      CX, AX; \
	XORQ      CX, BX; \
	ADDQ      BX, AX; \
	ADDQ      AX, BX; \
	MOVL      $33, DX; \
	FOLD; \
	MULTIPLY($0xff51afd7ed558ccd); \
	FOLD; \
	MULTIPLY($0xc4ceb9fe1a85ec53); \
	FOLD; \
	ADDQ      BX, AX; \
	ADDQ      AX, BX; \
	MULQ      Filter_rows(DI); \
	SHLQ      $6, DX; \
	MOVQ      Filter_firstLine(DI), AX; \
	ADDQ      DX, AX; \
	SPREAD

// RARE reads the bytes that fill no block, in loads that overlap. At tail, R12
// points to the last 16 bytes and SI just past those that are done.
#define RARE \
tail: \
	SUBQ    R12, SI; \
	SHLL    $3, SI; \
	SHRXQ   SI, (R12), R8; \
	SHRXQ   SI, 8(R12), R9; \
	MOVL    SI, DX; \
	NEGL    DX; \
	SHLXQ   DX, 8(R12), DX; \
	ORQ     DX, R8; \
	XORL    DX, DX; \
	CMPL    SI, $64; \
	CMOVQCC R9, R8; \
	CMOVQCC DX, R9; \
two: \
	MIX2; \
one: \
	MIX1; \
	JMP     finish; \
short: \
	LEAL    (CX*8), DX; \
	CMPL    CX, $8; \
	JB      under8; \
	MOVQ    (SI), R8; \
	JEQ     one; \
	NEGL    DX; \
	SHRXQ   DX, 8(R12), R9; \
	JMP     two; \
under8: \
	CMPL    CX, $4; \
	JB      plain; \
	MOVL    (SI), R8; \
	MOVL    12(R12), R9; \
	SUBL    $32, DX; \
	SHLXQ   DX, R9, R9; \
	ORQ     R9, R8; \
	JMP     one

// func containsKey(f *Filter, key []byte) bool
TEXT ·containsKey(SB), NOSPLIT, $0-33
	MOVQ f+0(FP), DI
	MOVQ key_base+8(FP), SI
	MOVQ key_len+16(FP), CX
	CMPQ Filter_rowBytes(DI), $64
	JNE  plain
	CMPB ·useBMI2(SB), $0
	JEQ  plain
	LOCATE
	HAS
	SETCS ret+32(FP)
	VZEROUPPER
	RET
	RARE

plain:
	JMP ·containsKeyPlain(SB)

// func addKey(f *Filter, key []byte) bool
TEXT ·addKey(SB), NOSPLIT, $0-33
	MOVQ f+0(FP), DI
	MOVQ key_base+8(FP), SI
	MOVQ key_len+16(FP), CX
	CMPQ Filter_rowBytes(DI), $64
	JNE  plain
	CMPB ·useBMI2(SB), $0
	JEQ  plain
	LOCATE
	VMOVDQU ones<>(SB), Y2
	VPSLLVQ Y0, Y2, Y0
	VPSLLVQ Y1, Y2, Y1
	VMOVDQU (AX), Y2
	VMOVDQU 32(AX), Y3
	VPANDN  Y0, Y2, Y4
	VPANDN  Y1, Y3, Y5
	VPOR    Y0, Y2, Y2
	VPOR    Y1, Y3, Y3
	VMOVDQU Y2, (AX)
	VMOVDQU Y3, 32(AX)
	VPOR    Y4, Y5, Y4
	VPTEST  Y4, Y4
	SETNE   ret+32(FP)
	VZEROUPPER
	RET
	RARE

plain:
	JMP ·addKeyPlain(SB)

// func suspects(ls layers, h1, h2 uint64) uint64
TEXT ·suspects(SB), NOSPLIT, $0-48
	CMPB ·useBMI2(SB), $0
	JEQ  plain
	MOVQ ls_base+0(FP), SI
	MOVQ ls_len+8(FP), CX
	MOVQ h1+24(FP), DX
	MOVQ h2+32(FP), BX
	SPREAD
	XORL BX, BX
	JMP  next

loop:
	MOVQ  (SI)(CX*8), DI
	MULXQ (layer_Filter+Filter_rows)(DI), R8, AX
	IMULQ (layer_Filter+Filter_rowBytes)(DI), AX
	ADDQ  (layer_Filter+Filter_firstLine)(DI), AX
	HAS
	ADCQ  BX, BX

next:
	DECQ CX
	JGE  loop
	MOVQ BX, ret+40(FP)
	VZEROUPPER
	RET

plain:
	JMP ·suspectsPlain(SB)
