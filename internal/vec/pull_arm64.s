//go:build !noasm

#include "textflag.h"

// Instructions on four float32 lanes, by register number: d = n op m.
#define OP(base, m, n, d) WORD $(base | (m)<<16 | (n)<<5 | (d))
#define FADD4(m, n, d) OP(0x4e20d400, m, n, d)
#define FSUB4(m, n, d) OP(0x4ea0d400, m, n, d)
#define FMUL4(m, n, d) OP(0x6e20dc00, m, n, d)
#define FMLA4(m, n, d) OP(0x4e20cc00, m, n, d)
#define FMINNM4(m, n, d) OP(0x4ea0c400, m, n, d)
#define ADD4(m, n, d) OP(0x4ea08400, m, n, d)
#define MOV4(m, n, d) OP(0x4ea01c00, m, m, d)
#define SHL4(bits, n, d) OP(0x4f205400, bits, n, d)
#define SWAP4(m, n, d) OP(0x4ea00800, 0, n, d) // the two parts of each I/Q sample

// Each pass takes eight values as two vectors. An operand is a pair of registers
// or, where the macro's name has a 1, a single register that both share.
#define BOTH(DO, m, n, d) DO(m, n, d); DO(m+1, n+1, d+1)
#define BOTH1M(DO, m, n, d) DO(m, n, d); DO(m, n+1, d+1)
#define BOTH1N(DO, m, n, d) DO(m, n, d); DO(m+1, n, d+1)

// Pairs.
#define Y 0
#define LEAST 2
#define SUM 4
#define D 6   // y - past
#define T 8   // its square, then the exponent, then the exponent's fraction
#define N 10  // the exponent's integer part
#define P1 12 // the polynomial
#define P2 14 // the polynomial, on alternate steps

// Single registers. V20 to V28 hold gaussConstants.
#define LIMIT 21
#define ROUND 22
#define POLY 23
#define RATE 29
#define CROSS 30 // 1 for I/Q, and 0 for real samples

// The registers of both functions:
//
//	R2 bytes of y   R3 bytes of a sample   R8 the row of pulls   R9 the window's sample   R10 the end of pulls

// D = y - past, and T = |D|² in both parts of an I/Q sample.
#define SQUARE \
	VLD1.P (R9)(R3), [V6.S4, V7.S4] \
	BOTH(FSUB4, D, Y, D)            \
	BOTH(FMUL4, D, D, T)            \
	BOTH(SWAP4, 0, T, N)            \
	BOTH1M(FMLA4, CROSS, N, T)

#define HORNER(i, from, to) BOTH1M(MOV4, POLY+i, 0, to); BOTH(FMLA4, T, from, to)

// func measurePullsSIMD(pulls, sums, nearest, y, past []float32, width int, rate float32)
TEXT ·measurePullsSIMD(SB), NOSPLIT, $0-132
	MOVD    pulls_base+0(FP), R0
	MOVD    pulls_len+8(FP), R10
	ADD     R10<<2, R0, R10
	MOVD    sums_base+24(FP), R11
	MOVD    nearest_base+48(FP), R12
	MOVD    y_base+72(FP), R4
	MOVD    y_len+80(FP), R5
	LSL     $2, R5, R2
	MOVD    past_base+96(FP), R1
	MOVD    width+120(FP), R3
	SUB     $1, R3, R6
	SCVTFS  R6, F30
	VDUP    V30.S[0], V30.S4
	LSL     $2, R3
	FMOVS   rate+128(FP), F29
	VDUP    V29.S[0], V29.S4
	MOVD    $·gaussConstants(SB), R6
	VLD4R.P 16(R6), [V20.S4, V21.S4, V22.S4, V23.S4]
	VLD4R.P 16(R6), [V24.S4, V25.S4, V26.S4, V27.S4]
	VLD1R   (R6), [V28.S4]

vectors:
	VLD1.P 32(R4), [V0.S4, V1.S4]
	MOVD   R1, R9
	SQUARE
	BOTH(MOV4, T, 0, LEAST)
	MOVD   R0, R8
	MOVD   R1, R9

search:
	SQUARE
	BOTH(FMINNM4, T, LEAST, LEAST)
	ADD R2, R8
	CMP R10, R8
	BLO search

	MOVD R0, R8
	MOVD R1, R9
	VEOR V4.B16, V4.B16, V4.B16
	VEOR V5.B16, V5.B16, V5.B16

sum:
	SQUARE
	BOTH(FSUB4, LEAST, T, T)
	BOTH1M(FMUL4, RATE, T, T)

	// P1 = 2^-T, as in gaussSumSIMD. A NaN gives the least value.
	BOTH1M(FMINNM4, LIMIT, T, T)
	BOTH1N(FSUB4, T, ROUND, N)
	BOTH1N(FSUB4, N, ROUND, P1)
	BOTH(FSUB4, T, P1, T)
	BOTH1M(MOV4, POLY+1, 0, P1)
	BOTH1M(FMLA4, POLY, T, P1)
	HORNER(2, P1, P2)
	HORNER(3, P2, P1)
	HORNER(4, P1, P2)
	HORNER(5, P2, P1)
	BOTH1M(SHL4, 23, N, N)
	BOTH(ADD4, N, P1, P1)

	BOTH(FADD4, P1, SUM, SUM)
	BOTH(FMUL4, P1, D, D)
	VST1.P [V6.S4, V7.S4], (R8)(R2)
	CMP    R10, R8
	BLO    sum

	VST1.P [V4.S4, V5.S4], 32(R11)
	VST1.P [V2.S4, V3.S4], 32(R12)
	ADD    $32, R0
	ADD    $32, R1
	SUBS   $8, R5
	BGT    vectors
	RET

// func sharePullsSIMD(onY, onPast, pulls, weights []float32, width int)
TEXT ·sharePullsSIMD(SB), NOSPLIT, $0-104
	MOVD onY_base+0(FP), R4
	MOVD onPast_base+24(FP), R1
	MOVD pulls_base+48(FP), R0
	MOVD pulls_len+56(FP), R10
	ADD  R10<<2, R0, R10
	MOVD weights_base+72(FP), R6
	MOVD weights_len+80(FP), R5
	LSL  $2, R5, R2
	MOVD width+96(FP), R3
	LSL  $2, R3

vectors:
	VLD1.P 32(R6), [V0.S4, V1.S4]
	VLD1   (R4), [V4.S4, V5.S4]
	MOVD   R0, R8
	MOVD   R1, R9

window:
	VLD1.P (R8)(R2), [V6.S4, V7.S4]
	VLD1   (R9), [V8.S4, V9.S4]
	BOTH(FMLA4, Y, D, SUM)
	BOTH(FMLA4, Y, D, T)
	VST1.P [V8.S4, V9.S4], (R9)(R3)
	CMP    R10, R8
	BLO    window

	VST1.P [V4.S4, V5.S4], 32(R4)
	ADD    $32, R0
	ADD    $32, R1
	SUBS   $8, R5
	BGT    vectors
	RET
