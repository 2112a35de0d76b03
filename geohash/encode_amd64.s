//go:build !purego

#include "textflag.h"

// Both routines first compare the length with fastChars, and run no vector
// instruction unless that passes.
//
// Each maps a coordinate to t = 16.5 + lat/180 or 16.5 + lon/360. For a point on
// the globe t is in [16, 17], and its bits are
//
//	0x4030 | 30 bits of row or column | 18 bits of fraction
//
// The errors before the last rounding come to under half a unit of t. So t can
// land on a grid line by mistake, but cannot cross one: the estimate is exact
// unless the fraction is zero. One comparison demands that the top 16 bits are
// the prefix and that no other 16 are zero. That leaves borders, NaN, points off
// the globe and about one ordinary point in 10,000 to the Go code.

#define PAIR(name, lo, hi) \
	DATA name<>+0(SB)/8, lo; \
	DATA name<>+8(SB)/8, hi; \
	GLOBL name<>(SB), RODATA|NOPTR, $16

PAIR(scale, $0x3f76c16c16c16c17, $0x3f66c16c16c16c17) // 1/180, 1/360
PAIR(offset, $16.5, $16.5)
PAIR(prefix, $0x4030000000000000, $0x4030000000000000)
PAIR(gather, $0x0d0c0b0a05040302, $0) // the row, then the column
PAIR(pairBytes, $0x0703060205010400, $0x0f0b0e0a0d090c08) // byte i of a row beside byte i of its column
PAIR(nibble, $0x0f0f0f0f0f0f0f0f, $0x0f0f0f0f0f0f0f0f)
PAIR(spreadNibble, $0x1514111005040100, $0x5554515045444140)
PAIR(oneTwo, $0x0201020102010201, $0x0201020102010201)

// func encode(p LatLon, chars int) (h Hash, err error)
TEXT ·encode(SB), NOSPLIT, $0-48
	PCALIGN $64
	MOVQ    chars+16(FP), AX
	LEAQ    -1(AX), BX
	CMPQ    BX, ·fastChars(SB)
	JAE     plain

	// The caller stored the two floats one at a time, so one wide load would stall.
	VMOVSD      p_Lat+0(FP), X0
	VMOVHPD     p_Lon+8(FP), X0, X0
	VMOVUPD     offset<>(SB), X1
	VFMADD132PD scale<>(SB), X1, X0
	VPCMPEQW    prefix<>(SB), X0, X1
	VPMOVMSKB   X1, BX
	CMPL        BX, $0xc0c0
	JNE         plain

	// Interleave the row and the column: a carry-less square moves bit i to bit 2i.
	VPSHUFB    gather<>(SB), X0, X0
	VPCLMULQDQ $0, X0, X0, X0
	VMOVQ      X0, BX
	VPEXTRQ    $1, X0, DX
	LEAQ       (BX)(DX*2), BX

	LEAQ ·prefixMasks(SB), DX
	ANDQ (DX)(AX*8), BX
	ORQ  BX, AX
	MOVQ AX, h_word+24(FP)
	MOVQ $0, err_itable+32(FP)
	MOVQ $0, err_data+40(FP)
	RET

plain:
	JMP ·encodePlain(SB)

// func encodeGroups(dst []Hash, points []LatLon, chars int) (n int)
TEXT ·encodeGroups(SB), NOSPLIT, $0-64
	XORL BX, BX
	MOVQ chars+48(FP), CX
	CMPQ CX, ·fastChars(SB)
	JA   done
	MOVQ points_len+32(FP), R8
	ANDQ $-4, R8
	JZ   done
	MOVQ dst_base+0(FP), DI
	MOVQ points_base+24(FP), SI

	VBROADCASTI128 scale<>(SB), Y4
	VBROADCASTI128 offset<>(SB), Y5
	VBROADCASTI128 prefix<>(SB), Y7
	VBROADCASTI128 pairBytes<>(SB), Y8
	VBROADCASTI128 nibble<>(SB), Y9
	VBROADCASTI128 spreadNibble<>(SB), Y10
	VBROADCASTI128 oneTwo<>(SB), Y11
	LEAQ           ·prefixMasks(SB), DX
	VPBROADCASTQ   (DX)(CX*8), Y12
	VMOVQ          CX, X13
	VPBROADCASTQ   X13, Y13

group:
	VMULPD (SI), Y4, Y0   // points 0 and 1
	VMULPD 32(SI), Y4, Y1 // points 2 and 3
	VADDPD Y5, Y0, Y0
	VADDPD Y5, Y1, Y1

	VPCMPEQW  Y7, Y0, Y2
	VPCMPEQW  Y7, Y1, Y3
	VPACKSSWB Y3, Y2, Y2
	VPMOVMSKB Y2, AX
	CMPL      AX, $0x88888888
	JNE       stop

	// Each word gets one point's row and column, in the order 0, 2, 1, 3.
	VPSRLQ  $16, Y0, Y0
	VPSRLQ  $16, Y1, Y1
	VSHUFPS $0b10001000, Y1, Y0, Y0
	VPSHUFB Y8, Y0, Y0

	// Spread each nibble by table, then add row + 2 × column.
	VPSRLW     $4, Y0, Y1
	VPAND      Y9, Y0, Y0
	VPAND      Y9, Y1, Y1
	VPSHUFB    Y0, Y10, Y0
	VPSHUFB    Y1, Y10, Y1
	VPMADDUBSW Y11, Y0, Y0
	VPMADDUBSW Y11, Y1, Y1
	VPSLLW     $8, Y1, Y1
	VPOR       Y1, Y0, Y0

	VPAND   Y12, Y0, Y0
	VPOR    Y13, Y0, Y0
	VPERMQ  $0b11011000, Y0, Y0
	VMOVDQU Y0, (DI)(BX*8)
	ADDQ    $64, SI
	ADDQ    $4, BX
	CMPQ    BX, R8
	JB      group

stop:
	VZEROUPPER

done:
	MOVQ BX, n+56(FP)
	RET
