// Code generated from neon/filter.asm by "make neon". DO NOT EDIT.

//go:build !noasm

#include "textflag.h"

// Both filters work on tiles of outputs, from wide to narrow. Within a tile each
// tap is multiplied into every accumulator.
//
//	R0 dst   R1 floats of dst left   R2 x   R3 taps   R4 end of taps   R5 sample   R6 tap

#define ARGS \
	MOVW dst_base+0(FP), R0   \
	MOVW dst_len+4(FP), R1    \
	MOVW x_base+12(FP), R2    \
	MOVW taps_base+24(FP), R3 \
	MOVW taps_len+28(FP), R4  \
	ADD  R4<<2, R3, R4

// TILE starts a tile of n floats, or goes on to a narrower one.
#define TILE(n, narrower) \
	CMP  $n, R1   \
	BLT  narrower \
	MOVW R2, R5   \
	MOVW R3, R6

// NEXT_TAP moves the samples on by a number of bytes.
#define NEXT_TAP(bytes, loop) \
	ADD $bytes, R5 \
	CMP R4, R6     \
	BNE loop

#define NEXT_TILE(n, tile) \
	ADD $(4*n), R2 \
	SUB $n, R1     \
	B   tile

// func filterRealSIMD(dst, x, taps []float32)
TEXT ·filterRealSIMD(SB), NOSPLIT, $0-36
	ARGS

tile32:
	TILE(32, tile4)
	WORD $0xf2c00050 // vmov.i32 q8, #0
	WORD $0xf2c02050 // vmov.i32 q9, #0
	WORD $0xf2c04050 // vmov.i32 q10, #0
	WORD $0xf2c06050 // vmov.i32 q11, #0
	WORD $0xf2c08050 // vmov.i32 q12, #0
	WORD $0xf2c0a050 // vmov.i32 q13, #0
	WORD $0xf2c0c050 // vmov.i32 q14, #0
	WORD $0xf2c0e050 // vmov.i32 q15, #0

tap32:
	WORD $0xf4a60c8d // vld1.32 {d0[]}, [r6]!
	WORD $0xf425428d // vld1.32 {q2, q3}, [r5]!
	WORD $0xf425828d // vld1.32 {q4, q5}, [r5]!
	WORD $0xf425c28d // vld1.32 {q6, q7}, [r5]!
	WORD $0xf3e40140 // vmla.f32 q8, q2, d0[0]
	WORD $0xf3e62140 // vmla.f32 q9, q3, d0[0]
	WORD $0xf425428f // vld1.32 {q2, q3}, [r5]
	WORD $0xf3e84140 // vmla.f32 q10, q4, d0[0]
	WORD $0xf3ea6140 // vmla.f32 q11, q5, d0[0]
	WORD $0xf3ec8140 // vmla.f32 q12, q6, d0[0]
	WORD $0xf3eea140 // vmla.f32 q13, q7, d0[0]
	WORD $0xf3e4c140 // vmla.f32 q14, q2, d0[0]
	WORD $0xf3e6e140 // vmla.f32 q15, q3, d0[0]
	NEXT_TAP(-92, tap32) // back over three loads, on by one sample
	WORD $0xf440028d // vst1.32 {q8, q9}, [r0]!
	WORD $0xf440428d // vst1.32 {q10, q11}, [r0]!
	WORD $0xf440828d // vst1.32 {q12, q13}, [r0]!
	WORD $0xf440c28d // vst1.32 {q14, q15}, [r0]!
	NEXT_TILE(32, tile32)

tile4:
	TILE(4, tile1)
	WORD $0xf2c00050 // vmov.i32 q8, #0

tap4:
	WORD $0xf4a60c8d // vld1.32 {d0[]}, [r6]!
	WORD $0xf4254a8f // vld1.32 {q2}, [r5]
	WORD $0xf3e40140 // vmla.f32 q8, q2, d0[0]
	NEXT_TAP(4, tap4)
	WORD $0xf4400a8d // vst1.32 {q8}, [r0]!
	NEXT_TILE(4, tile4)

tile1:
	TILE(1, done)
	WORD $0xf2c00010 // vmov.i32 d16, #0

tap1:
	WORD $0xf4a60c8d // vld1.32 {d0[]}, [r6]!
	WORD $0xf4a54c8f // vld1.32 {d4[]}, [r5]
	WORD $0xf2e40140 // vmla.f32 d16, d4, d0[0]
	NEXT_TAP(4, tap1)
	WORD $0xf4c0080d // vst1.32 {d16[0]}, [r0]!
	NEXT_TILE(1, tile1)

done:
	RET

// func filterIQSIMD(dst, x, taps []float32)
TEXT ·filterIQSIMD(SB), NOSPLIT, $0-36
	ARGS

tile32:
	TILE(32, tile8)
	WORD $0xf2c00050 // vmov.i32 q8, #0
	WORD $0xf2c02050 // vmov.i32 q9, #0
	WORD $0xf2c04050 // vmov.i32 q10, #0
	WORD $0xf2c06050 // vmov.i32 q11, #0
	WORD $0xf2c08050 // vmov.i32 q12, #0
	WORD $0xf2c0a050 // vmov.i32 q13, #0
	WORD $0xf2c0c050 // vmov.i32 q14, #0
	WORD $0xf2c0e050 // vmov.i32 q15, #0

tap32:
	WORD $0xf426078d // vld1.32 {d0}, [r6]!
	WORD $0xf425438d // vld2.32 {q2, q3}, [r5]! // Each load parts four samples into their I and their Q.
	WORD $0xf425838d // vld2.32 {q4, q5}, [r5]!
	WORD $0xf425c38d // vld2.32 {q6, q7}, [r5]!
	WORD $0xf3e40140 // vmla.f32 q8, q2, d0[0]
	WORD $0xf3e62140 // vmla.f32 q9, q3, d0[0]
	WORD $0xf3e60560 // vmls.f32 q8, q3, d0[1]
	WORD $0xf3e42160 // vmla.f32 q9, q2, d0[1]
	WORD $0xf425438f // vld2.32 {q2, q3}, [r5]
	WORD $0xf3e84140 // vmla.f32 q10, q4, d0[0]
	WORD $0xf3ea6140 // vmla.f32 q11, q5, d0[0]
	WORD $0xf3ea4560 // vmls.f32 q10, q5, d0[1]
	WORD $0xf3e86160 // vmla.f32 q11, q4, d0[1]
	WORD $0xf3ec8140 // vmla.f32 q12, q6, d0[0]
	WORD $0xf3eea140 // vmla.f32 q13, q7, d0[0]
	WORD $0xf3ee8560 // vmls.f32 q12, q7, d0[1]
	WORD $0xf3eca160 // vmla.f32 q13, q6, d0[1]
	WORD $0xf3e4c140 // vmla.f32 q14, q2, d0[0]
	WORD $0xf3e6e140 // vmla.f32 q15, q3, d0[0]
	WORD $0xf3e6c560 // vmls.f32 q14, q3, d0[1]
	WORD $0xf3e4e160 // vmla.f32 q15, q2, d0[1]
	NEXT_TAP(-88, tap32) // back over three loads, on by one sample
	WORD $0xf440038d // vst2.32 {q8, q9}, [r0]!
	WORD $0xf440438d // vst2.32 {q10, q11}, [r0]!
	WORD $0xf440838d // vst2.32 {q12, q13}, [r0]!
	WORD $0xf440c38d // vst2.32 {q14, q15}, [r0]!
	NEXT_TILE(32, tile32)

tile8:
	TILE(8, tile2)
	WORD $0xf2c00050 // vmov.i32 q8, #0
	WORD $0xf2c02050 // vmov.i32 q9, #0

tap8:
	WORD $0xf426078d // vld1.32 {d0}, [r6]!
	WORD $0xf425438f // vld2.32 {q2, q3}, [r5]
	WORD $0xf3e40140 // vmla.f32 q8, q2, d0[0]
	WORD $0xf3e62140 // vmla.f32 q9, q3, d0[0]
	WORD $0xf3e60560 // vmls.f32 q8, q3, d0[1]
	WORD $0xf3e42160 // vmla.f32 q9, q2, d0[1]
	NEXT_TAP(8, tap8)
	WORD $0xf440038d // vst2.32 {q8, q9}, [r0]!
	NEXT_TILE(8, tile8)

tile2:
	TILE(2, done)
	WORD $0xf2c00050 // vmov.i32 q8, #0

tap2:
	WORD $0xf426078d // vld1.32 {d0}, [r6]!
	WORD $0xf4a54d8f // vld2.32 {d4[], d5[]}, [r5]
	WORD $0xf2e40140 // vmla.f32 d16, d4, d0[0]
	WORD $0xf2e51140 // vmla.f32 d17, d5, d0[0]
	WORD $0xf2e50560 // vmls.f32 d16, d5, d0[1]
	WORD $0xf2e41160 // vmla.f32 d17, d4, d0[1]
	NEXT_TAP(8, tap2)
	WORD $0xf4c0090d // vst2.32 {d16[0], d17[0]}, [r0]!
	NEXT_TILE(2, tile2)

done:
	RET
