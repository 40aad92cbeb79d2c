// Code generated from neon/pull.asm by "make neon". DO NOT EDIT.

//go:build !noasm

#include "textflag.h"

// Both functions take four values at a time.
//
//	R2 bytes of y   R3 bytes of a sample   R7 the end of pulls   R8 the row of pulls   R9 the window's sample

// func measurePullsSIMD(pulls, sums, nearest, y, past []float32, width int, rate float32)
TEXT ·measurePullsSIMD(SB), NOSPLIT, $0-68
	MOVW $·gaussConstants+4(SB), R12
	WORD $0xf4acccad // vld1.32 {d12[], d13[]}, [r12]! // q6 is the largest t
	WORD $0xf4acecad // vld1.32 {d14[], d15[]}, [r12]! // q7 rounds
	WORD $0xf4ac080d // vld1.32 {d0[0]}, [r12]! // d0[0] and q1 to q5 are the coefficients
	WORD $0xf4ac2cad // vld1.32 {d2[], d3[]}, [r12]!
	WORD $0xf4ac4cad // vld1.32 {d4[], d5[]}, [r12]!
	WORD $0xf4ac6cad // vld1.32 {d6[], d7[]}, [r12]!
	WORD $0xf4ac8cad // vld1.32 {d8[], d9[]}, [r12]!
	WORD $0xf4acacaf // vld1.32 {d10[], d11[]}, [r12]
	MOVW rate+64(FP), R6
	WORD $0xee206b10 // vmov.32 d0[1], r6
	MOVW width+60(FP), R3
	RSB  $1, R3, R6
	WORD $0xeeae6b90 // vdup.32 q15, r6 // all ones for I/Q, and 0 for real samples
	MOVW R3<<2, R3
	MOVW pulls_base+0(FP), R0
	MOVW pulls_len+4(FP), R7
	ADD  R7<<2, R0, R7
	MOVW sums_base+12(FP), R6
	MOVW nearest_base+24(FP), R12
	MOVW y_base+36(FP), R4
	MOVW y_len+40(FP), R5
	MOVW R5<<2, R2
	MOVW past_base+48(FP), R1

	// q11 is y, q13 the least square and q14 the sum.
four:
	WORD $0xf4646a8d // vld1.32 {q11}, [r4]!
	WORD $0xf2c0a070 // vmvn.i32 q13, #0
	MOVW R0, R8
	MOVW R1, R9

search:
	WORD $0xf4698a83 // vld1.32 {q12}, [r9], r3
	WORD $0xf2668de8 // vsub.f32 q12, q11, q12
	WORD $0xf3480df8 // vmul.f32 q8, q12, q12
	WORD $0xf3f82060 // vrev64.32 q9, q8
	WORD $0xf24221fe // vand q9, q9, q15
	WORD $0xf2400de2 // vadd.f32 q8, q8, q9
	WORD $0xf36aa6f0 // vmin.u32 q13, q13, q8 // as integers, so that NaN loses
	ADD R2, R8
	CMP R7, R8
	BLO search

	MOVW R0, R8
	MOVW R1, R9
	WORD $0xf2c0c050 // vmov.i32 q14, #0

sum:
	WORD $0xf4698a83 // vld1.32 {q12}, [r9], r3
	WORD $0xf2668de8 // vsub.f32 q12, q11, q12
	WORD $0xf3480df8 // vmul.f32 q8, q12, q12
	WORD $0xf3f82060 // vrev64.32 q9, q8
	WORD $0xf24221fe // vand q9, q9, q15
	WORD $0xf2400de2 // vadd.f32 q8, q8, q9
	WORD $0xf2600dea // vsub.f32 q8, q8, q13
	WORD $0xf3e009e0 // vmul.f32 q8, q8, d0[1]
	// 2^-t
	WORD $0xf36006dc // vmin.u32 q8, q8, q6
	WORD $0xf26e2d60 // vsub.f32 q9, q7, q8 // -round(t), in the low bits
	WORD $0xf26e4d62 // vsub.f32 q10, q7, q9
	WORD $0xf2640de0 // vsub.f32 q8, q10, q8 // f = round(t) - t
	WORD $0xf3e049c0 // vmul.f32 q10, q8, d0[0] // 2^f, by Horner's rule
	WORD $0xf2444dc2 // vadd.f32 q10, q10, q1
	WORD $0xf3444df0 // vmul.f32 q10, q10, q8
	WORD $0xf2444dc4 // vadd.f32 q10, q10, q2
	WORD $0xf3444df0 // vmul.f32 q10, q10, q8
	WORD $0xf2444dc6 // vadd.f32 q10, q10, q3
	WORD $0xf3444df0 // vmul.f32 q10, q10, q8
	WORD $0xf2444dc8 // vadd.f32 q10, q10, q4
	WORD $0xf3444df0 // vmul.f32 q10, q10, q8
	WORD $0xf2444dca // vadd.f32 q10, q10, q5
	WORD $0xf2f72572 // vshl.i32 q9, q9, #23
	WORD $0xf26448e2 // vadd.i32 q10, q10, q9 // -round(t) joins the exponent
	WORD $0xf24ccde4 // vadd.f32 q14, q14, q10
	WORD $0xf3488df4 // vmul.f32 q12, q12, q10
	WORD $0xf4488a82 // vst1.32 {q12}, [r8], r2
	CMP R7, R8
	BLO sum

	WORD $0xf446ca8d // vst1.32 {q14}, [r6]!
	WORD $0xf44caa8d // vst1.32 {q13}, [r12]!
	ADD $16, R0
	ADD $16, R1
	SUB.S $4, R5
	BGT four
	RET

// func sharePullsSIMD(onY, onPast, pulls, weights []float32, width int)
TEXT ·sharePullsSIMD(SB), NOSPLIT, $0-52
	MOVW onY_base+0(FP), R4
	MOVW onPast_base+12(FP), R1
	MOVW pulls_base+24(FP), R0
	MOVW pulls_len+28(FP), R7
	ADD  R7<<2, R0, R7
	MOVW weights_base+36(FP), R6
	MOVW weights_len+40(FP), R5
	MOVW R5<<2, R2
	MOVW width+48(FP), R3
	MOVW R3<<2, R3

four:
	WORD $0xf4260a8d // vld1.32 {q0}, [r6]!
	WORD $0xf4242a8f // vld1.32 {q1}, [r4]
	MOVW R0, R8
	MOVW R1, R9

window:
	WORD $0xf4284a82 // vld1.32 {q2}, [r8], r2
	WORD $0xf4296a8f // vld1.32 {q3}, [r9]
	WORD $0xf3044d50 // vmul.f32 q2, q2, q0
	WORD $0xf2022d44 // vadd.f32 q1, q1, q2
	WORD $0xf2066d44 // vadd.f32 q3, q3, q2
	WORD $0xf4096a83 // vst1.32 {q3}, [r9], r3
	CMP R7, R8
	BLO window

	WORD $0xf4042a8d // vst1.32 {q1}, [r4]!
	ADD $16, R0
	ADD $16, R1
	SUB.S $4, R5
	BGT four
	RET
