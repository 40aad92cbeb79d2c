// Code generated from neon/resample.asm by "make neon". DO NOT EDIT.

//go:build !noasm

#include "textflag.h"

//	R0 dst   R1 floats of dst left   R2 x   R3 bank   R4 bytes of a row   R5 rows
//	R6 the fraction of at   R7 its whole part   R8 window   R9 row   R12 its end

// LOCATE finds the window and the row, for samples of 1<<shift bytes, and takes a step.
#define LOCATE(shift) \
	ADD   R7<<shift, R2, R8   \
	MULLU R5, R6, (R9, R12)   \
	MULA  R9, R4, R3, R9      \
	MOVW  step_lo+56(FP), R12 \
	ADD.S R12, R6             \
	MOVW  step_hi+60(FP), R12 \
	ADC   R12, R7             \
	ADD   R4, R9, R12

// func resampleSIMD(dst, x, bank []float32, rowLen, rows, width int, at, step uint64)
TEXT ·resampleSIMD(SB), NOSPLIT, $0-64
	MOVW dst_base+0(FP), R0
	MOVW dst_len+4(FP), R1
	MOVW x_base+12(FP), R2
	MOVW bank_base+24(FP), R3
	MOVW rowLen+36(FP), R4
	MOVW rows+40(FP), R5
	MOVW width+44(FP), R8
	MOVW at_lo+48(FP), R6
	MOVW at_hi+52(FP), R7
	MOVW R4<<2, R4
	CMP  $2, R8
	BEQ  iq

real:
	LOCATE(2)
	WORD $0xf4a84caf // vld1.32 {d4[], d5[]}, [r8]
	WORD $0xf2800050 // vmov.i32 q0, #0
	WORD $0xf2802050 // vmov.i32 q1, #0

realTaps:
	WORD $0xf428828d // vld1.32 {q4, q5}, [r8]!
	WORD $0xf429c28d // vld1.32 {q6, q7}, [r9]!
	WORD $0xf2288d44 // vsub.f32 q4, q4, q2
	WORD $0xf22aad44 // vsub.f32 q5, q5, q2
	WORD $0xf2080d5c // vmla.f32 q0, q4, q6
	WORD $0xf20a2d5e // vmla.f32 q1, q5, q7
	CMP R12, R9
	BNE realTaps
	WORD $0xf2000d42 // vadd.f32 q0, q0, q1
	WORD $0xf2000d01 // vadd.f32 d0, d0, d1
	WORD $0xf3000d00 // vpadd.f32 d0, d0, d0
	WORD $0xf2000d04 // vadd.f32 d0, d0, d4
	WORD $0xf480080d // vst1.32 {d0[0]}, [r0]!
	SUB.S $1, R1
	BGT real
	RET

iq:
	LOCATE(3)
	WORD $0xf428478f // vld1.32 {d4}, [r8]
	WORD $0xf2245114 // vorr d5, d4, d4
	WORD $0xf2800050 // vmov.i32 q0, #0
	WORD $0xf2802050 // vmov.i32 q1, #0

iqTaps:
	WORD $0xf428828d // vld1.32 {q4, q5}, [r8]!
	WORD $0xf429c28d // vld1.32 {q6, q7}, [r9]!
	WORD $0xf2288d44 // vsub.f32 q4, q4, q2
	WORD $0xf22aad44 // vsub.f32 q5, q5, q2
	WORD $0xf2080d5c // vmla.f32 q0, q4, q6
	WORD $0xf20a2d5e // vmla.f32 q1, q5, q7
	CMP R12, R9
	BNE iqTaps
	WORD $0xf2000d42 // vadd.f32 q0, q0, q1
	WORD $0xf2000d01 // vadd.f32 d0, d0, d1
	WORD $0xf2000d04 // vadd.f32 d0, d0, d4
	WORD $0xf400078d // vst1.32 {d0}, [r0]!
	SUB.S $2, R1
	BGT iq
	RET
