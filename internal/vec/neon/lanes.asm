// func bellSIMD(dst, i, q []Lanes, b *Bell, floor float32)
TEXT ·bellSIMD(SB), NOSPLIT, $0-44
	MOVW dst_base+0(FP), R0
	MOVW dst_len+4(FP), R1
	MOVW i_base+12(FP), R2
	MOVW q_base+24(FP), R3
	MOVW b+36(FP), R4
	MOVW floor+40(FP), R5
	{{template "gaussConstants"}}
	vdup.32 q6, r5 // the largest t
	vld1.32 {d28[], d29[]}, [r4]! // q14 = I
	vld1.32 {d30[], d31[]}, [r4]! // q15 = Q
	vld1.32 {d1}, [r4] // the scale and the height
	vmul.f32 d16, d1, d1
	vmov.32 r5, d16[0]
	vmov.32 d1[0], r5

row:
	vld1.32 {q10, q11}, [r2]!
	vld1.32 {q12, q13}, [r3]!
	vsub.f32 q10, q10, q14
	vsub.f32 q11, q11, q14
	vsub.f32 q12, q12, q15
	vsub.f32 q13, q13, q15
	vmul.f32 q8, q10, q10
	vmul.f32 q9, q11, q11
	vmla.f32 q8, q12, q12
	vmla.f32 q9, q13, q13
	vmul.f32 q8, q8, d1[0]
	vmul.f32 q9, q9, d1[0]
	{{template "exp2" groups "q8 q10 q12" "q9 q11 q13"}}
	vmul.f32 q12, q12, d1[1]
	vmul.f32 q13, q13, d1[1]
	vst1.32 {q12, q13}, [r0]!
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
	vdup.32 q8, r5

step:
	MOVW edges_base+12(FP), R3
	MOVW step+36(FP), R8
	ADD  R8<<5, R0, R9 // the state to write
	{{template "zero" list "q2 q3"}}

state:
	MOVW fanIn+24(FP), R5
	{{template "zero" list "q0 q1"}}

edge:
	MOVW.P 4(R3), R8
	MOVW.P 4(R3), R12
	ADD    R8<<5, R0, R8
	ADD    R12<<5, R1, R12
	vld1.32 {q4, q5}, [r8]
	vld1.32 {q6, q7}, [r12]
	vmla.f32 q0, q4, q6
	vmla.f32 q1, q5, q7
	SUB.S $1, R5
	BGT edge

	vst1.32 {q0, q1}, [r9]
	vadd.f32 q2, q2, q0 // the total
	vadd.f32 q3, q3, q1
	ADD R6<<5, R9
	CMP R4, R3
	BLO state

	// This NEON cannot divide. Each of Newton's steps doubles the 8 bits of its estimate.
	vst1.32 {q2, q3}, [r2]
	vrecpe.f32 q6, q2
	vrecpe.f32 q7, q3
{{- range 2}}
	vrecps.f32 q4, q6, q2
	vrecps.f32 q5, q7, q3
	vmul.f32 q6, q6, q4
	vmul.f32 q7, q7, q5
{{- end}}
	MOVW step+36(FP), R8
	ADD  R8<<5, R0

scale:
	SUB R6<<5, R9
	vld1.32 {q0, q1}, [r9]
	vmul.f32 q0, q0, q6
	vmul.f32 q1, q1, q7
	vadd.f32 q0, q0, q8
	vadd.f32 q1, q1, q8
	vst1.32 {q0, q1}, [r9]
	CMP R0, R9
	BNE scale

	ADD R8<<5, R1
	ADD R8<<5, R2
	SUB.S $1, R7
	BGT step
	RET

{{$sums := list "q7 q8 q9 q10 q11 q12 q13 q14 q15" -}}
// func correlateLanesSIMD(dst *[9]float32, weights, x []Lanes)
TEXT ·correlateLanesSIMD(SB), NOSPLIT, $0-28
	MOVW dst+0(FP), R0
	MOVW weights_base+4(FP), R1
	MOVW weights_len+8(FP), R2
	MOVW x_base+16(FP), R3
	{{template "zero" $sums}}

row:
	vld1.32 {q0, q1}, [r1]!
{{- range $sums}}
	vld1.32 {q2, q3}, [r3]!
	vmul.f32 q2, q2, q0
	vmla.f32 q2, q3, q1
	vadd.f32 {{.}}, {{.}}, q2
{{- end}}
	SUB $(8*32), R3 // back over nine rows, on by one
	SUB.S $1, R2
	BGT row
{{range $sums}}
	vorr q0, {{.}}, {{.}}
	vpadd.f32 d0, d0, d1
	vpadd.f32 d0, d0, d0
	vst1.32 {d0[0]}, [r0]!
{{- end}}
	RET
