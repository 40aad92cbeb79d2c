// Code generated from neon/rotate.asm by "make neon". DO NOT EDIT.

//go:build !noasm

#include "textflag.h"

// func rotateSIMD(dst, x, table []complex64, cos, sin float32)
TEXT ·rotateSIMD(SB), NOSPLIT, $0-44
	MOVW dst_base+0(FP), R0
	MOVW x_base+12(FP), R1
	MOVW x_len+16(FP), R2
	MOVW table_base+24(FP), R3
	MOVW cos+36(FP), R4
	MOVW sin+40(FP), R5
	WORD $0xec454b10 // vmov d0, r4, r5

four:
	WORD $0xf423438d // vld2.32 {q2, q3}, [r3]!
	WORD $0xf421c38d // vld2.32 {q6, q7}, [r1]!
	WORD $0xf3a48940 // vmul.f32 q4, q2, d0[0]
	WORD $0xf3a6a940 // vmul.f32 q5, q3, d0[0]
	WORD $0xf3a68560 // vmls.f32 q4, q3, d0[1]
	WORD $0xf3a4a160 // vmla.f32 q5, q2, d0[1]
	WORD $0xf30c4d58 // vmul.f32 q2, q6, q4
	WORD $0xf30e6d58 // vmul.f32 q3, q7, q4
	WORD $0xf22e4d5a // vmls.f32 q2, q7, q5
	WORD $0xf20c6d5a // vmla.f32 q3, q6, q5
	WORD $0xf400438d // vst2.32 {q2, q3}, [r0]!
	SUB.S $4, R2
	BGT four
	RET
