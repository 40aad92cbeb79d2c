// Code generated from neon/squares.asm by "make neon". DO NOT EDIT.

//go:build !noasm

#include "textflag.h"

// Each pass takes eight pairs, as two vectors. The sums of 32 pairs are in q14 and q15,
// and their total in d1. One long sum would round too far.

// func squaresSumSIMD(i, i0, q, q0 []float32, slope float32) float32
TEXT ·squaresSumSIMD(SB), NOSPLIT, $0-56
	MOVW i_base+0(FP), R0
	MOVW i_len+4(FP), R4
	MOVW i0_base+12(FP), R1
	MOVW q_base+24(FP), R2
	MOVW q0_base+36(FP), R3
	MOVW slope+48(FP), R5
	WORD $0xee005b10 // vmov.32 d0[0], r5
	WORD $0xf2801010 // vmov.i32 d1, #0
	WORD $0xf287af50 // vmov.f32 q5, #1.0
	MOVW $·squaresConstants(SB), R5
	WORD $0xf4a52cad // vld1.32 {d2[], d3[]}, [r5]!
	WORD $0xf4a54cad // vld1.32 {d4[], d5[]}, [r5]!
	WORD $0xf4a56cad // vld1.32 {d6[], d7[]}, [r5]!
	WORD $0xf4a58caf // vld1.32 {d8[], d9[]}, [r5]

step:
	WORD $0xf2c0c050 // vmov.i32 q14, #0
	WORD $0xf2c0e050 // vmov.i32 q15, #0

pairs:
	WORD $0xf460028d // vld1.32 {q8, q9}, [r0]!
	WORD $0xf421c28d // vld1.32 {q6, q7}, [r1]!
	WORD $0xf462428d // vld1.32 {q10, q11}, [r2]!
	WORD $0xf463828d // vld1.32 {q12, q13}, [r3]!
	WORD $0xf2600dcc // vsub.f32 q8, q8, q6
	WORD $0xf2622dce // vsub.f32 q9, q9, q7
	WORD $0xf2644de8 // vsub.f32 q10, q10, q12
	WORD $0xf2666dea // vsub.f32 q11, q11, q13
	WORD $0xf3400df0 // vmul.f32 q8, q8, q8
	WORD $0xf3422df2 // vmul.f32 q9, q9, q9
	WORD $0xf2440df4 // vmla.f32 q8, q10, q10
	WORD $0xf2462df6 // vmla.f32 q9, q11, q11
	WORD $0xf3e009c0 // vmul.f32 q8, q8, d0[0]
	WORD $0xf3e229c0 // vmul.f32 q9, q9, d0[0]

	// z = 1 - min(t, 1). As integers, floats that are not negative keep their order and NaN comes last.
	WORD $0xf36006da // vmin.u32 q8, q8, q5
	WORD $0xf36226da // vmin.u32 q9, q9, q5
	WORD $0xf26a0d60 // vsub.f32 q8, q5, q8
	WORD $0xf26a2d62 // vsub.f32 q9, q5, q9
	WORD $0xf3400df0 // vmul.f32 q8, q8, q8
	WORD $0xf3422df2 // vmul.f32 q9, q9, q9
	WORD $0xf2400dc2 // vadd.f32 q8, q8, q1
	WORD $0xf2422dc2 // vadd.f32 q9, q9, q1
	WORD $0xf3400df0 // vmul.f32 q8, q8, q8
	WORD $0xf3422df2 // vmul.f32 q9, q9, q9
	WORD $0xf2400dc4 // vadd.f32 q8, q8, q2
	WORD $0xf2422dc4 // vadd.f32 q9, q9, q2
	WORD $0xf3400df0 // vmul.f32 q8, q8, q8
	WORD $0xf3422df2 // vmul.f32 q9, q9, q9
	WORD $0xf2400dc6 // vadd.f32 q8, q8, q3
	WORD $0xf2422dc6 // vadd.f32 q9, q9, q3
	WORD $0xf3400df0 // vmul.f32 q8, q8, q8
	WORD $0xf3422df2 // vmul.f32 q9, q9, q9
	WORD $0xf2400dc8 // vadd.f32 q8, q8, q4
	WORD $0xf2422dc8 // vadd.f32 q9, q9, q4
	WORD $0xf240cdf0 // vmla.f32 q14, q8, q8
	WORD $0xf242edf2 // vmla.f32 q15, q9, q9

	SUB $8, R4
	TST $31, R4
	BNE pairs

	WORD $0xf24ccdee // vadd.f32 q14, q14, q15
	WORD $0xf24ccdad // vadd.f32 d28, d28, d29
	WORD $0xf2011d2c // vadd.f32 d1, d1, d28
	CMP $0, R4
	BNE step

	WORD $0xf3010d01 // vpadd.f32 d0, d1, d1
	WORD $0xee100b10 // vmov.32 r0, d0[0]
	MOVW R0, ret+52(FP)
	RET
