// Code generated from neon/gauss.asm by "make neon". DO NOT EDIT.

//go:build !noasm

#include "textflag.h"

// Each pass takes eight pairs, as two vectors. The sums of 32 pairs are in q14 and q15,
// and their total in d1. One long sum would round too far.

// func gaussSumSIMD(x [][]float32, at, lag int, weights []float32, scale float32) float32
TEXT ·gaussSumSIMD(SB), NOSPLIT, $0-40
	MOVW x_base+0(FP), R0
	MOVW x_len+4(FP), R1
	MOVW at+12(FP), R2 // the later point
	MOVW lag+16(FP), R3
	SUB  R3, R2, R3    // the earlier point
	MOVW weights_base+20(FP), R4
	MOVW weights_len+24(FP), R5
	MOVW $·gaussConstants+4(SB), R12
	WORD $0xf4acccad // vld1.32 {d12[], d13[]}, [r12]! // q6 is the largest t
	WORD $0xf4acecad // vld1.32 {d14[], d15[]}, [r12]! // q7 rounds
	WORD $0xf4ac080d // vld1.32 {d0[0]}, [r12]! // d0[0] and q1 to q5 are the coefficients
	WORD $0xf4ac2cad // vld1.32 {d2[], d3[]}, [r12]!
	WORD $0xf4ac4cad // vld1.32 {d4[], d5[]}, [r12]!
	WORD $0xf4ac6cad // vld1.32 {d6[], d7[]}, [r12]!
	WORD $0xf4ac8cad // vld1.32 {d8[], d9[]}, [r12]!
	WORD $0xf4acacaf // vld1.32 {d10[], d11[]}, [r12]
	MOVW scale+32(FP), R6
	WORD $0xee206b10 // vmov.32 d0[1], r6
	WORD $0xf2801010 // vmov.i32 d1, #0

step:
	WORD $0xf2c0c050 // vmov.i32 q14, #0
	WORD $0xf2c0e050 // vmov.i32 q15, #0

pairs:
	WORD $0xf2c00050 // vmov.i32 q8, #0
	WORD $0xf2c02050 // vmov.i32 q9, #0
	MOVW R0, R6
	MOVW R1, R7

coordinates:
	// t += ((a - b) scale)²
	MOVW.P 12(R6), R8
	ADD R2<<2, R8, R9
	ADD R3<<2, R8, R8
	WORD $0xf469428f // vld1.32 {q10, q11}, [r9]
	WORD $0xf468828f // vld1.32 {q12, q13}, [r8]
	WORD $0xf2644de8 // vsub.f32 q10, q10, q12
	WORD $0xf2666dea // vsub.f32 q11, q11, q13
	WORD $0xf3e449e0 // vmul.f32 q10, q10, d0[1]
	WORD $0xf3e669e0 // vmul.f32 q11, q11, d0[1]
	WORD $0xf2440df4 // vmla.f32 q8, q10, q10
	WORD $0xf2462df6 // vmla.f32 q9, q11, q11
	SUB.S $1, R7
	BGT coordinates

	// 2^-t
	WORD $0xf36006dc // vmin.u32 q8, q8, q6
	WORD $0xf36226dc // vmin.u32 q9, q9, q6
	WORD $0xf26e4d60 // vsub.f32 q10, q7, q8 // -round(t), in the low bits
	WORD $0xf26e6d62 // vsub.f32 q11, q7, q9 // -round(t), in the low bits
	WORD $0xf26e8d64 // vsub.f32 q12, q7, q10
	WORD $0xf26ead66 // vsub.f32 q13, q7, q11
	WORD $0xf2680de0 // vsub.f32 q8, q12, q8 // f = round(t) - t
	WORD $0xf26a2de2 // vsub.f32 q9, q13, q9 // f = round(t) - t
	WORD $0xf3e089c0 // vmul.f32 q12, q8, d0[0] // 2^f, by Horner's rule
	WORD $0xf3e2a9c0 // vmul.f32 q13, q9, d0[0] // 2^f, by Horner's rule
	WORD $0xf2488dc2 // vadd.f32 q12, q12, q1
	WORD $0xf24aadc2 // vadd.f32 q13, q13, q1
	WORD $0xf3488df0 // vmul.f32 q12, q12, q8
	WORD $0xf34aadf2 // vmul.f32 q13, q13, q9
	WORD $0xf2488dc4 // vadd.f32 q12, q12, q2
	WORD $0xf24aadc4 // vadd.f32 q13, q13, q2
	WORD $0xf3488df0 // vmul.f32 q12, q12, q8
	WORD $0xf34aadf2 // vmul.f32 q13, q13, q9
	WORD $0xf2488dc6 // vadd.f32 q12, q12, q3
	WORD $0xf24aadc6 // vadd.f32 q13, q13, q3
	WORD $0xf3488df0 // vmul.f32 q12, q12, q8
	WORD $0xf34aadf2 // vmul.f32 q13, q13, q9
	WORD $0xf2488dc8 // vadd.f32 q12, q12, q4
	WORD $0xf24aadc8 // vadd.f32 q13, q13, q4
	WORD $0xf3488df0 // vmul.f32 q12, q12, q8
	WORD $0xf34aadf2 // vmul.f32 q13, q13, q9
	WORD $0xf2488dca // vadd.f32 q12, q12, q5
	WORD $0xf2f74574 // vshl.i32 q10, q10, #23
	WORD $0xf24aadca // vadd.f32 q13, q13, q5
	WORD $0xf2f76576 // vshl.i32 q11, q11, #23
	WORD $0xf26888e4 // vadd.i32 q12, q12, q10 // -round(t) joins the exponent
	WORD $0xf26aa8e6 // vadd.i32 q13, q13, q11 // -round(t) joins the exponent
	WORD $0xf464028d // vld1.32 {q8, q9}, [r4]!
	WORD $0xf248cdf0 // vmla.f32 q14, q12, q8
	WORD $0xf24aedf2 // vmla.f32 q15, q13, q9

	ADD $8, R2
	ADD $8, R3
	SUB $8, R5
	TST $31, R5
	BNE pairs

	WORD $0xf24ccdee // vadd.f32 q14, q14, q15
	WORD $0xf24ccdad // vadd.f32 d28, d28, d29
	WORD $0xf2011d2c // vadd.f32 d1, d1, d28
	CMP $0, R5
	BNE step

	WORD $0xf3010d01 // vpadd.f32 d0, d1, d1
	WORD $0xee100b10 // vmov.32 r0, d0[0]
	MOVW R0, ret+36(FP)
	RET
