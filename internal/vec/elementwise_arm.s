// Code generated from neon/elementwise.asm by "make neon". DO NOT EDIT.

//go:build !noasm

#include "textflag.h"

// func normalizeSIMD(dst, x []float32, even, odd, gain float32) (peak uint32)
TEXT ·normalizeSIMD(SB), NOSPLIT, $0-40
	MOVW dst_base+0(FP), R0
	MOVW x_base+12(FP), R1
	MOVW x_len+16(FP), R2
	MOVW even+24(FP), R3
	MOVW odd+28(FP), R4
	MOVW gain+32(FP), R5
	WORD $0xec443b14 // vmov d4, r3, r4
	WORD $0xec443b15 // vmov d5, r3, r4
	WORD $0xeea65b10 // vdup.32 q3, r5
	WORD $0xf2808050 // vmov.i32 q4, #0 // the peak's bits

loop:
	WORD $0xf421028d // vld1.32 {q0, q1}, [r1]!
	WORD $0xf2200d44 // vsub.f32 q0, q0, q2
	WORD $0xf2222d44 // vsub.f32 q1, q1, q2
	WORD $0xf3000d56 // vmul.f32 q0, q0, q3
	WORD $0xf3022d56 // vmul.f32 q1, q1, q3
	WORD $0xf400028d // vst1.32 {q0, q1}, [r0]!
	WORD $0xf3b90740 // vabs.f32 q0, q0
	WORD $0xf3b92742 // vabs.f32 q1, q1
	WORD $0xf3200642 // vmax.u32 q0, q0, q1
	WORD $0xf3288640 // vmax.u32 q4, q4, q0
	SUB.S $8, R2
	BGT loop

	WORD $0xf3288a09 // vpmax.u32 d8, d8, d9
	WORD $0xf3288a08 // vpmax.u32 d8, d8, d8
	WORD $0xee180b10 // vmov.32 r0, d8[0]
	MOVW R0, peak+36(FP)
	RET

// func momentsSIMD(m *moments, x []float32)
TEXT ·momentsSIMD(SB), NOSPLIT, $0-16
	MOVW m+0(FP), R0
	MOVW x_base+4(FP), R1
	MOVW x_len+8(FP), R2
	WORD $0xf2804050 // vmov.i32 q2, #0
	WORD $0xf2806050 // vmov.i32 q3, #0
	WORD $0xf2808050 // vmov.i32 q4, #0

	// q2 has the sums, q3 the energy and q4 the largest square.
loop:
	WORD $0xf421028d // vld1.32 {q0, q1}, [r1]!
	WORD $0xf200ad42 // vadd.f32 q5, q0, q1
	WORD $0xf3000d50 // vmul.f32 q0, q0, q0
	WORD $0xf3022d52 // vmul.f32 q1, q1, q1
	WORD $0xf2044d4a // vadd.f32 q2, q2, q5
	WORD $0xf200ad42 // vadd.f32 q5, q0, q1
	WORD $0xf200cf42 // vmax.f32 q6, q0, q1
	WORD $0xf2066d4a // vadd.f32 q3, q3, q5
	WORD $0xf2088f4c // vmax.f32 q4, q4, q6
	SUB.S $8, R2
	BGT loop

	WORD $0xf2044d05 // vadd.f32 d4, d4, d5
	WORD $0xf3066d07 // vpadd.f32 d6, d6, d7
	WORD $0xf3066d06 // vpadd.f32 d6, d6, d6
	WORD $0xf3088f09 // vpmax.f32 d8, d8, d9
	WORD $0xf3088f08 // vpmax.f32 d8, d8, d8
	WORD $0xf400478d // vst1.32 {d4}, [r0]!
	WORD $0xf480680d // vst1.32 {d6[0]}, [r0]!
	WORD $0xf480880f // vst1.32 {d8[0]}, [r0]
	RET

// func mixSIMD(dst, x []float32, a, b float32)
TEXT ·mixSIMD(SB), NOSPLIT, $0-32
	MOVW dst_base+0(FP), R0
	MOVW x_base+12(FP), R1
	MOVW x_len+16(FP), R2
	MOVW a+24(FP), R3
	MOVW b+28(FP), R4
	WORD $0xec443b10 // vmov d0, r3, r4

loop:
	WORD $0xf420228f // vld1.32 {q1, q2}, [r0]
	WORD $0xf421628d // vld1.32 {q3, q4}, [r1]!
	WORD $0xf3a22940 // vmul.f32 q1, q1, d0[0]
	WORD $0xf3a44940 // vmul.f32 q2, q2, d0[0]
	WORD $0xf3a62160 // vmla.f32 q1, q3, d0[1]
	WORD $0xf3a84160 // vmla.f32 q2, q4, d0[1]
	WORD $0xf400228d // vst1.32 {q1, q2}, [r0]!
	SUB.S $8, R2
	BGT loop
	RET

// func multiplySIMD(dst, a, b []float32)
TEXT ·multiplySIMD(SB), NOSPLIT, $0-36
	MOVW dst_base+0(FP), R0
	MOVW a_base+12(FP), R1
	MOVW a_len+16(FP), R2
	MOVW b_base+24(FP), R3

loop:
	WORD $0xf421028d // vld1.32 {q0, q1}, [r1]!
	WORD $0xf423428d // vld1.32 {q2, q3}, [r3]!
	WORD $0xf3000d54 // vmul.f32 q0, q0, q2
	WORD $0xf3022d56 // vmul.f32 q1, q1, q3
	WORD $0xf400028d // vst1.32 {q0, q1}, [r0]!
	SUB.S $8, R2
	BGT loop
	RET

// func dotSIMD(a, b []float32) float32
TEXT ·dotSIMD(SB), NOSPLIT, $0-28
	MOVW a_base+0(FP), R0
	MOVW a_len+4(FP), R2
	MOVW b_base+12(FP), R1
	WORD $0xf2808050 // vmov.i32 q4, #0
	WORD $0xf280a050 // vmov.i32 q5, #0

loop:
	WORD $0xf420028d // vld1.32 {q0, q1}, [r0]!
	WORD $0xf421428d // vld1.32 {q2, q3}, [r1]!
	WORD $0xf2008d54 // vmla.f32 q4, q0, q2
	WORD $0xf202ad56 // vmla.f32 q5, q1, q3
	SUB.S $8, R2
	BGT loop

	WORD $0xf2088d4a // vadd.f32 q4, q4, q5
	WORD $0xf3088d09 // vpadd.f32 d8, d8, d9
	WORD $0xf3088d08 // vpadd.f32 d8, d8, d8
	WORD $0xee180b10 // vmov.32 r0, d8[0]
	MOVW R0, ret+24(FP)
	RET
