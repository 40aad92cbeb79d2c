//go:build !noasm

#include "textflag.h"

// Instructions on four float32 lanes. The arguments are register numbers: d = n op m.
#define FADD4(m, n, d) WORD $(0x4E20D400 | (m)<<16 | (n)<<5 | (d))
#define FSUB4(m, n, d) WORD $(0x4EA0D400 | (m)<<16 | (n)<<5 | (d))
#define FMUL4(m, n, d) WORD $(0x6E20DC00 | (m)<<16 | (n)<<5 | (d))
#define FMAXNM4(m, n, d) WORD $(0x4E20C400 | (m)<<16 | (n)<<5 | (d))
#define FADDP4(m, n, d) WORD $(0x6E20D400 | (m)<<16 | (n)<<5 | (d))
#define FMLA4(m, n, d) WORD $(0x4E20CC00 | (m)<<16 | (n)<<5 | (d))
#define FMLS4(m, n, d) WORD $(0x4EA0CC00 | (m)<<16 | (n)<<5 | (d))
#define MOV4(m, n, d) WORD $(0x4EA01C00 | (m)<<16 | (m)<<5 | (d))

// Each pass takes 16 pairs as four vectors, one step on all four at a time. An operand is a
// group of four registers or, for the first of EACH1, a single register that all four share.
#define EACH(OP, m, n, d) OP(m, n, d); OP(m+1, n+1, d+1); OP(m+2, n+2, d+2); OP(m+3, n+3, d+3)
#define EACH1(OP, m, n, d) OP(m, n, d); OP(m, n+1, d+1); OP(m, n+2, d+2); OP(m, n+3, d+3)

// Groups.
#define A 0
#define B 4
#define C 8
#define D 12
#define SUM 16

// Single registers.
#define CONSTANT 20
#define SLOPE 24
#define ONE 25
#define ZERO 26

// to = constant + from²
#define SQUARE(k, from, to) EACH1(MOV4, CONSTANT+k, 0, to); EACH(FMLA4, from, from, to)

// func squaresSumSIMD(i, i0, q, q0 []float32, slope float32) float32
TEXT ·squaresSumSIMD(SB), NOSPLIT, $0-108
	MOVD  i_base+0(FP), R0
	MOVD  i_len+8(FP), R4
	MOVD  i0_base+24(FP), R1
	MOVD  q_base+48(FP), R2
	MOVD  q0_base+72(FP), R3
	FMOVS slope+96(FP), F24
	VDUP  V24.S[0], V24.S4
	FMOVS $1.0, F25
	VDUP  V25.S[0], V25.S4
	VEOR  V26.B16, V26.B16, V26.B16
	MOVD  $·squaresConstants(SB), R5
	VLD4R (R5), [V20.S4, V21.S4, V22.S4, V23.S4]
	EACH1(MOV4, ZERO, 0, SUM)

pairs:
	VLD1.P 64(R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1.P 64(R1), [V4.S4, V5.S4, V6.S4, V7.S4]
	VLD1.P 64(R2), [V8.S4, V9.S4, V10.S4, V11.S4]
	VLD1.P 64(R3), [V12.S4, V13.S4, V14.S4, V15.S4]

	// B = max(1 - slope (u² + v²), 0). If that is NaN, the maximum is the 0.
	EACH(FSUB4, B, A, A)
	EACH(FSUB4, D, C, C)
	EACH(FMUL4, A, A, A)
	EACH(FMLA4, C, C, A)
	EACH1(MOV4, ONE, 0, B)
	EACH1(FMLS4, SLOPE, A, B)
	EACH1(FMAXNM4, ZERO, B, B)

	SQUARE(0, B, A)
	SQUARE(1, A, B)
	SQUARE(2, B, A)
	SQUARE(3, A, B)
	EACH(FMLA4, B, B, SUM)
	SUBS $16, R4
	BGT  pairs

	FADD4(SUM+1, SUM, 0)
	FADD4(SUM+3, SUM+2, 1)
	FADD4(1, 0, 0)
	FADDP4(0, 0, 0)
	FADDP4(0, 0, 0)
	FMOVS F0, ret+104(FP)
	RET
