//go:build !noasm

#include "textflag.h"

// Instructions on four float32 lanes that the assembler has no names for. The
// arguments are register numbers: d = n op m.
#define FADD4(m, n, d) WORD $(0x4E20D400 | (m)<<16 | (n)<<5 | (d))
#define FSUB4(m, n, d) WORD $(0x4EA0D400 | (m)<<16 | (n)<<5 | (d))
#define FMUL4(m, n, d) WORD $(0x6E20DC00 | (m)<<16 | (n)<<5 | (d))
#define FMINNM4(m, n, d) WORD $(0x4EA0C400 | (m)<<16 | (n)<<5 | (d))
#define FADDP4(m, n, d) WORD $(0x6E20D400 | (m)<<16 | (n)<<5 | (d))

// Those below have names, but are given by number so that EACH can count.
#define FMLA4(m, n, d) WORD $(0x4E20CC00 | (m)<<16 | (n)<<5 | (d))
#define ADD4(m, n, d) WORD $(0x4EA08400 | (m)<<16 | (n)<<5 | (d))
#define SHL4(bits, n, d) WORD $(0x4F205400 | (bits)<<16 | (n)<<5 | (d))
#define MOV4(m, n, d) WORD $(0x4EA01C00 | (m)<<16 | (m)<<5 | (d))

// Each pass takes 16 pairs as four vectors, one step on all four at a time, so
// that an in-order core does not stall. An operand is a group of four registers
// or, where the macro's name has a 1, a single register that all four share.
#define EACH(OP, m, n, d) OP(m, n, d); OP(m+1, n+1, d+1); OP(m+2, n+2, d+2); OP(m+3, n+3, d+3)
#define EACH1M(OP, m, n, d) OP(m, n, d); OP(m, n+1, d+1); OP(m, n+2, d+2); OP(m, n+3, d+3)
#define EACH1N(OP, m, n, d) OP(m, n, d); OP(m+1, n, d+1); OP(m+2, n, d+2); OP(m+3, n, d+3)

// Groups.
#define T 0    // the exponent, then its fraction
#define N 4    // its integer part
#define P1 8   // the polynomial
#define P2 12  // the polynomial, on alternate steps
#define SUM 16

// Single registers. V20 to V28 hold gaussConstants.
#define TINY 20
#define LIMIT 21
#define ROUND 22
#define POLY 23
#define SCALE 29

// to = coefficient + from T
#define HORNER(i, from, to) EACH1M(MOV4, POLY+i, 0, to); EACH(FMLA4, T, from, to)

// func gaussSumSIMD(x [][]float32, at, lag int, weights []float32, scale float32) float32
TEXT ·gaussSumSIMD(SB), NOSPLIT, $0-76
	MOVD    x_base+0(FP), R0
	MOVD    x_len+8(FP), R1
	MOVD    at+24(FP), R2       // the later point
	MOVD    lag+32(FP), R3
	SUB     R3, R2, R3          // the earlier point
	MOVD    weights_base+40(FP), R4
	MOVD    weights_len+48(FP), R5
	FMOVS   scale+64(FP), F29
	VDUP    V29.S[0], V29.S4
	MOVD    $·gaussConstants(SB), R6
	VLD4R.P 16(R6), [V20.S4, V21.S4, V22.S4, V23.S4]
	VLD4R.P 16(R6), [V24.S4, V25.S4, V26.S4, V27.S4]
	VLD1R   (R6), [V28.S4]
	EACH(FSUB4, TINY, TINY, SUM) // zeros

pairs:
	EACH1M(MOV4, TINY, 0, T)
	MOVD R0, R6
	MOVD R1, R7

coordinates:
	// T += ((a - b) scale)²
	MOVD.P 24(R6), R8
	ADD    R2<<2, R8, R9
	ADD    R3<<2, R8, R10
	VLD1   (R9), [V8.S4, V9.S4, V10.S4, V11.S4]
	VLD1   (R10), [V12.S4, V13.S4, V14.S4, V15.S4]
	EACH(FSUB4, P2, P1, N)
	EACH1M(FMUL4, SCALE, N, N)
	EACH(FMLA4, N, N, T)
	SUBS   $1, R7
	BGT    coordinates

	// If T is NaN, the minimum is the limit.
	EACH1M(FMINNM4, LIMIT, T, T)

	// N = -round(T), in the low bits; T = round(T) - T
	EACH1N(FSUB4, T, ROUND, N)
	EACH1N(FSUB4, N, ROUND, P1)
	EACH(FSUB4, T, P1, T)

	// P1 = 2^T 2^N
	EACH1M(MOV4, POLY+1, 0, P1)
	EACH1M(FMLA4, POLY, T, P1)
	HORNER(2, P1, P2)
	HORNER(3, P2, P1)
	HORNER(4, P1, P2)
	HORNER(5, P2, P1)
	VLD1.P 64(R4), [V12.S4, V13.S4, V14.S4, V15.S4]
	EACH1M(SHL4, 23, N, N)
	EACH(ADD4, N, P1, P1)
	EACH(FMLA4, P2, P1, SUM)

	ADD  $16, R2
	ADD  $16, R3
	SUBS $16, R5
	BGT  pairs

	FADD4(SUM+1, SUM, 0)
	FADD4(SUM+3, SUM+2, 1)
	FADD4(1, 0, 0)
	FADDP4(0, 0, 0)
	FADDP4(0, 0, 0)
	FMOVS F0, ret+72(FP)
	RET
