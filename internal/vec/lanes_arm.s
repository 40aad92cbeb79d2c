// Code generated from neon/lanes.asm by "make neon". DO NOT EDIT.

//go:build !noasm

#include "textflag.h"

// func bellSIMD(dst, i, q []Lanes, b *Bell, floor float32)
TEXT ·bellSIMD(SB), NOSPLIT, $0-44
	MOVW dst_base+0(FP), R0
	MOVW dst_len+4(FP), R1
	MOVW i_base+12(FP), R2
	MOVW q_base+24(FP), R3
	MOVW b+36(FP), R4
	MOVW floor+40(FP), R5
	MOVW $·gaussConstants+4(SB), R12
	WORD $0xf4acccad // vld1.32 {d12[], d13[]}, [r12]! // q6 is the largest t
	WORD $0xf4acecad // vld1.32 {d14[], d15[]}, [r12]! // q7 rounds
	WORD $0xf4ac080d // vld1.32 {d0[0]}, [r12]! // d0[0] and q1 to q5 are the coefficients
	WORD $0xf4ac2cad // vld1.32 {d2[], d3[]}, [r12]!
	WORD $0xf4ac4cad // vld1.32 {d4[], d5[]}, [r12]!
	WORD $0xf4ac6cad // vld1.32 {d6[], d7[]}, [r12]!
	WORD $0xf4ac8cad // vld1.32 {d8[], d9[]}, [r12]!
	WORD $0xf4acacaf // vld1.32 {d10[], d11[]}, [r12]
	WORD $0xeeac5b10 // vdup.32 q6, r5 // the largest t
	WORD $0xf4e4ccad // vld1.32 {d28[], d29[]}, [r4]! // q14 = I
	WORD $0xf4e4ecad // vld1.32 {d30[], d31[]}, [r4]! // q15 = Q
	WORD $0xf424178f // vld1.32 {d1}, [r4] // the scale and the height
	WORD $0xf3410d11 // vmul.f32 d16, d1, d1
	WORD $0xee105b90 // vmov.32 r5, d16[0]
	WORD $0xee015b10 // vmov.32 d1[0], r5

row:
	WORD $0xf462428d // vld1.32 {q10, q11}, [r2]!
	WORD $0xf463828d // vld1.32 {q12, q13}, [r3]!
	WORD $0xf2644dec // vsub.f32 q10, q10, q14
	WORD $0xf2666dec // vsub.f32 q11, q11, q14
	WORD $0xf2688dee // vsub.f32 q12, q12, q15
	WORD $0xf26aadee // vsub.f32 q13, q13, q15
	WORD $0xf3440df4 // vmul.f32 q8, q10, q10
	WORD $0xf3462df6 // vmul.f32 q9, q11, q11
	WORD $0xf2480df8 // vmla.f32 q8, q12, q12
	WORD $0xf24a2dfa // vmla.f32 q9, q13, q13
	WORD $0xf3e009c1 // vmul.f32 q8, q8, d1[0]
	WORD $0xf3e229c1 // vmul.f32 q9, q9, d1[0]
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
	WORD $0xf3e889e1 // vmul.f32 q12, q12, d1[1]
	WORD $0xf3eaa9e1 // vmul.f32 q13, q13, d1[1]
	WORD $0xf440828d // vst1.32 {q12, q13}, [r0]!
	SUB.S $1, R1
	BGT row
	RET

// func recurseSIMD(states, weights, sums *Lanes, edges []Edge, fanIn, stride, steps, step int, floor float32)
TEXT ·recurseSIMD(SB), NOSPLIT, $0-44
	MOVW states+0(FP), R0
	MOVW weights+4(FP), R1
	MOVW sums+8(FP), R2
	MOVW edges_base+12(FP), R3
	MOVW edges_len+16(FP), R4
	ADD  R4<<3, R3, R4 // the end of the edges
	MOVW stride+28(FP), R6
	MOVW steps+32(FP), R7
	MOVW floor+40(FP), R5
	WORD $0xeea05b90 // vdup.32 q8, r5

step:
	MOVW edges_base+12(FP), R3
	MOVW step+36(FP), R8
	ADD  R8<<5, R0, R9 // the state to write
	WORD $0xf2804050 // vmov.i32 q2, #0
	WORD $0xf2806050 // vmov.i32 q3, #0

state:
	MOVW fanIn+24(FP), R5
	WORD $0xf2800050 // vmov.i32 q0, #0
	WORD $0xf2802050 // vmov.i32 q1, #0

edge:
	MOVW.P 4(R3), R8
	MOVW.P 4(R3), R12
	ADD    R8<<5, R0, R8
	ADD    R12<<5, R1, R12
	WORD $0xf428828f // vld1.32 {q4, q5}, [r8]
	WORD $0xf42cc28f // vld1.32 {q6, q7}, [r12]
	WORD $0xf2080d5c // vmla.f32 q0, q4, q6
	WORD $0xf20a2d5e // vmla.f32 q1, q5, q7
	SUB.S $1, R5
	BGT edge

	WORD $0xf409028f // vst1.32 {q0, q1}, [r9]
	WORD $0xf2044d40 // vadd.f32 q2, q2, q0 // the total
	WORD $0xf2066d42 // vadd.f32 q3, q3, q1
	ADD R6<<5, R9
	CMP R4, R3
	BLO state

	// This NEON cannot divide. Each of Newton's steps doubles the 8 bits of its estimate.
	WORD $0xf402428f // vst1.32 {q2, q3}, [r2]
	WORD $0xf3bbc544 // vrecpe.f32 q6, q2
	WORD $0xf3bbe546 // vrecpe.f32 q7, q3
	WORD $0xf20c8f54 // vrecps.f32 q4, q6, q2
	WORD $0xf20eaf56 // vrecps.f32 q5, q7, q3
	WORD $0xf30ccd58 // vmul.f32 q6, q6, q4
	WORD $0xf30eed5a // vmul.f32 q7, q7, q5
	WORD $0xf20c8f54 // vrecps.f32 q4, q6, q2
	WORD $0xf20eaf56 // vrecps.f32 q5, q7, q3
	WORD $0xf30ccd58 // vmul.f32 q6, q6, q4
	WORD $0xf30eed5a // vmul.f32 q7, q7, q5
	MOVW step+36(FP), R8
	ADD  R8<<5, R0

scale:
	SUB R6<<5, R9
	WORD $0xf429028f // vld1.32 {q0, q1}, [r9]
	WORD $0xf3000d5c // vmul.f32 q0, q0, q6
	WORD $0xf3022d5e // vmul.f32 q1, q1, q7
	WORD $0xf2000d60 // vadd.f32 q0, q0, q8
	WORD $0xf2022d60 // vadd.f32 q1, q1, q8
	WORD $0xf409028f // vst1.32 {q0, q1}, [r9]
	CMP R0, R9
	BNE scale

	ADD R8<<5, R1
	ADD R8<<5, R2
	SUB.S $1, R7
	BGT step
	RET

// func correlateLanesSIMD(dst *[9]float32, weights, x []Lanes)
TEXT ·correlateLanesSIMD(SB), NOSPLIT, $0-28
	MOVW dst+0(FP), R0
	MOVW weights_base+4(FP), R1
	MOVW weights_len+8(FP), R2
	MOVW x_base+16(FP), R3
	WORD $0xf280e050 // vmov.i32 q7, #0
	WORD $0xf2c00050 // vmov.i32 q8, #0
	WORD $0xf2c02050 // vmov.i32 q9, #0
	WORD $0xf2c04050 // vmov.i32 q10, #0
	WORD $0xf2c06050 // vmov.i32 q11, #0
	WORD $0xf2c08050 // vmov.i32 q12, #0
	WORD $0xf2c0a050 // vmov.i32 q13, #0
	WORD $0xf2c0c050 // vmov.i32 q14, #0
	WORD $0xf2c0e050 // vmov.i32 q15, #0

row:
	WORD $0xf421028d // vld1.32 {q0, q1}, [r1]!
	WORD $0xf423428d // vld1.32 {q2, q3}, [r3]!
	WORD $0xf3044d50 // vmul.f32 q2, q2, q0
	WORD $0xf2064d52 // vmla.f32 q2, q3, q1
	WORD $0xf20eed44 // vadd.f32 q7, q7, q2
	WORD $0xf423428d // vld1.32 {q2, q3}, [r3]!
	WORD $0xf3044d50 // vmul.f32 q2, q2, q0
	WORD $0xf2064d52 // vmla.f32 q2, q3, q1
	WORD $0xf2400dc4 // vadd.f32 q8, q8, q2
	WORD $0xf423428d // vld1.32 {q2, q3}, [r3]!
	WORD $0xf3044d50 // vmul.f32 q2, q2, q0
	WORD $0xf2064d52 // vmla.f32 q2, q3, q1
	WORD $0xf2422dc4 // vadd.f32 q9, q9, q2
	WORD $0xf423428d // vld1.32 {q2, q3}, [r3]!
	WORD $0xf3044d50 // vmul.f32 q2, q2, q0
	WORD $0xf2064d52 // vmla.f32 q2, q3, q1
	WORD $0xf2444dc4 // vadd.f32 q10, q10, q2
	WORD $0xf423428d // vld1.32 {q2, q3}, [r3]!
	WORD $0xf3044d50 // vmul.f32 q2, q2, q0
	WORD $0xf2064d52 // vmla.f32 q2, q3, q1
	WORD $0xf2466dc4 // vadd.f32 q11, q11, q2
	WORD $0xf423428d // vld1.32 {q2, q3}, [r3]!
	WORD $0xf3044d50 // vmul.f32 q2, q2, q0
	WORD $0xf2064d52 // vmla.f32 q2, q3, q1
	WORD $0xf2488dc4 // vadd.f32 q12, q12, q2
	WORD $0xf423428d // vld1.32 {q2, q3}, [r3]!
	WORD $0xf3044d50 // vmul.f32 q2, q2, q0
	WORD $0xf2064d52 // vmla.f32 q2, q3, q1
	WORD $0xf24aadc4 // vadd.f32 q13, q13, q2
	WORD $0xf423428d // vld1.32 {q2, q3}, [r3]!
	WORD $0xf3044d50 // vmul.f32 q2, q2, q0
	WORD $0xf2064d52 // vmla.f32 q2, q3, q1
	WORD $0xf24ccdc4 // vadd.f32 q14, q14, q2
	WORD $0xf423428d // vld1.32 {q2, q3}, [r3]!
	WORD $0xf3044d50 // vmul.f32 q2, q2, q0
	WORD $0xf2064d52 // vmla.f32 q2, q3, q1
	WORD $0xf24eedc4 // vadd.f32 q15, q15, q2
	SUB $(8*32), R3 // back over nine rows, on by one
	SUB.S $1, R2
	BGT row

	WORD $0xf22e015e // vorr q0, q7, q7
	WORD $0xf3000d01 // vpadd.f32 d0, d0, d1
	WORD $0xf3000d00 // vpadd.f32 d0, d0, d0
	WORD $0xf480080d // vst1.32 {d0[0]}, [r0]!
	WORD $0xf22001f0 // vorr q0, q8, q8
	WORD $0xf3000d01 // vpadd.f32 d0, d0, d1
	WORD $0xf3000d00 // vpadd.f32 d0, d0, d0
	WORD $0xf480080d // vst1.32 {d0[0]}, [r0]!
	WORD $0xf22201f2 // vorr q0, q9, q9
	WORD $0xf3000d01 // vpadd.f32 d0, d0, d1
	WORD $0xf3000d00 // vpadd.f32 d0, d0, d0
	WORD $0xf480080d // vst1.32 {d0[0]}, [r0]!
	WORD $0xf22401f4 // vorr q0, q10, q10
	WORD $0xf3000d01 // vpadd.f32 d0, d0, d1
	WORD $0xf3000d00 // vpadd.f32 d0, d0, d0
	WORD $0xf480080d // vst1.32 {d0[0]}, [r0]!
	WORD $0xf22601f6 // vorr q0, q11, q11
	WORD $0xf3000d01 // vpadd.f32 d0, d0, d1
	WORD $0xf3000d00 // vpadd.f32 d0, d0, d0
	WORD $0xf480080d // vst1.32 {d0[0]}, [r0]!
	WORD $0xf22801f8 // vorr q0, q12, q12
	WORD $0xf3000d01 // vpadd.f32 d0, d0, d1
	WORD $0xf3000d00 // vpadd.f32 d0, d0, d0
	WORD $0xf480080d // vst1.32 {d0[0]}, [r0]!
	WORD $0xf22a01fa // vorr q0, q13, q13
	WORD $0xf3000d01 // vpadd.f32 d0, d0, d1
	WORD $0xf3000d00 // vpadd.f32 d0, d0, d0
	WORD $0xf480080d // vst1.32 {d0[0]}, [r0]!
	WORD $0xf22c01fc // vorr q0, q14, q14
	WORD $0xf3000d01 // vpadd.f32 d0, d0, d1
	WORD $0xf3000d00 // vpadd.f32 d0, d0, d0
	WORD $0xf480080d // vst1.32 {d0[0]}, [r0]!
	WORD $0xf22e01fe // vorr q0, q15, q15
	WORD $0xf3000d01 // vpadd.f32 d0, d0, d1
	WORD $0xf3000d00 // vpadd.f32 d0, d0, d0
	WORD $0xf480080d // vst1.32 {d0[0]}, [r0]!
	RET
