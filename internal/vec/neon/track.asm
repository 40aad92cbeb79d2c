// func quantizeSIMD(levels, e, y []float32, grid *Grid, perSpacing float32)
TEXT ·quantizeSIMD(SB), NOSPLIT, $0-44
	MOVW levels_base+0(FP), R0
	MOVW e_base+12(FP), R1
	MOVW y_base+24(FP), R2
	MOVW y_len+28(FP), R3
	MOVW grid+36(FP), R4
	MOVW perSpacing+40(FP), R5
	vdup.32 q2, r5
	vld1.32 {d6[], d7[]}, [r4]! // q3 = offset
	vld1.32 {d8[], d9[]}, [r4]! // q4 = spacing
	vld1.32 {d10[], d11[]}, [r4]! // q5 = top
	vld1.32 {d12[], d13[]}, [r4] // q6 = limit
	vmov.f32 q7, #0.5
	vadd.f32 q7, q7, q5
	vadd.f32 q8, q5, q5
	vmov.i32 q9, #0
	vneg.f32 q10, q6

four:
	vld1.32 {q0}, [r2]
	vsub.f32 q0, q0, q3
	vst1.32 {q0}, [r2]!
	vmul.f32 q1, q0, q2
	vadd.f32 q1, q1, q7
	{{template "within" list "q1 q9 q8"}}
	vcvt.s32.f32 q1, q1 // the level's index
	vcvt.f32.s32 q1, q1
	vsub.f32 q1, q1, q5
	vmul.f32 q1, q1, q4
	vst1.32 {q1}, [r0]!
	vsub.f32 q0, q0, q1
	{{template "within" list "q0 q10 q6"}}
	vst1.32 {q0}, [r1]!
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
	vld1.32 {d0, d1}, [r5]! // Keep, Slope, Value and Elapsed
	vld1.32 {d2[]}, [r5] // Sum

four:
	vld1.32 {q8}, [r3]!
	vld1.32 {q9}, [r1]
	vld1.32 {q10}, [r0]
	vld1.32 {q11}, [r2]
	vmul.f32 q9, q9, d0[0]
	vmul.f32 q12, q8, d1[0]
	vmla.f32 q9, q8, d0[1]
	vmla.f32 q11, q8, d2[0]
	vmla.f32 q12, q9, d1[1]
	vadd.f32 q10, q10, q12
	vst1.32 {q9}, [r1]!
	vst1.32 {q11}, [r2]!
	vst1.32 {q10}, [r0]!
	SUB.S $4, R4
	BGT four
	RET
