{{- /* The points a, b, c and d are in q8 to q15. Given b, c and d times their
twiddles in q2 to q7, this replaces them by their butterfly. */ -}}
{{define "butterfly" -}}
	vadd.f32 q10, q8, q4 // a + c
	vadd.f32 q11, q9, q5
	vsub.f32 q8, q8, q4 // a - c
	vsub.f32 q9, q9, q5
	vadd.f32 q4, q2, q6 // b + d
	vadd.f32 q5, q3, q7
	vsub.f32 q2, q2, q6 // b - d
	vsub.f32 q3, q3, q7
	vadd.f32 q12, q8, q3 // (a - c) - j(b - d)
	vsub.f32 q13, q9, q2
	vsub.f32 q14, q8, q3 // (a - c) + j(b - d)
	vadd.f32 q15, q9, q2
	vadd.f32 q8, q10, q4 // (a + c) + (b + d)
	vadd.f32 q9, q11, q5
	vsub.f32 q10, q10, q4 // (a + c) - (b + d)
	vsub.f32 q11, q11, q5
{{- end -}}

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
	vld1.32 {d0}, [r7]!
	vld1.32 {d1}, [r8]!
	vld1.32 {d2}, [r9]!

four:
	vld2.32 {q10, q11}, [r1]
	vld2.32 {q12, q13}, [r2]
	vld2.32 {q14, q15}, [r3]
	vld2.32 {q8, q9}, [r0]
	{{template "times" list "q2 q3  q10 q11  d0[0] d0[1]"}}
	{{template "times" list "q4 q5  q12 q13  d1[0] d1[1]"}}
	{{template "times" list "q6 q7  q14 q15  d2[0] d2[1]"}}
	{{template "butterfly"}}
	vst2.32 {q12, q13}, [r2]!
	vst2.32 {q14, q15}, [r3]!
	vst2.32 {q8, q9}, [r0]!
	vst2.32 {q10, q11}, [r1]!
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
	vld4.32 {d16, d18, d20, d22}, [r0]!
	vld4.32 {d17, d19, d21, d23}, [r0]!
	vld4.32 {d24, d26, d28, d30}, [r0]!
	vld4.32 {d25, d27, d29, d31}, [r0]!
	vuzp.32 q8, q12
	vuzp.32 q9, q13
	vuzp.32 q10, q14
	vuzp.32 q11, q15
	vld2.32 {q0, q1}, [r7]!
	{{template "times" list "q2 q3  q10 q11  q0 q1"}}
	vld2.32 {q0, q1}, [r8]!
	{{template "times" list "q4 q5  q12 q13  q0 q1"}}
	vld2.32 {q0, q1}, [r9]!
	{{template "times" list "q6 q7  q14 q15  q0 q1"}}
	{{template "butterfly"}}
	vzip.32 q8, q12
	vzip.32 q9, q13
	vzip.32 q10, q14
	vzip.32 q11, q15
	vst4.32 {d16, d18, d20, d22}, [r1]!
	vst4.32 {d17, d19, d21, d23}, [r1]!
	vst4.32 {d24, d26, d28, d30}, [r1]!
	vst4.32 {d25, d27, d29, d31}, [r1]!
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
	vld2.32 {q0, q1}, [r1]!
	vld2.32 {q2, q3}, [r2]!
	{{template "times" list "q4 q5  q0 q1  q2 q3"}}
	vst2.32 {q4, q5}, [r0]!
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
	vdup.32 q8, r4

four:
	vld2.32 {q0, q1}, [r1]!
	vld2.32 {q2, q3}, [r2]!
	vld2.32 {q6, q7}, [r0]
	vneg.f32 q3, q3
	{{template "times" list "q4 q5  q0 q1  q2 q3"}}
	vmla.f32 q6, q4, q8
	vmla.f32 q7, q5, q8
	vst2.32 {q6, q7}, [r0]!
	SUB.S $4, R3
	BGT four
	RET
