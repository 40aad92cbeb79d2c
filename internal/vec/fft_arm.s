// Code generated from neon/fft.asm by "make neon". DO NOT EDIT.

//go:build !noasm

#include "textflag.h"

// func butterfliesSIMD(x []complex64, span int, w1, w2, w3 []complex64)
TEXT ·butterfliesSIMD(SB), NOSPLIT, $0-52
	MOVW x_base+0(FP), R3
	MOVW x_len+4(FP), R4
	ADD  R4<<3, R3, R4 // the end of x
	MOVW span+12(FP), R5
	MOVW w1_base+16(FP), R7
	MOVW w2_base+28(FP), R8
	MOVW w3_base+40(FP), R9

block:
	// R0 to R3 are the quarters. R3 ends at the next block.
	MOVW R3, R0
	ADD  R5<<3, R0, R1
	ADD  R5<<3, R1, R2
	ADD  R5<<3, R2, R3
	MOVW R5, R6
	WORD $0xf427078d // vld1.32 {d0}, [r7]!
	WORD $0xf428178d // vld1.32 {d1}, [r8]!
	WORD $0xf429278d // vld1.32 {d2}, [r9]!

four:
	WORD $0xf461438f // vld2.32 {q10, q11}, [r1]
	WORD $0xf462838f // vld2.32 {q12, q13}, [r2]
	WORD $0xf463c38f // vld2.32 {q14, q15}, [r3]
	WORD $0xf460038f // vld2.32 {q8, q9}, [r0]
	WORD $0xf3a449c0 // vmul.f32 q2, q10, d0[0]
	WORD $0xf3a669c0 // vmul.f32 q3, q11, d0[0]
	WORD $0xf3a645e0 // vmls.f32 q2, q11, d0[1]
	WORD $0xf3a461e0 // vmla.f32 q3, q10, d0[1]
	WORD $0xf3a889c1 // vmul.f32 q4, q12, d1[0]
	WORD $0xf3aaa9c1 // vmul.f32 q5, q13, d1[0]
	WORD $0xf3aa85e1 // vmls.f32 q4, q13, d1[1]
	WORD $0xf3a8a1e1 // vmla.f32 q5, q12, d1[1]
	WORD $0xf3acc9c2 // vmul.f32 q6, q14, d2[0]
	WORD $0xf3aee9c2 // vmul.f32 q7, q15, d2[0]
	WORD $0xf3aec5e2 // vmls.f32 q6, q15, d2[1]
	WORD $0xf3ace1e2 // vmla.f32 q7, q14, d2[1]
	WORD $0xf2404dc8 // vadd.f32 q10, q8, q4 // a + c
	WORD $0xf2426dca // vadd.f32 q11, q9, q5
	WORD $0xf2600dc8 // vsub.f32 q8, q8, q4 // a - c
	WORD $0xf2622dca // vsub.f32 q9, q9, q5
	WORD $0xf2048d4c // vadd.f32 q4, q2, q6 // b + d
	WORD $0xf206ad4e // vadd.f32 q5, q3, q7
	WORD $0xf2244d4c // vsub.f32 q2, q2, q6 // b - d
	WORD $0xf2266d4e // vsub.f32 q3, q3, q7
	WORD $0xf2408dc6 // vadd.f32 q12, q8, q3 // (a - c) - j(b - d)
	WORD $0xf262adc4 // vsub.f32 q13, q9, q2
	WORD $0xf260cdc6 // vsub.f32 q14, q8, q3 // (a - c) + j(b - d)
	WORD $0xf242edc4 // vadd.f32 q15, q9, q2
	WORD $0xf2440dc8 // vadd.f32 q8, q10, q4 // (a + c) + (b + d)
	WORD $0xf2462dca // vadd.f32 q9, q11, q5
	WORD $0xf2644dc8 // vsub.f32 q10, q10, q4 // (a + c) - (b + d)
	WORD $0xf2666dca // vsub.f32 q11, q11, q5
	WORD $0xf442838d // vst2.32 {q12, q13}, [r2]!
	WORD $0xf443c38d // vst2.32 {q14, q15}, [r3]!
	WORD $0xf440038d // vst2.32 {q8, q9}, [r0]!
	WORD $0xf441438d // vst2.32 {q10, q11}, [r1]!
	SUB.S $4, R6
	BGT four

	CMP R4, R3
	BLO block
	RET

// func lastButterfliesSIMD(x, w1, w2, w3 []complex64)
TEXT ·lastButterfliesSIMD(SB), NOSPLIT, $0-48
	MOVW x_base+0(FP), R0
	MOVW x_len+4(FP), R4
	MOVW w1_base+12(FP), R7
	MOVW w2_base+24(FP), R8
	MOVW w3_base+36(FP), R9
	MOVW R0, R1

four:
	// Each load takes one block, and leaves a beside c, and b beside d.
	WORD $0xf460018d // vld4.32 {d16, d18, d20, d22}, [r0]!
	WORD $0xf460118d // vld4.32 {d17, d19, d21, d23}, [r0]!
	WORD $0xf460818d // vld4.32 {d24, d26, d28, d30}, [r0]!
	WORD $0xf460918d // vld4.32 {d25, d27, d29, d31}, [r0]!
	WORD $0xf3fa0168 // vuzp.32 q8, q12
	WORD $0xf3fa216a // vuzp.32 q9, q13
	WORD $0xf3fa416c // vuzp.32 q10, q14
	WORD $0xf3fa616e // vuzp.32 q11, q15
	WORD $0xf427038d // vld2.32 {q0, q1}, [r7]!
	WORD $0xf3044dd0 // vmul.f32 q2, q10, q0
	WORD $0xf3066dd0 // vmul.f32 q3, q11, q0
	WORD $0xf2264dd2 // vmls.f32 q2, q11, q1
	WORD $0xf2046dd2 // vmla.f32 q3, q10, q1
	WORD $0xf428038d // vld2.32 {q0, q1}, [r8]!
	WORD $0xf3088dd0 // vmul.f32 q4, q12, q0
	WORD $0xf30aadd0 // vmul.f32 q5, q13, q0
	WORD $0xf22a8dd2 // vmls.f32 q4, q13, q1
	WORD $0xf208add2 // vmla.f32 q5, q12, q1
	WORD $0xf429038d // vld2.32 {q0, q1}, [r9]!
	WORD $0xf30ccdd0 // vmul.f32 q6, q14, q0
	WORD $0xf30eedd0 // vmul.f32 q7, q15, q0
	WORD $0xf22ecdd2 // vmls.f32 q6, q15, q1
	WORD $0xf20cedd2 // vmla.f32 q7, q14, q1
	WORD $0xf2404dc8 // vadd.f32 q10, q8, q4 // a + c
	WORD $0xf2426dca // vadd.f32 q11, q9, q5
	WORD $0xf2600dc8 // vsub.f32 q8, q8, q4 // a - c
	WORD $0xf2622dca // vsub.f32 q9, q9, q5
	WORD $0xf2048d4c // vadd.f32 q4, q2, q6 // b + d
	WORD $0xf206ad4e // vadd.f32 q5, q3, q7
	WORD $0xf2244d4c // vsub.f32 q2, q2, q6 // b - d
	WORD $0xf2266d4e // vsub.f32 q3, q3, q7
	WORD $0xf2408dc6 // vadd.f32 q12, q8, q3 // (a - c) - j(b - d)
	WORD $0xf262adc4 // vsub.f32 q13, q9, q2
	WORD $0xf260cdc6 // vsub.f32 q14, q8, q3 // (a - c) + j(b - d)
	WORD $0xf242edc4 // vadd.f32 q15, q9, q2
	WORD $0xf2440dc8 // vadd.f32 q8, q10, q4 // (a + c) + (b + d)
	WORD $0xf2462dca // vadd.f32 q9, q11, q5
	WORD $0xf2644dc8 // vsub.f32 q10, q10, q4 // (a + c) - (b + d)
	WORD $0xf2666dca // vsub.f32 q11, q11, q5
	WORD $0xf3fa01e8 // vzip.32 q8, q12
	WORD $0xf3fa21ea // vzip.32 q9, q13
	WORD $0xf3fa41ec // vzip.32 q10, q14
	WORD $0xf3fa61ee // vzip.32 q11, q15
	WORD $0xf441018d // vst4.32 {d16, d18, d20, d22}, [r1]!
	WORD $0xf441118d // vst4.32 {d17, d19, d21, d23}, [r1]!
	WORD $0xf441818d // vst4.32 {d24, d26, d28, d30}, [r1]!
	WORD $0xf441918d // vst4.32 {d25, d27, d29, d31}, [r1]!
	SUB.S $16, R4
	BGT four
	RET

// func productSIMD(dst, a, b []complex64)
TEXT ·productSIMD(SB), NOSPLIT, $0-36
	MOVW dst_base+0(FP), R0
	MOVW a_base+12(FP), R1
	MOVW a_len+16(FP), R3
	MOVW b_base+24(FP), R2

four:
	WORD $0xf421038d // vld2.32 {q0, q1}, [r1]!
	WORD $0xf422438d // vld2.32 {q2, q3}, [r2]!
	WORD $0xf3008d54 // vmul.f32 q4, q0, q2
	WORD $0xf302ad54 // vmul.f32 q5, q1, q2
	WORD $0xf2228d56 // vmls.f32 q4, q1, q3
	WORD $0xf200ad56 // vmla.f32 q5, q0, q3
	WORD $0xf400838d // vst2.32 {q4, q5}, [r0]!
	SUB.S $4, R3
	BGT four
	RET

// func addCrossSpectrumSIMD(dst, a, b []complex64, weight float32)
TEXT ·addCrossSpectrumSIMD(SB), NOSPLIT, $0-40
	MOVW dst_base+0(FP), R0
	MOVW a_base+12(FP), R1
	MOVW a_len+16(FP), R3
	MOVW b_base+24(FP), R2
	MOVW weight+36(FP), R4
	WORD $0xeea04b90 // vdup.32 q8, r4

four:
	WORD $0xf421038d // vld2.32 {q0, q1}, [r1]!
	WORD $0xf422438d // vld2.32 {q2, q3}, [r2]!
	WORD $0xf420c38f // vld2.32 {q6, q7}, [r0]
	WORD $0xf3b967c6 // vneg.f32 q3, q3
	WORD $0xf3008d54 // vmul.f32 q4, q0, q2
	WORD $0xf302ad54 // vmul.f32 q5, q1, q2
	WORD $0xf2228d56 // vmls.f32 q4, q1, q3
	WORD $0xf200ad56 // vmla.f32 q5, q0, q3
	WORD $0xf208cd70 // vmla.f32 q6, q4, q8
	WORD $0xf20aed70 // vmla.f32 q7, q5, q8
	WORD $0xf400c38d // vst2.32 {q6, q7}, [r0]!
	SUB.S $4, R3
	BGT four
	RET
