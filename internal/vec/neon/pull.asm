{{- /* This sets q12 to y - past, and q8 to its squared magnitude, in both parts of an I/Q sample. */ -}}
{{define "square" -}}
	vld1.32 {q12}, [r9], r3
	vsub.f32 q12, q11, q12
	vmul.f32 q8, q12, q12
	vrev64.32 q9, q8
	vand q9, q9, q15
	vadd.f32 q8, q8, q9
{{- end -}}

// Both functions take four values at a time.
//
//	R2 bytes of y   R3 bytes of a sample   R7 the end of pulls   R8 the row of pulls   R9 the window's sample

// func measurePullsSIMD(pulls, sums, nearest, y, past []float32, width int, rate float32)
TEXT ·measurePullsSIMD(SB), NOSPLIT, $0-68
	{{template "gaussConstants"}}
	MOVW rate+64(FP), R6
	vmov.32 d0[1], r6
	MOVW width+60(FP), R3
	RSB  $1, R3, R6
	vdup.32 q15, r6 // all ones for I/Q, and 0 for real samples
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
	vld1.32 {q11}, [r4]!
	vmvn.i32 q13, #0
	MOVW R0, R8
	MOVW R1, R9

search:
	{{template "square"}}
	vmin.u32 q13, q13, q8 // as integers, so that NaN loses
	ADD R2, R8
	CMP R7, R8
	BLO search

	MOVW R0, R8
	MOVW R1, R9
	vmov.i32 q14, #0

sum:
	{{template "square"}}
	vsub.f32 q8, q8, q13
	vmul.f32 q8, q8, d0[1]
	{{template "exp2" groups "q8 q9 q10"}}
	vadd.f32 q14, q14, q10
	vmul.f32 q12, q12, q10
	vst1.32 {q12}, [r8], r2
	CMP R7, R8
	BLO sum

	vst1.32 {q14}, [r6]!
	vst1.32 {q13}, [r12]!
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
	vld1.32 {q0}, [r6]!
	vld1.32 {q1}, [r4]
	MOVW R0, R8
	MOVW R1, R9

window:
	vld1.32 {q2}, [r8], r2
	vld1.32 {q3}, [r9]
	vmul.f32 q2, q2, q0
	vadd.f32 q1, q1, q2
	vadd.f32 q3, q3, q2
	vst1.32 {q3}, [r9], r3
	CMP R7, R8
	BLO window

	vst1.32 {q1}, [r4]!
	ADD $16, R0
	ADD $16, R1
	SUB.S $4, R5
	BGT four
	RET
