// Code generated from neon/track.asm by "make neon". DO NOT EDIT.

//go:build !noasm

#include "textflag.h"

// func quantizeSIMD(levels, e, y []float32, grid *Grid, perSpacing float32)
TEXT ·quantizeSIMD(SB), NOSPLIT, $0-44
	MOVW levels_base+0(FP), R0
	MOVW e_base+12(FP), R1
	MOVW y_base+24(FP), R2
	MOVW y_len+28(FP), R3
	MOVW grid+36(FP), R4
	MOVW perSpacing+40(FP), R5
	WORD $0xeea45b10 // vdup.32 q2, r5
	WORD $0xf4a46cad // vld1.32 {d6[], d7[]}, [r4]! // q3 = offset
	WORD $0xf4a48cad // vld1.32 {d8[], d9[]}, [r4]! // q4 = spacing
	WORD $0xf4a4acad // vld1.32 {d10[], d11[]}, [r4]! // q5 = top
	WORD $0xf4a4ccaf // vld1.32 {d12[], d13[]}, [r4] // q6 = limit
	WORD $0xf286ef50 // vmov.f32 q7, #0.5
	WORD $0xf20eed4a // vadd.f32 q7, q7, q5
	WORD $0xf24a0d4a // vadd.f32 q8, q5, q5
	WORD $0xf2c02050 // vmov.i32 q9, #0
	WORD $0xf3f947cc // vneg.f32 q10, q6

four:
	WORD $0xf4220a8f // vld1.32 {q0}, [r2]
	WORD $0xf2200d46 // vsub.f32 q0, q0, q3
	WORD $0xf4020a8d // vst1.32 {q0}, [r2]!
	WORD $0xf3002d54 // vmul.f32 q1, q0, q2
	WORD $0xf2022d4e // vadd.f32 q1, q1, q7
	WORD $0xf362ee62 // vcgt.f32 q15, q1, q9
	WORD $0xf33221fe // vbif q1, q9, q15
	WORD $0xf2222f60 // vmin.f32 q1, q1, q8
	WORD $0xf3bb2742 // vcvt.s32.f32 q1, q1 // the level's index
	WORD $0xf3bb2642 // vcvt.f32.s32 q1, q1
	WORD $0xf2222d4a // vsub.f32 q1, q1, q5
	WORD $0xf3022d58 // vmul.f32 q1, q1, q4
	WORD $0xf4002a8d // vst1.32 {q1}, [r0]!
	WORD $0xf2200d42 // vsub.f32 q0, q0, q1
	WORD $0xf360ee64 // vcgt.f32 q15, q0, q10
	WORD $0xf33401fe // vbif q0, q10, q15
	WORD $0xf2200f4c // vmin.f32 q0, q0, q6
	WORD $0xf4010a8d // vst1.32 {q0}, [r1]!
	SUB.S $4, R3
	BGT four
	RET

// func trackSIMD(value, slope, sum, corrections []float32, k *Gains)
TEXT ·trackSIMD(SB), NOSPLIT, $0-52
	MOVW value_base+0(FP), R0
	MOVW slope_base+12(FP), R1
	MOVW sum_base+24(FP), R2
	MOVW corrections_base+36(FP), R3
	MOVW corrections_len+40(FP), R4
	MOVW k+48(FP), R5
	WORD $0xf4250a8d // vld1.32 {d0, d1}, [r5]! // Keep, Slope, Value and Elapsed
	WORD $0xf4a52c8f // vld1.32 {d2[]}, [r5] // Sum

four:
	WORD $0xf4630a8d // vld1.32 {q8}, [r3]!
	WORD $0xf4612a8f // vld1.32 {q9}, [r1]
	WORD $0xf4604a8f // vld1.32 {q10}, [r0]
	WORD $0xf4626a8f // vld1.32 {q11}, [r2]
	WORD $0xf3e229c0 // vmul.f32 q9, q9, d0[0]
	WORD $0xf3e089c1 // vmul.f32 q12, q8, d1[0]
	WORD $0xf3e021e0 // vmla.f32 q9, q8, d0[1]
	WORD $0xf3e061c2 // vmla.f32 q11, q8, d2[0]
	WORD $0xf3e281e1 // vmla.f32 q12, q9, d1[1]
	WORD $0xf2444de8 // vadd.f32 q10, q10, q12
	WORD $0xf4412a8d // vst1.32 {q9}, [r1]!
	WORD $0xf4426a8d // vst1.32 {q11}, [r2]!
	WORD $0xf4404a8d // vst1.32 {q10}, [r0]!
	SUB.S $4, R4
	BGT four
	RET
